package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// EveryCall as [Options.Recheck] reads the store before each call.
const EveryCall time.Duration = -1

// Options are what a node takes from the world around it. The zero value gives
// a node on the wall clock that keeps its changes in memory.
type Options struct {
	// Clock tells the time. Default: time.Now.
	Clock func() time.Time
	// SensorMillis, if set, holds the time of dynamic readings in Unix
	// milliseconds, and the caller keeps it up to date. Otherwise a node on the
	// wall clock sets a timer to spare itself a look at the clock for each.
	SensorMillis *atomic.Int64
	// Epoch is when the driver loaded, which counters grow from. Default: the
	// time of New.
	Epoch time.Time
	// Seed varies dynamic metrics and failures that have no seed of their own.
	Seed int64
	// Store keeps the overrides document. Default: an empty MemoryStore.
	Store Store
	// Recheck is how often an initialized node reads the store in the
	// background, to see changes that the store cannot announce, such as
	// another process's. With 0 it never does.
	Recheck time.Duration
	// OnFault is told of each new fault in the overrides. It must not call the
	// node. [Node.OverridesFault] returns the fault that stands.
	OnFault func(error)
	// Visible lists the indices of the GPUs that this process can see, as in a
	// container. Nil means all.
	Visible []int
	// FabricManagerReady decides the fabric state "auto". Nil means ready.
	FabricManagerReady func() bool
	// Topology and NodeName place the node in a cluster's NVLink cliques.
	Topology *profile.Topology
	NodeName string
	// IgnoreFailures gives the node as it is before any failure block takes effect.
	IgnoreFailures bool
}

// Node is one simulated machine.
type Node struct {
	board   *profile.Board
	profile *profile.Profile
	options Options
	// sensors is nil if the options say what time it is.
	sensors *sensorClock
	// driver is the driver's major version.
	driver int
	// gpus holds every GPU of the profile by index, hidden ones included.
	gpus   []*gpu
	fabric nodeFabric

	inits atomic.Int32
	// revision is the store's counter, and seen its value when last read.
	revision *atomic.Uint64
	seen     atomic.Uint64
	// enumerated holds the GPUs that NVML counts, in order.
	enumerated atomic.Pointer[[]*gpu]

	// mu orders changes: Init, Shutdown, reloads and setters.
	mu        sync.Mutex
	overrides overrides
	stopWatch func()
}

// LoadError says that a document cannot be used, and why.
type LoadError struct {
	// Name is the document's name.
	Name string
	// Findings are all that loading found, at least one of them an error.
	Findings []finding.Finding
}

// Error lists the errors among the findings, one to a line.
func (e *LoadError) Error() string {
	lines := []string{e.Name + " does not load"}
	for _, f := range e.Findings {
		if f.Severity == finding.Error {
			lines = append(lines, f.String())
		}
	}
	return strings.Join(lines, "\n")
}

// New returns the node that a board describes, not yet initialized. A nil board
// stands for the default of eight A100s. For a board that does not load, the
// error is a [*LoadError]. The board must not be changed afterwards.
func New(board *profile.Board, options Options) (*Node, error) {
	if board == nil {
		board = DefaultBoard(profile.DefaultGPUs, DefaultDriverVersion)
	}
	if !board.Loads() {
		refusal := &LoadError{Name: "the profile", Findings: board.Findings()}
		if board.Doc != nil && board.Doc.Name != "" {
			refusal.Name = board.Doc.Name
		}
		return nil, refusal
	}
	var sensors *sensorClock
	if options.Clock == nil && options.SensorMillis == nil {
		sensors = newSensorClock()
	}
	if options.Clock == nil {
		options.Clock = time.Now
	}
	if options.Epoch.IsZero() {
		options.Epoch = options.Clock()
	}
	if options.Store == nil {
		options.Store = NewMemoryStore("overrides.yaml", "")
	}
	n := &Node{
		board: board, profile: board.Profile, options: options, sensors: sensors,
		driver:   drivers.Branch(board.Profile.System.DriverVersion),
		revision: options.Store.Revision(),
	}
	// The GPUs that inherit their mig block share its table.
	tables := map[*profile.MIG]*mig.Table{}
	for _, base := range board.Profile.GPUs() {
		if tables[base.MIG] == nil {
			tables[base.MIG] = mig.NewTable(base.MIG)
		}
		n.joinClique(&base)
		n.gpus = append(n.gpus, newGPU(n, base, tables[base.MIG]))
	}
	n.buildFabric()
	n.mu.Lock()
	defer n.mu.Unlock()
	// No store has this revision. Under EveryCall it stays, so every call reloads.
	n.seen.Store(^uint64(0))
	// The GPUs start without overrides, in case the store's document is damaged.
	_ = n.rebuild()
	n.reload()
	return n, nil
}

// DefaultDriverVersion is the driver of the node that has no profile.
const DefaultDriverVersion = "550.163.01"

// DefaultBoard returns the board that is served when there is no profile: A100s
// with nothing set. The count is kept between 1 and [profile.MaxGPUs].
func DefaultBoard(count int, driverVersion string) *profile.Board {
	var text strings.Builder
	fmt.Fprintf(&text, "version: \"1.0\"\nsystem:\n  driver_version: %sdevices:\n", profile.Text(driverVersion))
	for index := range min(max(count, 1), profile.MaxGPUs) {
		uuid := fmt.Sprintf("GPU-4d4f434b-0000-0000-0000-%012d", index)
		fmt.Fprintf(&text, "  - {index: %d, uuid: %q, pci: {bus_id: %q, device_id: %#x, subsystem_id: %#x}}\n",
			index, uuid, pciaddr.Default(index+1), pciaddr.DefaultDeviceID, pciaddr.DefaultSubsystemID)
	}
	return profile.Load(profile.Source{Name: "the default profile", Data: []byte(text.String())}, profile.Source{})
}

// joinClique gives a GPU the place that the cluster topology has for this node.
func (n *Node) joinClique(g *profile.GPU) {
	if n.options.Topology == nil || n.options.NodeName == "" || n.profile.DeviceDefaults.Fabric == nil {
		return
	}
	for _, domain := range n.options.Topology.Domains {
		for _, clique := range domain.Cliques {
			if slices.Contains(clique.Nodes, n.options.NodeName) {
				fabric := *g.Fabric
				fabric.ClusterUUID, fabric.CliqueID = domain.UUID, clique.ID
				g.Fabric = &fabric
				return
			}
		}
	}
}

// Init opens the node for calls. Each Init needs a Shutdown of its own.
func (n *Node) Init() nvml.Return {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inits.Load() == 0 {
		n.reload()
		for _, g := range n.gpus {
			g.drainedAtInit = g.state.Load().Draining
		}
		n.enumerate()
		n.stopWatch = n.watch()
	}
	n.inits.Add(1)
	return nvml.SUCCESS
}

// InitWithFlags is Init. No flag changes what a simulated node does.
func (n *Node) InitWithFlags(uint32) nvml.Return { return n.Init() }

// Shutdown undoes one Init. After the last, calls answer ERROR_UNINITIALIZED
// until the next Init, and nothing of the node runs in the background.
func (n *Node) Shutdown() nvml.Return {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inits.Load() == 0 {
		return nvml.ERROR_UNINITIALIZED
	}
	if n.inits.Add(-1) == 0 {
		n.stopWatch()
	}
	return nvml.SUCCESS
}

// Now returns the node's time.
func (n *Node) Now() time.Time { return n.options.Clock() }

// uptime returns how long the driver has been loaded.
func (n *Node) uptime() time.Duration { return max(n.Now().Sub(n.options.Epoch), 0) }

// enumerate works out which GPUs NVML counts. The caller holds n.mu.
func (n *Node) enumerate() {
	gpus := slices.DeleteFunc(slices.Clone(n.gpus), func(g *gpu) bool {
		s := g.state.Load()
		// Draining hides a GPU only from those who initialize after it began.
		g.drainedAtInit = g.drainedAtInit && s.Draining
		return g.masked || s.Excluded || s.Removed || g.drainedAtInit
	})
	n.enumerated.Store(&gpus)
}

// visible returns the GPUs that NVML counts, in order. The list is shared.
func (n *Node) visible() []*gpu { return *n.enumerated.Load() }
