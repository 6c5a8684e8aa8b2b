package kube

import (
	"fmt"
	"slices"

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

// readFailures finds the GPUs that are lost and the Xids that they have raised.
// A failure that waits for a trigger has not begun, since no call here counts toward one.
func (m *Machine) readFailures() {
	// A set that registers no GPU hears of all, even of one that no longer gives a handle.
	events, _ := m.live.EventSetCreate()
	defer events.Free()
	xids := map[int]uint64{}
	for event, ret := events.Wait(0); ret == nvml.SUCCESS; event, ret = events.Wait(0) {
		xids[event.Device.PhysicalIndex()] = event.EventData
	}
	for _, g := range m.gpus {
		_, ret := m.live.DeviceGetHandleByIndex(g.index)
		g.lost, g.xid = ret == nvml.ERROR_GPU_IS_LOST, xids[g.physicalIndex]
	}
}

// fromFailure leads to failure.mode on a lost GPU, and to the Xid on any other.
func (g *gpu) fromFailure() Origin {
	origin := g.from("RegisterEvents")
	if g.lost {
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
	failed := map[*gpu]int{}
	for _, d := range r.Devices {
		if d.gpu.xid != 0 && !applicationXid(d.gpu.xid) {
			failed[d.gpu] += r.Replicas
		}
	}
	r.Unhealthy = len(failed)
	for i := range r.Devices {
		d := &r.Devices[i]
		d.Health, d.HealthOrigin = Healthy, d.gpu.fromFailure()
		if ids := failed[d.gpu]; ids == 1 {
			d.Health = Unhealthy
		} else if ids > 1 {
			d.Health = MaybeUnhealthy
		}
	}
}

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
	for _, g := range m.gpusWhere(func(g *gpu) bool { return g.xid != 0 && !g.lost }) {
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
	return problems
}
