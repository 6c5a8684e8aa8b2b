package engine

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestFabricHealth(t *testing.T) {
	const healthy, unhealthy, limited = 1, 2, 3
	for fabric, want := range map[string][2]uint32{
		``:                                   {0x1AA, healthy},
		`health: {degraded_bandwidth: true}`: {0x1A9, limited},
		`health: {route_recovery: true}`:     {0x1A6, unhealthy},
		`health: {access_timeout_recovery: true}`:                   {0x16A, unhealthy},
		`health: {degraded_bandwidth: true, route_unhealthy: true}`: {0x199, unhealthy},
		`health: {incorrect_configuration: No_Partition}`:           {0x4AA, unhealthy},
		`health: {incorrect_configuration: not_supported}`:          {0x0AA, healthy},
		`health_mask: 0, health: {route_recovery: true}`:            {0, 0},
		`health_mask: 0x1A9`:                                        {0x1A9, limited},
		`health_summary: healthy, health: {route_recovery: true}`:   {0x1A6, healthy},
	} {
		info, ret := newRig(t, "device_defaults: {fabric: {"+fabric+"}}").gpu[0].GetGpuFabricInfoV()
		result([2]uint32{info.HealthMask, uint32(info.HealthSummary)}, ret).is(t, want)
	}
}

func TestFabricRegistration(t *testing.T) {
	ready := false
	r := newRig(t, `device_defaults: {fabric: {cluster_uuid: "aB-cd_e", clique_id: 7, state: AUTO}}`, func(o *Options) {
		o.FabricManagerReady = func() bool { return ready }
	})
	want := nvml.GpuFabricInfo{ClusterUuid: [16]byte{0xAB, 0xCD, 0xE0}, CliqueId: 7, State: nvml.GPU_FABRIC_STATE_IN_PROGRESS}
	result(r.gpu[0].GetGpuFabricInfo()).is(t, want)
	ready, want.State = true, nvml.GPU_FABRIC_STATE_COMPLETED
	result(r.gpu[0].GetGpuFabricInfo()).is(t, want)

	clustered := r.process(func(o *Options) {
		o.NodeName, o.Topology = "b", &profile.Topology{Domains: []profile.Domain{
			{UUID: "11", Cliques: []profile.Clique{{ID: 1, Nodes: []string{"a"}}, {ID: 2, Nodes: []string{"b"}}}},
			{UUID: "22", Cliques: []profile.Clique{{ID: 3, Nodes: []string{"b"}}}},
		}}
	})
	result(clustered.gpus[3].handle.GetGpuFabricInfo()).is(t, nvml.GpuFabricInfo{ClusterUuid: [16]byte{0x11}, CliqueId: 2, State: nvml.GPU_FABRIC_STATE_COMPLETED})

	r.store.SetText("all: {fabric: {state: not_started}}")
	want.State = nvml.GPU_FABRIC_STATE_NOT_STARTED
	result(r.gpu[0].GetGpuFabricInfo()).is(t, want)
	r.lose("0")
	result(r.gpu[0].GetGpuFabricInfoV()).fails(t, nvml.ERROR_GPU_IS_LOST)
	result(newRig(t, "").gpu[0].GetGpuFabricInfo()).fails(t, nvml.ERROR_NOT_SUPPORTED)
}

func TestC2CIsEnabledOrNotSupported(t *testing.T) {
	r := newRig(t, "nvlink: {c2c_enabled: true}")
	result(r.gpu[0].GetC2cModeInfoV()).is(t, nvml.C2cModeInfo_v1{IsC2cEnabled: 1})
	result(r.UnitGetCount()).is(t, 0)
	r.lose("0")
	result(r.gpu[0].GetC2cModeInfoV()).fails(t, nvml.ERROR_GPU_IS_LOST)
	result(newRig(t, "nvlink: {c2c_enabled: false}").gpu[0].GetC2cModeInfoV()).fails(t, nvml.ERROR_NOT_SUPPORTED)
}

const rootedRig = `
pcie_topology:
  root_complexes:
    - {id: a, numa_node: 1, devices: ["0000:1A:00.0", "0000:1B:00.0"]}
    - {id: b, numa_node: 1, devices: ["0000:1C:00.0"], cpu_affinity: "0-3,65,200"}
`

func TestTopologyFollowsRootComplexes(t *testing.T) {
	r := newRig(t, rootedRig)
	for other, want := range []nvml.GpuTopologyLevel{nvml.TOPOLOGY_INTERNAL, nvml.TOPOLOGY_SINGLE, nvml.TOPOLOGY_HOSTBRIDGE, nvml.TOPOLOGY_SYSTEM} {
		result(r.gpu[0].GetTopologyCommonAncestor(r.gpu[other])).is(t, want)
		result(r.gpu[0].GetTopologyNearestGpus(want)).is(t, r.gpu[1:other+1])
	}
	result(r.gpu[0].GetTopologyNearestGpus(60)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(r.gpu[0].GetTopologyCommonAncestor(nil)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(r.SystemGetTopologyGpuSet(65)).is(t, r.gpu[:3])
	result(r.SystemGetTopologyGpuSet(3)).is(t, r.gpu[2:3])
	result(r.SystemGetTopologyGpuSet(-1)).fails(t, nvml.ERROR_INVALID_ARGUMENT)

	container := r.process(func(o *Options) { o.Visible = []int{0, 2} })
	result(container.gpus[0].handle.GetTopologyNearestGpus(nvml.TOPOLOGY_SYSTEM)).is(t, []*Device{container.gpus[2].handle})
	r.lose("0")
	result(r.gpu[0].GetTopologyCommonAncestor(r.gpu[1])).fails(t, nvml.ERROR_GPU_IS_LOST)
	result(r.gpu[0].GetP2PStatus(r.gpu[1], 0)).fails(t, nvml.ERROR_GPU_IS_LOST)
	result(r.gpu[0].GetNumaNodeId()).is(t, 1)
}

func TestAffinity(t *testing.T) {
	r := newRig(t, rootedRig)
	result(r.gpu[0].GetCpuAffinity(3)).is(t, []uint{0, ^uint(0), 0})
	result(r.gpu[2].GetCpuAffinityWithinScope(2, nvml.AFFINITY_SCOPE_SOCKET)).is(t, []uint{0b1111, 0b10})
	result(r.gpu[2].GetMemoryAffinity(1, nvml.AFFINITY_SCOPE_NODE)).is(t, []uint{0b10})
	result(r.gpu[3].GetMemoryAffinity(1, nvml.AFFINITY_SCOPE_NODE)).is(t, []uint{0})
	result(r.gpu[3].GetNumaNodeId()).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(r.gpu[0].GetCpuAffinity(0)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	result(r.gpu[0].GetMemoryAffinity(1, 2)).fails(t, nvml.ERROR_INVALID_ARGUMENT)
	if e := r.Explain(Reading{GPU: 2, Call: "GetCpuAffinity"}); e.Key != "pcie_topology.root_complexes[1].cpu_affinity" {
		t.Errorf("affinity is explained by %+v", e)
	}
}

func TestAffinityRangesCrossWords(t *testing.T) {
	r := newRig(t, `pcie_topology: {root_complexes: [{cpu_affinity: "62-129,1-2,190-16383", devices: ["0000:1A:00.0"]}]}`)
	result(r.gpu[0].GetCpuAffinity(3)).is(t, []uint{0b11<<62 | 0b110, ^uint(0), 0b11<<62 | 0b11})
}

func TestTopologyWithoutRootComplexes(t *testing.T) {
	r := newRig(t, "device_defaults: {topology: {default_level: node}}")
	result(r.gpu[0].GetTopologyCommonAncestor(r.gpu[1])).is(t, nvml.TOPOLOGY_NODE)
	result(r.gpu[0].GetTopologyNearestGpus(nvml.TOPOLOGY_SINGLE)).is(t, r.gpu[1:])
	result(r.SystemGetTopologyGpuSet(0)).is(t, []*Device{})
	result(r.gpu[0].GetCpuAffinity(1)).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(r.gpu[0].GetMemoryAffinity(1, 0)).fails(t, nvml.ERROR_NOT_SUPPORTED)
	result(r.gpu[0].GetNumaNodeId()).fails(t, nvml.ERROR_NOT_SUPPORTED)
}
