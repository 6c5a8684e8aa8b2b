package capture

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
)

// keysFor returns the keys that decide a reading: of a device, or else of system.
func keysFor(path string) []string {
	switch path {
	case "driver_version":
		return []string{"system.driver_version", "system.nvml_version"}
	case "cuda_version":
		return []string{"system.cuda_version", "system.cuda_version_major", "system.cuda_version_minor"}
	case shutdownMargin, workingMargin:
		return []string{"thermal.shutdown_threshold_c", "thermal.slowdown_threshold_c", "thermal.max_operating_c"}
	case clockList:
		return []string{"supported_clocks.memory_clocks"}
	case "gsp_firmware_version":
		return []string{"gsp_firmware.mode", "gsp_firmware.version"}
	}
	if i := slices.IndexFunc(readings, func(r reading) bool { return r.path == path && r.key != "" }); i >= 0 {
		return []string{readings[i].key}
	}
	return nil
}

// Adopt returns the profile's text with the capture's values for differences
// that [Compare] found between the two. Only the lines concerned change.
//
// A reading is passed over if its value would keep the board from loading, or
// would change something else, as an address that another GPU keeps would. Compare
// again to see what is left. Adopt fails if it can adopt none of the differences.
func (c *Capture) Adopt(source, table profile.Source, differences ...Difference) (string, error) {
	before := edit.Documents{Board: profile.Load(source, table)}
	if c.query == nil {
		return "", errors.New("the capture has no readings; " + runQuery)
	}
	if !before.Board.Loads() {
		return "", errors.New("the profile does not load; fix its errors first")
	}
	im := c.adoptionSource()
	after, refusal := edit.Apply(before, adoption(before.Board, im, differences))
	if refusal != nil {
		// The GPUs of one reading still go together, so that two can swap addresses.
		for _, reading := range byReading(differences) {
			after, _ = edit.Apply(after, adoption(after.Board, im, reading))
		}
	}
	served, err := Render(after.Board, profile.Source{})
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(differences, func(d Difference) bool { return served.valueOf(d) == c.valueOf(d) }) {
		return "", cmp.Or(refusal, errors.New("setting its key would not give the capture's value, which depends on more of the profile; "+
			"import the capture to see how it is written"))
	}
	return after.Board.Doc.Text, nil
}

// valueOf returns a difference's reading on the first GPU that has the difference.
func (c *Capture) valueOf(d Difference) string {
	if slices.ContainsFunc(nodeReadings, func(r reading) bool { return r.path == d.path }) {
		return c.value(-1, d.path)
	}
	return c.value(d.firstGPU(), d.path)
}

func (d Difference) firstGPU() int {
	if len(d.GPUs) == 0 {
		return 0
	}
	return d.GPUs[0]
}

// byReading groups differences by the reading that they are in.
func byReading(differences []Difference) (groups [][]Difference) {
	for _, d := range differences {
		at := slices.IndexFunc(groups, func(group []Difference) bool { return group[0].path == d.path })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], d)
	}
	return groups
}

// adoptionSource returns the capture's values under the profile's keys.
func (c *Capture) adoptionSource() *importer {
	im := c.newImporter(Options{})
	for index, g := range im.gpus {
		// An anchor's name may be taken in the profile.
		if len(g.clocks) > 0 {
			im.devices[index]["supported_clocks.memory_clocks"] = clockTable(g.clocks, false)
		}
		// An import leaves out what goes without saying, but the profile may say otherwise.
		for _, r := range readings {
			if r.key == "" || r.nature != static || im.devices[index].text(r.key) != "" {
				continue
			}
			if value, ok := convert(g.get(r.path), deviceKey(r.key)); ok && deviceKey(r.key).Type == profile.Integer {
				im.devices[index][r.key] = value
			}
		}
	}
	return im
}

// assignment gives a key of the profile the value that it has in some settings, or removes it if it has none.
type assignment struct {
	key  edit.Key
	from settings
}

// adoption returns the change that gives a board the capture's side of some differences.
func adoption(board *profile.Board, im *importer, differences []Difference) edit.Change {
	var assignments []assignment
	for _, d := range differences {
		for _, path := range keysFor(d.path) {
			assignments = append(assignments, assignmentsFor(board, im, d, path)...)
		}
	}
	// The defaults go first, since a GPU that gets a block of its own starts from a copy of theirs.
	slices.SortStableFunc(assignments, func(a, b assignment) int { return cmp.Compare(a.key.GPU, b.key.GPU) })
	change := edit.Change{FollowAliases: true}
	addresses := map[int]profile.Value{}
	for _, a := range assignments {
		a.key.AllowIn(&change.Scope)
		if free, sized := a.freeBytesKey(); sized {
			free.AllowIn(&change.Scope)
		}
		if address, ok := a.from[edit.KeyAddress]; ok && a.key.Path == edit.KeyAddress {
			addresses[a.key.GPU] = address
			change.Scope.AllowReferences()
		}
	}
	change.Profile = func(e *profile.Editor) {
		for _, a := range assignments {
			a.write(e)
		}
		edit.FollowAddresses(e, board, addresses)
	}
	return change
}

// assignmentsFor returns the places where one key has to be written for a difference to go.
func assignmentsFor(board *profile.Board, im *importer, d Difference, path string) (assignments []assignment) {
	if name, ok := strings.CutPrefix(path, "system."); ok {
		if im.system.text(name) == "" {
			return nil
		}
		return []assignment{{edit.Key{Board: board, GPU: edit.Node, Path: path}, settings{path: im.system[name]}}}
	}
	if d.firstGPU() >= len(im.devices) {
		return nil
	}
	at := func(gpu int) assignment {
		return assignment{edit.Key{Board: board, GPU: gpu, Path: path}, im.devices[d.firstGPU()]}
	}
	if at(0).key.Shared() {
		return []assignment{at(edit.AllGPUs)}
	}
	identifies := path == "minor_number" || path == edit.KeyAddress
	if d.GPUs == nil && !identifies {
		assignments = append(assignments, at(edit.AllGPUs))
	}
	for index := range board.Profile.Count() {
		state := at(index).key.Origin().State
		switch {
		case d.GPUs != nil && !slices.Contains(d.GPUs, index), identifies && index >= len(im.devices):
		case d.GPUs != nil || identifies || state == profile.Set || replacesBlock(board, index, path):
			assignments = append(assignments, at(index))
		}
	}
	return assignments
}

// replacesBlock reports whether a GPU's entry has its own block in place of the default one that holds a key.
func replacesBlock(board *profile.Board, index int, path string) bool {
	block, _, _ := strings.Cut(path, ".")
	return deviceKey(block).Merge == profile.MergeBlock && board.Origin(index, block).State == profile.Set
}

// freeBytesKey returns the key that has to follow if the assignment is to one of a memory block's sizes.
func (a assignment) freeBytesKey() (edit.Key, bool) {
	block, name, _ := strings.Cut(a.key.Path, ".")
	return edit.Key{Board: a.key.Board, GPU: a.key.GPU, Path: block + ".free_bytes"}, strings.HasSuffix(name, "_bytes")
}

func (a assignment) write(e *profile.Editor) {
	if value, ok := a.from[a.key.Path]; ok {
		e.Set(a.key.Prepare(e), value)
	} else {
		e.Remove(a.key.Prepare(e))
	}
	if free, sized := a.freeBytesKey(); sized {
		path := free.Prepare(e)
		size := func(name string) float64 {
			n, _ := e.Root().Get(strings.TrimSuffix(path, "free_bytes") + name).Float()
			return n
		}
		e.Set(path, profile.ValueOf(uint64(max(size("total_bytes")-size("reserved_bytes")-size("used_bytes"), 0))))
	}
}
