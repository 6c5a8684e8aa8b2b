package smi

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// listBox prints the head of a table of "mig" or "compute-policy", and returns the rule that ends each row.
func (s *session) listBox(title string, headings ...string) (rule string) {
	width := len(headings[0]) - 2
	rule = "+" + strings.Repeat("-", width) + "+"
	s.line(rule)
	s.line("|" + padRight(" "+title+":", width) + "|")
	s.line(strings.Join(headings, "\n"))
	s.line("|" + strings.Repeat("=", width) + "|")
	return rule
}

// migCells lays out the values of one call on a GPU.
type migCells struct{ about value }

// Two calls stand for all: one that the MIG table answers, and one that the layout does.
func (t *target) fromTable() migCells { return t.migCells("GetGpuInstanceProfileInfoV") }

func (t *target) fromLayout() migCells { return t.migCells("GetGpuInstances") }

func (t *target) migCells(call string) migCells {
	return migCells{value{about: engine.Reading{GPU: t.device.PhysicalIndex(), Call: call}}}
}

func (c migCells) text(text string, width int) cell { return c.about.as(text).left(width) }

func (c migCells) number(n uint32) cell { return c.text(fmt.Sprintf("%2d", n), 4) }

func (c migCells) placement(start, size uint32) cell {
	return c.text(fmt.Sprintf("%2d:%d", start, size), 8)
}

func (c migCells) free(free int, total uint32, width int) cell {
	return c.text(fmt.Sprintf("%2d/%d", free, total), width)
}

// number returns the GPU's index as the mig commands show it.
func (t *target) number() (string, nvml.Return) {
	index := deviceIndex.take(t)
	return padLeft(index.text, 2), index.ret
}

// nameRoom is how much wider than in 550 a GPU instance profile's name may be.
var nameRoom = initially("").since(r580, "  ")

// eachProfile visits the GPUs' profiles as they are listed, until an error.
func (m *migRun) eachProfile(visit func(gpu *target, index string, p instanceProfile) nvml.Return) nvml.Return {
	for _, gpu := range m.gpus {
		index, ret := gpu.number()
		if ret != nvml.SUCCESS {
			return ret
		}
		profiles, ret := gpu.profilesBySize()
		for i := 0; i < len(profiles) && ret == nvml.SUCCESS; i++ {
			ret = visit(gpu, index, profiles[i])
		}
		if ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

var listsProfilesWhileOff = initially(false).since(r580, true)

func (m *migRun) listProfiles(string) nvml.Return {
	room := nameRoom[m.release]
	rule := m.listBox("GPU instance profiles",
		"| GPU   Name"+room+"             ID    Instances   Memory     P2P    SM    DEC   ENC  |",
		"|           "+room+"                   Free/Total   GiB              CE    JPEG  OFA  |")
	return m.eachProfile(func(gpu *target, index string, p instanceProfile) nvml.Return {
		free, ret := gpu.device.GetGpuInstanceRemainingCapacity(p.key())
		if ret == nvml.ERROR_NOT_SUPPORTED && listsProfilesWhileOff[m.release] && !gpu.migEnabled() {
			// While MIG is off, all of a profile's instances are free.
			free, ret = int(p.InstanceCount), nvml.SUCCESS
		}
		if ret != nvml.SUCCESS {
			return ret
		}
		c := gpu.fromTable()
		_, name := p.identity()
		gibibytes := strconv.FormatFloat(float64(p.MemorySizeMB)/1024, 'f', 2, 64)
		m.line("|  "+index+"  {} {}  {} {} {} {}  {}  {} |",
			c.text(name, 17+len(room)), c.number(p.Id), gpu.fromLayout().free(free, p.InstanceCount, 11),
			c.text(gibibytes, 10), c.text(yesNo(p.Capabilities&nvml.GPU_INSTANCE_PROFILE_CAPS_P2P), 6),
			c.number(p.MultiprocessorCount), c.number(p.DecoderCount), c.number(p.EncoderCount))
		m.line("|"+spaces(60)+room+"{}  {}  {} |\n"+rule, c.number(p.CopyEngineCount), c.number(p.JpegCount), c.number(p.OfaCount))
		return nvml.SUCCESS
	})
}

func (m *migRun) listPlacements(string) nvml.Return {
	return m.eachProfile(func(gpu *target, index string, p instanceProfile) nvml.Return {
		placements, ret := gpu.device.GetGpuInstancePossiblePlacements(p.key())
		if ret != nvml.SUCCESS {
			return ret
		}
		printPlacements(gpu, "GPU "+index, p.Id, placements)
		return nvml.SUCCESS
	})
}

func (m *migRun) listComputePlacements(string) nvml.Return {
	for _, gi := range m.selectInstances() {
		index, ret := gi.gpu.number()
		if ret != nvml.SUCCESS {
			return ret
		}
		profiles, ret := gi.computeProfiles()
		if ret != nvml.SUCCESS {
			return ret
		}
		for _, p := range profiles {
			placements, ret := gi.handle.GetComputeInstancePossiblePlacements(p.key())
			if ret != nvml.SUCCESS {
				return ret
			}
			printPlacements(gi.gpu, fmt.Sprintf("GPU %s GI %2d", index, gi.Id), p.Id, placements)
		}
	}
	return nvml.SUCCESS
}

// printPlacements prints a profile's starts and its size. Without any, the line is left unfinished.
func printPlacements[P nvml.GpuInstancePlacement | nvml.ComputeInstancePlacement](gpu *target, owner string, id uint32, placements []P) {
	var starts []string
	for _, placement := range placements {
		starts = append(starts, decimal(nvml.GpuInstancePlacement(placement).Start))
	}
	list := "{"
	if len(placements) > 0 {
		list += strings.Join(starts, ",") + "}:" + decimal(nvml.GpuInstancePlacement(placements[0]).Size)
	}
	gpu.printf("%s Profile ID %2d Placement%s: ", owner, id, either(len(placements) > 1, "s", " "))
	gpu.show(gpu.fromTable().about, list)
	gpu.print(either(len(placements) > 0, "\n", ""))
}

func (m *migRun) listInstances(string) nvml.Return {
	instances, ret := m.instances()
	if ret != nvml.SUCCESS {
		return ret
	}
	if len(instances) == 0 {
		m.noneFound("GPU", ret)
		return nvml.SUCCESS
	}
	room := nameRoom[m.release]
	rule := m.listBox("GPU instances",
		"| GPU   Name"+room+"             Profile  Instance   Placement  |",
		"|           "+room+"               ID       ID       Start:Size |")
	for _, gi := range instances {
		index, ret := gi.gpu.number()
		if ret != nvml.SUCCESS {
			return ret
		}
		table, layout := gi.gpu.fromTable(), gi.gpu.fromLayout()
		id, name := gi.profile.identity()
		m.line("|  "+index+"  {}   {}     {}       {} |\n"+rule,
			table.text(name, 17+len(room)), table.number(id), layout.number(gi.Id), layout.placement(gi.Placement.Start, gi.Placement.Size))
	}
	return nvml.SUCCESS
}

func (m *migRun) listComputeProfiles(string) nvml.Return {
	instances := m.selectInstances()
	if len(instances) == 0 {
		return nvml.SUCCESS
	}
	rule := m.listBox("Compute instance profiles",
		"| GPU     GPU       Name             Profile  Instances   Exclusive       Shared       |",
		"|       Instance                       ID     Free/Total     SM       DEC   ENC   OFA  |",
		"|         ID                                                          CE    JPEG       |")
	for _, gi := range instances {
		if ret := gi.printComputeProfiles(rule); ret != nvml.SUCCESS {
			return ret
		}
	}
	return nvml.SUCCESS
}

func (gi gpuInstance) printComputeProfiles(rule string) nvml.Return {
	index, ret := gi.gpu.number()
	if ret != nvml.SUCCESS {
		return ret
	}
	profiles, ret := gi.computeProfilesBySize()
	for i, p := range profiles {
		free, ret := gi.handle.GetComputeInstanceRemainingCapacity(p.key())
		if ret != nvml.SUCCESS {
			return ret
		}
		c, layout := gi.gpu.fromTable(), gi.gpu.fromLayout()
		id, name := p.identity()
		gi.gpu.line("|  "+index+"     {}     {}  {}   {} {}     {}  {}  {} |", layout.number(gi.Id), c.text(name, 18),
			c.text(fmt.Sprintf("%2d%s", id, either(i == len(profiles)-1, "*", "")), 4), layout.free(free, p.InstanceCount, 14),
			c.number(p.MultiprocessorCount), c.number(p.SharedDecoderCount), c.number(p.SharedEncoderCount), c.number(p.SharedOfaCount))
		gi.gpu.line("|"+spaces(69)+"{}  {}       |\n"+rule, c.number(p.SharedCopyEngineCount), c.number(p.SharedJpegCount))
	}
	return ret
}

func (m *migRun) listComputes(string) nvml.Return {
	computes := m.selectComputes(nil)
	if len(computes) == 0 {
		return nvml.SUCCESS
	}
	rule := m.listBox("Compute instances",
		"| GPU     GPU       Name             Profile   Instance   Placement  |",
		"|       Instance                       ID        ID       Start:Size |",
		"|         ID                                                         |")
	for _, ci := range computes {
		index, ret := ci.parent.gpu.number()
		if ret != nvml.SUCCESS {
			return ret
		}
		table, layout := ci.parent.gpu.fromTable(), ci.parent.gpu.fromLayout()
		id, name := ci.profile.identity()
		m.line("|  "+index+"     {}     {}  {}      {}       {} |\n"+rule, layout.number(ci.parent.Id), table.text(name, 18), table.number(id),
			layout.number(ci.Id), layout.placement(ci.Placement.Start, ci.Placement.Size))
	}
	return nvml.SUCCESS
}
