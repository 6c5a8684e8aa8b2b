package kube

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Health is what the plugin tells the kubelet about a device.
type Health string

const (
	// Healthy is a device that no failure has reached.
	Healthy Health = "healthy"
	// Unhealthy is a device with no id left to allocate.
	Unhealthy Health = "unhealthy"
	// MaybeUnhealthy is a device whose GPU has several ids in the resource, as
	// replicas or MIG devices. After an Xid the plugin marks one of them, at random.
	MaybeUnhealthy Health = "maybe-unhealthy"
)

// failure is what an injected failure does to a GPU.
type failure struct {
	// lost is set if the GPU is gone without any trigger, and lostOnRead if the
	// first read of its memory triggers that. No program reads anything else that counts.
	lost, lostOnRead bool
	// xid is 0 unless the GPU has raised one by then.
	xid uint64
}

func (m *Machine) readFailures() {
	// A set that registers no GPU hears of all, even of one that no longer gives a handle.
	events, _ := m.live.EventSetCreate()
	defer events.Free()
	for _, g := range m.gpus {
		device, ret := m.live.DeviceGetHandleByIndex(g.index)
		if g.lost = ret == nvml.ERROR_GPU_IS_LOST; !g.lost {
			_, ret = device.GetMemoryInfo()
			g.lostOnRead = ret == nvml.ERROR_GPU_IS_LOST
		}
	}
	for event, ret := events.Wait(0); ret == nvml.SUCCESS; event, ret = events.Wait(0) {
		for _, g := range m.gpus {
			if g.physicalIndex == event.Device.PhysicalIndex() {
				g.xid = event.EventData
			}
		}
	}
}

// fromFailure leads to failure.mode on a lost GPU, and to the Xid on any other.
func (g *gpu) fromFailure() Origin {
	origin := g.from("RegisterEvents")
	if g.lost || g.lostOnRead {
		origin = g.from("GetUUID")
	}
	origin.afterFailure = true
	return origin
}

// applicationXid reports whether the plugin blames an Xid on the application, and so ignores it.
func applicationXid(xid uint64) bool { return slices.Contains([]uint64{13, 31, 43, 45, 68, 109}, xid) }

// checkHealth marks the devices as a running plugin does when the failures begin.
func (r *Resource) checkHealth() {
	// Once its wait for events fails, the plugin gives up on the whole resource.
	if at := slices.IndexFunc(r.Devices, func(d PluginDevice) bool { return d.gpu.lost }); at >= 0 {
		for i := range r.Devices {
			r.Devices[i].Health, r.Devices[i].HealthOrigin = Unhealthy, r.Devices[at].gpu.fromFailure()
		}
		r.Unhealthy = r.Capacity()
		return
	}
	for _, devices := range groupBy(r.Devices, func(d PluginDevice) *gpu { return d.gpu }) {
		g, ids, health := devices[0].gpu, len(devices)*r.Replicas, Healthy
		switch {
		case g.lostOnRead:
			// The plugin cannot register the GPU for events, so no wait fails.
			health = Unhealthy
			r.Unhealthy += ids
		case g.xid != 0 && !applicationXid(g.xid):
			if health = Unhealthy; ids > 1 {
				health = MaybeUnhealthy
			}
			r.Unhealthy++
		}
		for i := range r.Devices {
			if d := &r.Devices[i]; d.gpu == g {
				d.Health, d.HealthOrigin = health, g.fromFailure()
			}
		}
	}
}

// lostOnRead finds a GPU that a program loses by reading its memory.
func (m *Machine) lostOnRead(reads func(*gpu) bool) (Problem, bool) {
	lost := m.gpusWhere(func(g *gpu) bool { return g.lostOnRead && reads(g) })
	if len(lost) == 0 {
		return Problem{}, false
	}
	return m.problem("gpu-lost", lost[0].fromFailure(), "%s been lost at the first read of GPU memory.", gpusHave(lost)), true
}

func anyGPU(*gpu) bool { return true }

// lostGPUs is fatal, because no program gets past a GPU that gives no handle.
func (m *Machine) lostGPUs(effect string) Problems {
	lost := m.gpusWhere(func(g *gpu) bool { return g.lost })
	if len(lost) == 0 {
		return nil
	}
	return Problems{m.problem("gpu-lost", lost[0].fromFailure(), "%s been lost.", gpusHave(lost)).with(finding.Error, effect)}
}

func (m *Machine) healthProblems(resources []Resource) Problems {
	problems := m.lostGPUs("A running device plugin marks every device unhealthy in the resources concerned, and a new one stops.")
	if p, found := m.lostOnRead(anyGPU); found {
		problems = append(problems, p.warns("The device plugin marks such a GPU unhealthy."))
	}
	for _, g := range m.gpusWhere(func(g *gpu) bool { return g.xid != 0 && !g.lost && !g.lostOnRead }) {
		p := m.problem("xid", g.fromFailure(), "GPU %d has raised Xid %d.", g.index, g.xid)
		var hit []string
		for _, r := range resources {
			if slices.ContainsFunc(r.Devices, func(d PluginDevice) bool { return d.gpu == g }) {
				hit = append(hit, fmt.Sprintf("%d of %d %s", r.Allocatable(), r.Capacity(), r.Name))
			}
		}
		if applicationXid(g.xid) {
			problems = append(problems, p.hints("The device plugin takes that for an application's fault, and the GPU stays healthy."))
		} else if len(hit) > 0 {
			problems = append(problems, p.warns("The device plugin marks one of its ids unhealthy in each resource, which leaves "+
				wording.List(hit, "and")+"."))
		}
	}
	return append(problems, m.pendingXids()...)
}

// pendingXids says that a failure which has not begun is left out of account.
func (m *Machine) pendingXids() Problems {
	if m.live == m.healthy {
		return nil
	}
	pending := m.gpusWhere(func(g *gpu) bool {
		why := m.Explain(g.fromFailure())
		return g.xid == 0 && (why.Cause == engine.FromProfile || why.Cause == engine.FromOverrides) && why.Site.Value != ""
	})
	if len(pending) == 0 {
		return nil
	}
	return Problems{m.problem("xid-pending", pending[0].fromFailure(), "%s an Xid that is not raised yet.", gpusHave(pending)).
		hints("This shows the node before that.").advising("A failure with no after_calls and no probability begins at once.")}
}
