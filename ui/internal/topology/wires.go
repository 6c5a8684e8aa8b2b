package topology

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// linksOf returns those of a GPU's links that match.
func (d *drawing) linksOf(gpu int, matches func(wiring.Link) bool) []wiring.Link {
	return slices.DeleteFunc(slices.Clone(d.model.GPUs[gpu].Links), func(l wiring.Link) bool { return !matches(l) })
}

func direct(l wiring.Link) bool { return l.Remote == profile.RemoteGPU && l.Peer != wiring.None }

// bundle makes a wire, as yet without a shape, of links that share their ends.
func (d *drawing) bundle(ends string, links []wiring.Link, gpus ...int) Wire {
	w := Wire{Part: Part{Kind: NVLink, Source: d.source(links[0].Path), GPUs: gpus}, Implied: links[0].Expanded}
	var down []wiring.Link
	for _, l := range links {
		if !l.Expanded {
			w.Faults = append(w.Faults, d.found(ends, l.Path)...)
		}
		if !l.Up {
			down = append(down, l)
		}
	}
	w.Summary, w.Down = ends+": "+wording.Count(len(links), "link"), len(down) == len(links)
	if len(down) > 0 {
		fault := d.downFault(ends, down[0])
		if direct(down[0]) {
			fault.Text += d.explainMatrix(gpus[0], gpus[1])
		}
		w.Faults = append(w.Faults, d.note(fault))
	}
	return w
}

// explainMatrix says why nvidia-smi topo -m has a higher number than the drawing for two GPUs with
// direct links down. NVIDIA's program counts the links that end at the peer, and never asks for their state.
func (d *drawing) explainMatrix(a, b int) string {
	if d.model.GPUs[b].SwitchLinks() > 0 {
		// It counts the links to the switches instead.
		return ""
	}
	all := len(d.linksOf(a, func(l wiring.Link) bool { return direct(l) && l.Peer == b }))
	if all == d.model.GPUs[a].DirectLinks(b) {
		return ""
	}
	return fmt.Sprintf("; nvidia-smi topo -m still prints NV%d, since it counts direct links that are down too", all)
}

func (d *drawing) downFault(ends string, link wiring.Link) Fault {
	if state := d.board.Root().Get(link.Path + ".state"); state != nil && !link.Expanded {
		return Fault{Subject: ends, Text: fmt.Sprintf("link %d is down", link.Number), Source: state.Mark()}
	}
	return Fault{Subject: "NVLink", Text: "links are down by default", Source: d.source("nvlink.defaults.state")}
}

// wirePeers draws an arc for each pair of GPUs with direct links. An arc is as
// deep as its ends are far apart, so that no two labels meet.
func (d *drawing) wirePeers() {
	for a := range d.gpus {
		for b := a; b < len(d.gpus); b++ {
			links := d.linksOf(a, func(l wiring.Link) bool { return direct(l) && l.Peer == b })
			out := len(links)
			if a != b {
				links = append(links, d.linksOf(b, func(l wiring.Link) bool { return direct(l) && l.Peer == a })...)
			}
			if len(links) == 0 {
				continue
			}
			ends := fmt.Sprintf("GPU %d to GPU %d", a, b)
			w := d.bundle(ends, links, a, b)
			w.Summary = fmt.Sprintf("%s: %s out, %d back", ends, wording.Count(out, "link"), len(links)-out)
			there, back := d.model.GPUs[a].DirectLinks(b), d.model.GPUs[b].DirectLinks(a)
			if w.Label = fmt.Sprint("NV", there); there != back {
				w.Label += fmt.Sprint("/", back)
			}
			left, right := min(d.gpuX[a], d.gpuX[b]), max(d.gpuX[a], d.gpuX[b])
			apart := math.Round((right - left) / (gpuWidth + gap))
			inset, depth := 4*(8-min(apart, 8)), 14+22*max(apart, 0.5)
			left, right = left+inset, right-inset
			// A cubic curve reaches three quarters of the way to its control points.
			w.Path = fmt.Sprintf("M%.1[1]f %[3]d C%.1[1]f %.1[4]f %.1[2]f %.1[4]f %.1[2]f %[3]d",
				left, right, gpuBottom, gpuBottom+depth/0.75)
			w.LabelX, w.LabelY = (left+right)/2, gpuBottom+depth
			d.Wires, d.Height = append(d.Wires, w), max(d.Height, w.LabelY+10)
		}
	}
}

// wireFarEnds draws the links to switches, and a stub for each GPU's links to
// anything that is not in the drawing.
func (d *drawing) wireFarEnds() {
	for gpu, x := range d.gpuX {
		for s, to := range d.switchX {
			if links := d.linksOf(gpu, func(l wiring.Link) bool { return l.Switch == s }); len(links) > 0 {
				w := d.bundle(fmt.Sprintf("GPU %d to NVSwitch %d", gpu, s), links, gpu)
				from := x + (float64(s)+0.5)/float64(len(d.switchX))*gpuWidth/2 - gpuWidth/4
				w.Path = fmt.Sprintf("M%.1[1]f %[3]d C%.1[1]f %.1[4]f %.1[2]f %.1[4]f %.1[2]f %.1[5]f",
					from, to, gpuBottom, (gpuBottom+d.switchTop)/2, d.switchTop)
				d.Wires = append(d.Wires, w)
			}
		}
		notDrawn := func(l wiring.Link) bool { return !direct(l) && (l.Switch == wiring.None || l.Switch >= len(d.switchX)) }
		links := d.linksOf(gpu, notDrawn)
		if len(links) == 0 {
			continue
		}
		var far []string
		for _, l := range links {
			if name := farEndName(l); !slices.Contains(far, name) {
				far = append(far, name)
			}
		}
		w := d.bundle(fmt.Sprintf("GPU %d to %s", gpu, strings.Join(far, " and ")), links, gpu)
		w.Label, w.LabelX, w.LabelY = shorten(strings.Join(far, "+"), gpuWidth), x, frameBottom+16
		w.Path = fmt.Sprintf("M%.1f %d V%.1f", x, gpuBottom, w.LabelY)
		d.Wires, d.Height = append(d.Wires, w), max(d.Height, w.LabelY+10)
	}
}

func farEndName(l wiring.Link) string {
	switch l.Remote {
	case profile.RemoteCPU:
		return "CPU"
	case profile.RemoteSwitch:
		return "switch"
	}
	return "nothing"
}
