// Package fleet makes many nodes from one board. Each has a name, identifiers of
// its own and, on a board with a fabric, a place in a rack. A node depends on its
// number and not on the fleet's size, so a fleet can grow without changing its nodes.
package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
)

const (
	// MaxNodes is the size of the largest fleet.
	MaxNodes = 10_000
	// DefaultCliqueSize is the number of trays in an NVL72 rack.
	DefaultCliqueSize = 18
	// MaxCliqueSize is the most nodes in a clique: 576 GPUs in trays of four.
	MaxCliqueSize = 144
)

// Options describe a fleet.
type Options struct {
	// Size is the number of nodes.
	Size int
	// Name starts every node's name, and keeps this fleet's identifiers apart from
	// another's. Default: [NameOf] the profile's file.
	Name string
	// CliqueSize is the number of nodes in a clique. Default: [DefaultCliqueSize].
	CliqueSize int
	// NodeNames, if given, are the names of a real cluster's nodes, one for each.
	NodeNames []string
}

// Fleet is a number of like nodes, counted from 0.
type Fleet struct {
	options Options
	board   *profile.Board
	// base is the board's profile with an entry for every GPU, to hold its UUID.
	base profile.Profile
	// seed is what every identifier is derived from.
	seed string
	// serials numbers the board's distinct serials, which start at firstSerial on node 0.
	serials     map[string]int
	firstSerial uint64
	// clusterUUID is empty unless the nodes share an NVLink fabric.
	clusterUUID string
	// standalone is set for a single board that gets no name and no place in a rack.
	standalone bool
	// template is built by the first call of Text.
	template *template
}

// New returns a fleet of a board that loads.
func New(board *profile.Board, options Options) (*Fleet, error) {
	if !board.Loads() || board.Doc == nil {
		return nil, errors.New("the profile does not load; fix its errors first")
	}
	options.Name = cmp.Or(options.Name, NameOf(board.Doc.Name))
	options.CliqueSize = cmp.Or(options.CliqueSize, DefaultCliqueSize)
	if err := options.check(); err != nil {
		return nil, err
	}
	f := &Fleet{options: options, board: board, base: withEveryEntry(board.Profile)}
	f.setSeed(options.Name)
	f.clusterUUID = f.fabricUUID()
	return f, nil
}

// Unique returns the text of a board that loads, with other UUIDs and serials,
// which depend on the board and on seed. Nothing else is changed.
func Unique(board *profile.Board, seed string) (string, error) {
	f, err := New(board, Options{Size: 1})
	if err != nil {
		return "", err
	}
	f.standalone, f.clusterUUID = true, ""
	f.setSeed(seed)
	return f.Text(0)
}

func (o Options) check() error {
	switch {
	case o.Size < 1 || o.Size > MaxNodes:
		return fmt.Errorf("a fleet has 1 to %d nodes, not %d", MaxNodes, o.Size)
	case o.CliqueSize < 1 || o.CliqueSize > MaxCliqueSize:
		return fmt.Errorf("a clique has 1 to %d nodes, not %d", MaxCliqueSize, o.CliqueSize)
	case len(o.NodeNames) > 0 && len(o.NodeNames) != o.Size:
		return fmt.Errorf("the number of node names, %d, is not the number of nodes, %d", len(o.NodeNames), o.Size)
	}
	seen := map[string]bool{}
	for _, name := range o.NodeNames {
		if err := checkNodeName(name); err != nil {
			return err
		}
		if seen[name] {
			return fmt.Errorf("the node name %q is given twice", name)
		}
		seen[name] = true
	}
	return CheckName(o.Name)
}

// withEveryEntry returns a profile that serves the same GPUs and has an entry for each.
func withEveryEntry(original *profile.Profile) profile.Profile {
	p := *original
	p.Devices = slices.Clone(p.Devices)
	for _, gpu := range original.GPUs() {
		if gpu.Entry < 0 {
			p.Devices = append(p.Devices, profile.DeviceEntry{Index: gpu.Index})
		}
	}
	if p.Count() != original.Count() {
		p.System.NumDevices = original.Count()
	}
	return p
}

// fabricUUID returns the UUID of the NVLink domain that the nodes share, or "".
// A board whose fabric ends at its own switches, such as an HGX H100, reports all zeros.
func (f *Fleet) fabricUUID() string {
	switch fabric := f.base.DeviceDefaults.Fabric; {
	case fabric == nil:
	case strings.Trim(fabric.ClusterUUID, "0-") != "":
		return fabric.ClusterUUID
	case f.base.NVLink != nil && f.base.NVLink.MultiNode:
		return strings.TrimPrefix(uuids.Derive(f.seed+" domain"), "GPU-")
	}
	return ""
}

// Size returns the number of nodes.
func (f *Fleet) Size() int { return f.options.Size }

// Name returns the fleet's name.
func (f *Fleet) Name() string { return f.options.Name }

// NodeName returns a node's name in Kubernetes, such as h100-0007.
func (f *Fleet) NodeName(node int) string {
	if len(f.options.NodeNames) > 0 {
		return f.options.NodeNames[node]
	}
	return f.NumberedName(node)
}

// NumberedName is NodeName, whatever names are given. It is short enough for a Helm release.
func (f *Fleet) NumberedName(node int) string { return fmt.Sprintf("%s-%04d", f.options.Name, node) }

// Board returns a node's board, at the cost of a few small copies. Its values are
// those that Text gives, but its documents are still the original's.
func (f *Fleet) Board(node int) *profile.Board {
	board := *f.board
	board.Profile, _ = f.identify(node)
	return &board
}

// Clique returns the NVLink domain and the clique that a node is in, or false if the
// board has no fabric that spans nodes. Clique ids count up from the board's own.
func (f *Fleet) Clique(node int) (clusterUUID string, id uint32, ok bool) {
	if f.clusterUUID == "" {
		return "", 0, false
	}
	return f.clusterUUID, f.base.DeviceDefaults.Fabric.CliqueID + uint32(node/f.options.CliqueSize), true
}

// Topology returns the cluster topology that agrees with Clique, or nil.
func (f *Fleet) Topology() *profile.Topology {
	if f.clusterUUID == "" {
		return nil
	}
	var cliques []profile.Clique
	for node := range f.Size() {
		if node%f.options.CliqueSize == 0 {
			_, id, _ := f.Clique(node)
			cliques = append(cliques, profile.Clique{ID: id})
		}
		last := &cliques[len(cliques)-1]
		last.Nodes = append(last.Nodes, f.NodeName(node))
	}
	return &profile.Topology{Version: 1, Domains: []profile.Domain{{Name: f.Name(), UUID: f.clusterUUID, Cliques: cliques}}}
}
