package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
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

// adopter edits a profile step by step.
type adopter struct {
	source, table profile.Source
	board         *profile.Board
	err           error
}

// Adopt returns the profile's text with the capture's values for differences
// that [Compare] found between the two. Only the lines concerned change.
func (c *Capture) Adopt(source, table profile.Source, differences ...Difference) (string, error) {
	a := &adopter{source: source, table: table, board: profile.Load(source, table)}
	if c.query == nil {
		return "", errors.New("the capture has no readings; " + runQuery)
	}
	if !a.board.Loads() {
		return "", errors.New("the profile does not load; mend its errors first")
	}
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
	for _, d := range differences {
		for _, key := range keysFor(d.path) {
			a.adopt(im, key, d.GPUs)
		}
	}
	if a.err != nil {
		return "", a.err
	}
	// A board that does not load may be halfway there, as when two GPUs swap addresses.
	if served, err := Render(a.board, profile.Source{}); err == nil && !slices.ContainsFunc(differences, func(d Difference) bool {
		index := slices.Concat(d.GPUs, []int{0})[0]
		if slices.ContainsFunc(nodeReadings, func(r reading) bool { return r.path == d.path }) {
			index = -1
		}
		return served.value(index, d.path) == c.value(index, d.path)
	}) {
		return "", errors.New("setting its key would not give the capture's value, which depends on more of the profile; import the capture to see how it is written")
	}
	return string(a.source.Data), nil
}

func (a *adopter) edit(change func(*profile.Editor)) {
	if a.err != nil {
		return
	}
	editor := a.board.Doc.Edit()
	change(editor)
	text, err := editor.Text()
	if err != nil {
		a.err = err
		return
	}
	a.source.Data = []byte(text)
	if board := profile.Load(a.source, a.table); board.Profile != nil {
		a.board = board
	} else {
		a.err = errors.New("the edited profile cannot be read")
	}
}

// put sets the value at path to that of a key, or takes it out if from has none.
func (a *adopter) put(path string, from settings, key string) {
	a.edit(func(e *profile.Editor) {
		// A list's anchor can go only after the aliases in its later items.
		if old := e.Root().Get(path); old != nil && old.Type == profile.List {
			for i := len(old.Children) - 1; i > 0; i-- {
				e.Remove(fmt.Sprintf("%s[%d]", path, i))
			}
		}
		if value, ok := from[key]; ok {
			e.Set(path, value)
		} else {
			e.Remove(path)
		}
	})
}

// adopt gives one key to some GPUs, or to all for nil.
func (a *adopter) adopt(im *importer, key string, gpus []int) {
	if name, ok := strings.CutPrefix(key, "system."); ok {
		if im.system.text(name) != "" {
			a.put(key, im.system, name)
		}
		return
	}
	if gpus != nil && gpus[0] >= len(im.devices) {
		return
	}
	block, _, _ := strings.Cut(key, ".")
	merge, from := deviceKey(block).Merge, im.devices[slices.Concat(gpus, []int{0})[0]]
	personal := key == "minor_number" || key == "pci.bus_id"
	shared := gpus == nil && !personal || merge == profile.MergeIgnored
	if shared {
		a.put(defaults+key, from, key)
		a.balance(defaults, key)
	}
	for _, gpu := range a.board.Profile.GPUs() {
		if merge == profile.MergeIgnored || gpus != nil && !slices.Contains(gpus, gpu.Index) || personal && gpu.Index >= len(im.devices) {
			continue
		}
		entry := a.board.Root().Get("devices").At(gpu.Entry)
		if replaces := merge == profile.MergeBlock && entry.Get(block) != nil; shared && !replaces && entry.Get(key) == nil {
			continue
		}
		at := a.entryOf(gpu, block, merge == profile.MergeBlock)
		a.put(at+key, from, key)
		a.balance(at, key)
		if key == "pci.bus_id" {
			a.readdress(gpu.BusID, from[key])
		}
	}
}

// entryOf returns the path of a GPU's entry, adding it if need be. With whole
// set, the entry also gets a copy of the default block, which its own would wipe out.
func (a *adopter) entryOf(gpu profile.GPU, block string, whole bool) string {
	if gpu.Entry < 0 {
		p := a.board.Profile
		gpu.Entry = len(p.Devices)
		a.edit(func(e *profile.Editor) {
			e.Set("system.num_devices", profile.ValueOf(p.Count())).Append("devices", profile.BlockOf(field("index", gpu.Index)))
		})
	}
	at := fmt.Sprintf("devices[%d].", gpu.Entry)
	if shared := a.board.Root().Get(defaults + block); whole && shared != nil && a.board.Root().Get(at+block) == nil {
		a.edit(func(e *profile.Editor) { e.Set(at+block, shared.Copy()) })
	}
	return at
}

// balance keeps a memory block adding up after one of its sizes has changed.
func (a *adopter) balance(at, key string) {
	block, name, _ := strings.Cut(key, ".")
	if !strings.HasSuffix(name, "_bytes") {
		return
	}
	size := func(name string) float64 {
		n, _ := a.board.Root().Get(at + block + "." + name + "_bytes").Float()
		return n
	}
	free := uint64(max(size("total")-size("reserved")-size("used"), 0))
	a.edit(func(e *profile.Editor) { e.Set(at+block+".free_bytes", profile.ValueOf(free)) })
}

// readdress follows a GPU's move in the links and root complexes that name it.
func (a *adopter) readdress(old string, address profile.Value) {
	var paths []string
	for _, section := range []string{"nvlink", "pcie_topology"} {
		for n := range a.board.Root().Get(section).All() {
			if n.Type == profile.String && n.Name != "bdf" && strings.EqualFold(n.Value, old) {
				paths = append(paths, n.Path())
			}
		}
	}
	a.edit(func(e *profile.Editor) {
		for _, path := range paths {
			e.Set(path, address)
		}
	})
}
