package migplan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migengines"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/parted"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Export is a MIG setup written for a tool that sets up real GPUs.
type Export struct {
	// Text starts with the Notes, as comments.
	Text string
	// Notes say how the result differs from the layouts that the profile declares.
	Notes []string
}

// Commands returns a shell script that sets real GPUs up as these are with the overrides applied.
func Commands(gpus []*GPU, overrides *profile.Patches) (Export, error) {
	var notes notes
	setups, err := notes.inForce(gpus, overrides)
	var lines []string
	for i, setup := range setups {
		switch index := gpus[i].Index; {
		case setup.Enabled:
			lines = append(lines, fmt.Sprintf("nvidia-smi -i %d -mig 1", index))
			lines = append(lines, migtext.Commands(index, setup.Layout)...)
		case gpus[i].Table != nil:
			lines = append(lines, fmt.Sprintf("nvidia-smi -i %d -mig 0", index))
		}
	}
	return notes.above(strings.Join(lines, "\n") + "\n"), err
}

// Parted returns a mig-parted config that sets a real node up as this one is with the overrides applied.
func (n *Node) Parted(overrides *profile.Patches) (Export, error) {
	var notes notes
	setups, err := notes.inForce(n.GPUs, overrides)
	if err != nil {
		return Export{}, err
	}
	for i, setup := range setups {
		if setup.Enabled {
			notes.comparePartedResult(n.GPUs[i], setup.Layout)
		}
	}
	return notes.above(parted.Write("custom", setups)), nil
}

// note is something to say of some GPUs.
type note struct {
	text string
	gpus []*GPU
}

type notes []note

func (n *notes) add(g *GPU, text string) {
	at := slices.IndexFunc(*n, func(other note) bool { return other.text == text })
	if at < 0 {
		at, *n = len(*n), append(*n, note{text: text})
	}
	(*n)[at].gpus = append((*n)[at].gpus, g)
}

func (n *notes) above(text string) Export {
	var export Export
	for _, note := range *n {
		sentence := fmt.Sprintf("On %s, %s.", Names(note.gpus), note.text)
		export.Notes = append(export.Notes, sentence)
		export.Text += "# " + sentence + "\n"
	}
	export.Text += text
	return export
}

// Names returns "GPU 2" or "GPUs 1, 2 and 5".
func Names(gpus []*GPU) string {
	indices := make([]string, len(gpus))
	for i, g := range gpus {
		indices[i] = fmt.Sprint(g.Index)
	}
	if len(gpus) == 1 {
		return "GPU " + indices[0]
	}
	return "GPUs " + wording.List(indices, "and")
}

// inForce returns each GPU's mode and layout with the overrides applied, and notes
// how they differ from the profile's. It fails for a layout that no real GPU can have.
func (n *notes) inForce(gpus []*GPU, overrides *profile.Patches) (setups []parted.GPU, err error) {
	for _, g := range gpus {
		on, declared := g.On, g.Declared
		if o := g.Override(overrides); o != nil && g.Table != nil {
			on, declared = o.On, o.Declared
			n.add(g, "this is the setup that the overrides give, not the profile's")
		}
		setups = append(setups, parted.GPU{Enabled: on, Layout: declared.Layout, Memory: migtext.MemoryOf(&g.source.Device)})
		switch {
		case !on && len(declared.Layout) > 0:
			n.add(g, "MIG is off, so the layout is left out")
		case on && len(declared.Skipped()) > 0:
			n.add(g, "the instances that Mokka skips are left out")
		}
		if !on {
			continue
		}
		if _, conflict := g.Table.Fit(nil, mig.Tally(declared.Layout.Rows())); conflict != nil {
			return nil, fmt.Errorf("a real GPU would refuse the layout of GPU %d: %s", g.Index, conflict)
		}
		if shortages := migengines.Shortages(g.Table, declared.Layout); len(shortages) > 0 {
			n.add(g, "the driver may refuse the layout, which claims "+wording.All(shortages))
		}
	}
	return setups, nil
}

// comparePartedResult notes how a GPU that mig-parted has set up would differ from
// a layout. A config only counts MIG devices, and cannot say how to group or place them.
func (n *notes) comparePartedResult(g *GPU, layout mig.Layout) {
	var devices []mig.Devices
	for _, instance := range layout.ByStart() {
		computes := instance.Computes.Rows()
		if len(computes) == 0 {
			computes = []*mig.Row{instance.Row.Computes.Whole()}
		}
		for _, compute := range computes {
			devices = append(devices, mig.Devices{GPU: instance.Row, Compute: compute, Count: 1})
		}
	}
	plan, _ := g.Table.FitDevices(nil, devices)
	switch {
	case slices.ContainsFunc(layout, func(i mig.Instance) bool { return len(i.Computes) == 0 }):
		n.add(g, "mig-parted gives a compute instance to each GPU instance that has none")
	case !slices.Equal(groups(plan.Instances), groups(layout)):
		n.add(g, "mig-parted groups the compute instances into GPU instances in another way")
	case !plan.FirstFit:
		n.add(g, "this layout needs explicit placements, which mig-parted cannot give")
	case !sameLayout(plan.Instances, layout):
		n.add(g, "mig-parted cannot give placements, so the instances may end up in other places")
	}
}

// groups describes each GPU instance of a layout without its place, in sorted order.
func groups(layout mig.Layout) (all []string) {
	for _, instance := range layout {
		all = append(all, fmt.Sprint(instance.Row.Index, widths(instance.Computes)))
	}
	slices.Sort(all)
	return all
}
