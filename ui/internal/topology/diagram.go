// Package topology is the Topology tab. It lays a node's wiring out as a drawing
// and plots readings, in plain Go; only the tab*.go files know of the page.
package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/cpulist"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// Kind is what a part of the drawing stands for.
type Kind string

// The kinds.
const (
	NUMANode Kind = "numa"
	Root     Kind = "root"
	GPU      Kind = "gpu"
	Switch   Kind = "switch"
	PCIe     Kind = "pcie"
	NVLink   Kind = "nvlink"
)

// Part is what boxes and wires share.
type Part struct {
	Kind  Kind
	Label string
	// Summary describes the part in a sentence, for a tooltip or a screen reader.
	Summary string
	// Source is the YAML that the part leads to.
	Source finding.Span
	Faults []Fault
	// GPUs are the indices of the GPUs that the part is, or joins.
	GPUs []int
}

// Box is a rectangle of the drawing.
type Box struct {
	Part
	Detail              string
	X, Y, Width, Height float64
}

// Wire is a line of the drawing. It stands for all links between its two ends.
type Wire struct {
	Part
	// Path is SVG path data.
	Path string
	// LabelX and LabelY are the centre of the label.
	LabelX, LabelY float64
	// Down is set if none of its links is up.
	Down bool
	// Implied is set if it has no YAML of its own, and leads to that of a box.
	Implied bool
}

// Diagram is the drawing of a node.
type Diagram struct {
	Width, Height float64
	// Frames lie below the wires, and Boxes above them.
	Frames, Boxes []Box
	Wires         []Wire
	// Faults lists each fault once.
	Faults []Fault
	// Omitted counts the switches, and root complexes without a GPU, that there is no room for.
	Omitted int
}

// Sizes, in the drawing's units.
const (
	margin      = 8
	gap         = 8
	gpuWidth    = 72
	gpuHeight   = 48
	gpuTop      = 108
	gpuBottom   = gpuTop + gpuHeight
	rootTop     = 40
	rootHeight  = 38
	frameBottom = gpuBottom + 12
	minWidth    = 4*(gpuWidth+gap) + 2*margin

	maxEmptyRoots = 4
	maxSwitches   = 18
)

// drawing is a diagram in the making.
type drawing struct {
	Diagram
	board     *profile.Board
	overrides *profile.Patches
	findings  []finding.Finding
	model     *wiring.Model
	// gpus have the overrides applied.
	gpus []profile.GPU
	// gpuX and switchX hold the centres of the boxes.
	gpuX, switchX []float64
	switchTop     float64
}

// Draw lays out a board that has a profile. The overrides may be nil. Errors
// and warnings among the findings are marked on the parts that they are about.
func Draw(board *profile.Board, overrides *profile.Patches, findings []finding.Finding) *Diagram {
	d := &drawing{board: board, overrides: overrides, findings: findings}
	d.model, d.gpus = wiring.Resolve(board.Profile), inForce(board, overrides)
	d.gpuX = make([]float64, len(d.gpus))
	d.placeHost()
	d.wirePeers()
	d.placeSwitches()
	d.wireFarEnds()
	d.Height += margin
	return &d.Diagram
}

func inForce(board *profile.Board, overrides *profile.Patches) []profile.GPU {
	return edit.Documents{Board: board, Overrides: overrides}.GPUs()
}

func (d *drawing) source(path string) finding.Span { return d.board.Root().Nearest(path).Mark() }

// column is a root complex with the GPUs below it.
type column struct {
	root int // wiring.None for the GPUs that no root complex lists
	gpus []int
}

func (c column) width() float64 { return float64(max(len(c.gpus), 1))*(gpuWidth+gap) - gap }

// columns groups the root complexes by NUMA node. Unlisted GPUs come last.
func (d *drawing) columns() (nodes [][]column) {
	below := map[int][]int{}
	for i, gpu := range d.model.GPUs {
		below[gpu.Root] = append(below[gpu.Root], i)
	}
	var columns []column
	empty := 0
	for root := range d.model.Roots {
		if below[root] == nil {
			if empty++; empty > maxEmptyRoots {
				d.Omitted++
				continue
			}
		}
		columns = append(columns, column{root, below[root]})
	}
	numa := func(c column) int { return d.model.Roots[c.root].NUMA }
	slices.SortStableFunc(columns, func(a, b column) int { return cmp.Compare(numa(a), numa(b)) })
	for i, c := range columns {
		if i == 0 || numa(c) != numa(columns[i-1]) {
			nodes = append(nodes, nil)
		}
		nodes[len(nodes)-1] = append(nodes[len(nodes)-1], c)
	}
	if unlisted := below[wiring.None]; unlisted != nil {
		nodes = append(nodes, []column{{wiring.None, unlisted}})
	}
	return nodes
}

func (d *drawing) placeHost() {
	nodes := d.columns()
	widths := make([]float64, len(nodes))
	total := float64(2*margin - gap)
	for i, columns := range nodes {
		widths[i] = gap
		for _, c := range columns {
			widths[i] += c.width() + gap
		}
		total += widths[i] + gap
	}
	d.Width, d.Height = max(total, minWidth), frameBottom
	x := margin + (d.Width-total)/2
	for i, columns := range nodes {
		d.Frames = append(d.Frames, Box{Part: d.numaPart(columns[0].root), X: x, Y: margin, Width: widths[i], Height: frameBottom - margin})
		x += gap
		for _, c := range columns {
			d.placeColumn(c, x)
			x += c.width() + gap
		}
		x += gap
	}
}

func (d *drawing) numaPart(root int) Part {
	if root == wiring.None {
		return Part{Kind: NUMANode, Label: "NUMA unknown", Summary: "GPUs that no root complex lists", Source: d.source("pcie_topology")}
	}
	r := d.model.Roots[root]
	part := Part{Kind: NUMANode, Source: d.source(r.Path + ".numa_node")}
	part.Label, part.Summary = fmt.Sprint("NUMA ", r.NUMA), fmt.Sprint("NUMA node ", r.NUMA)
	if r.NUMA < 0 {
		part.Label, part.Summary = "No NUMA", "Root complexes outside any NUMA node"
	}
	return part
}

func (d *drawing) placeColumn(c column, left float64) {
	box := Box{X: left, Y: rootTop, Width: c.width(), Height: rootHeight}
	if c.root == wiring.None {
		box.Part = Part{Kind: Root, Label: "Host", Summary: "The host, with no root complex given", Source: d.source("pcie_topology")}
		box.Faults = d.found("Host", "pcie_topology.root_complexes")
	} else {
		root := d.model.Roots[c.root]
		name, cpus := cmp.Or(root.ID, "unnamed"), cpuList(root.CPUs)
		summary := "Root complex " + name + ", " + cpus
		box.Part = Part{Kind: Root, Label: shorten(name, box.Width), Summary: summary, Source: d.source(root.Path)}
		box.Detail, box.Faults = shorten(cpus, box.Width), d.found(name, root.Path)
	}
	d.Boxes = append(d.Boxes, box)
	for i, index := range c.gpus {
		x := left + float64(i)*(gpuWidth+gap)
		d.gpuX[index] = x + gpuWidth/2
		d.Boxes = append(d.Boxes, d.gpuBox(index, x))
		source := d.source(cmp.Or(d.model.GPUs[index].RootPath, "pcie_topology"))
		d.Wires = append(d.Wires, Wire{
			Part: Part{Kind: PCIe, Summary: fmt.Sprint("PCIe link of GPU ", index), Source: source, GPUs: []int{index}},
			Path: fmt.Sprintf("M%.1f %d V%d", d.gpuX[index], rootTop+rootHeight, gpuTop), Implied: true,
		})
	}
}

func (d *drawing) gpuBox(index int, x float64) Box {
	gpu, name, path := &d.gpus[index], fmt.Sprint("GPU ", index), "device_defaults"
	faults := d.failures(gpu)
	if gpu.Entry >= 0 {
		path = fmt.Sprintf("devices[%d]", gpu.Entry)
		faults = append(faults, d.found(name, path)...)
	}
	return Box{
		Part:   Part{Kind: GPU, Label: name, Summary: name + " at " + gpu.BusID, Source: d.source(path), Faults: faults, GPUs: []int{index}},
		Detail: shorten(shortAddress(gpu.BusID), gpuWidth), X: x, Y: gpuTop, Width: gpuWidth, Height: gpuHeight,
	}
}

func (d *drawing) placeSwitches() {
	const fullWidth, height, drop = 84, 38, 84
	count := min(len(d.model.Switches), maxSwitches)
	d.Omitted += len(d.model.Switches) - count
	d.switchTop = d.Height + drop
	pitch := min((d.Width-2*margin)/float64(max(count, 1)), 1.5*fullWidth)
	width := min(0.9*pitch, fullWidth)
	for i, s := range d.model.Switches[:count] {
		centre, name := d.Width/2+(float64(i)-float64(count-1)/2)*pitch, fmt.Sprint("NVSwitch ", i)
		summary := name + " at " + cmp.Or(s.Address, "no address")
		box := Box{
			Part:   Part{Kind: Switch, Label: name, Summary: summary, Source: d.source(s.Path), Faults: d.found(name, s.Path)},
			Detail: shorten(shortAddress(s.Address), width), X: centre - width/2, Y: d.switchTop, Width: width, Height: height,
		}
		if width < fullWidth {
			box.Label, box.Detail = fmt.Sprint(i), ""
		}
		d.switchX, d.Boxes, d.Height = append(d.switchX, centre), append(d.Boxes, box), d.switchTop+height
	}
}

func shortAddress(address string) string {
	if parsed, ok := pciaddr.Parse(address); ok {
		return strings.TrimPrefix(parsed.String(), "0000:")
	}
	return address
}

func cpuList(ranges []cpulist.Range) string {
	if len(ranges) == 0 {
		return "no CPUs"
	}
	parts := make([]string, len(ranges))
	for i, r := range ranges {
		if parts[i] = fmt.Sprint(r.First); r.Last > r.First {
			parts[i] += fmt.Sprint("-", r.Last)
		}
	}
	return "CPU " + strings.Join(parts, ",")
}

// shorten cuts text to about what fits a box.
func shorten(text string, width float64) string {
	const letterWidth = 6.4
	if letters, room := []rune(text), max(int(width/letterWidth), 1); len(letters) > room {
		return string(letters[:room-1]) + "…"
	}
	return text
}
