package engine

import (
	"slices"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// nodeFabric holds how the node's GPUs are wired, which no override changes.
type nodeFabric struct {
	*wiring.Model
	// nvlink is the profile's block, all zero if it is left out.
	nvlink   profile.NVLink
	firmware []nvml.NvlinkFirmwareVersion
	modes    bandwidthModes
	farEnds  map[*wiring.Link]nvml.PciInfo
}

// buildFabric runs once in New, when n.gpus exist but have no state yet.
func (n *Node) buildFabric() {
	f := &n.fabric
	f.Model, f.nvlink = wiring.Resolve(n.profile), block(n.profile.NVLink)
	f.firmware, f.modes = firmwareTable(block(f.nvlink.Firmware)), readBandwidthModes(block(f.nvlink.BwMode))
	f.farEnds = map[*wiring.Link]nvml.PciInfo{}
	for _, gpu := range f.GPUs {
		for i := range gpu.Links {
			link := &gpu.Links[i]
			if _, shared := f.farEnds[link]; !shared {
				f.farEnds[link] = n.describeFarEnd(link)
			}
		}
	}
}

// wired returns the GPU's place in the wiring.
func (g *gpu) wired() *wiring.GPU { return &g.node.fabric.GPUs[g.base.Index] }

var fabricKeys = []string{
	"fabric.state", "fabric.cluster_uuid", "fabric.clique_id", "fabric.health_summary", "fabric.health_mask",
	"fabric.health.degraded_bandwidth", "fabric.health.route_recovery", "fabric.health.route_unhealthy",
	"fabric.health.access_timeout_recovery", "fabric.health.incorrect_configuration", "fabric",
}

// fabricKey reads Part as a word of one of fabricKeys, such as "clique" or "route_recovery".
func fabricKey(_ *Node, s *state, r Reading) []string {
	fabric := block(s.Fabric)
	_, summaryPinned := fabric.HealthSummary.NVML()
	switch {
	case r.Part == "":
		return []string{"fabric"}
	case fabric.HealthMask == nil, r.Part == "summary" && summaryPinned, slices.Contains([]string{"state", "cluster", "clique"}, r.Part):
		return fabricKeys
	}
	// A raw mask takes the place of the whole health block.
	return []string{"fabric.health_mask"}
}

var (
	getFabricInfo  = calls.add("GetGpuFabricInfo", guarded).keysBy(fabricKey)
	getFabricInfoV = calls.add("GetGpuFabricInfoV", guarded).keysBy(fabricKey)
	getC2cModeInfo = calls.add("GetC2cModeInfoV", guarded, "/nvlink.c2c_enabled")
	getUnitCount   = calls.add("UnitGetCount", unaffected)
)

// registration is a fabric block as NVML reports it.
type registration struct {
	info nvml.GpuFabricInfoV
	// fixed is false if the fabric manager's readiness decides the state.
	fixed bool
}

func readRegistration(fabric *profile.Fabric) (r registration) {
	if fabric == nil {
		return r
	}
	r.info.CliqueId, r.info.ClusterUuid = fabric.CliqueID, uuidBytes(fabric.ClusterUUID)
	r.info.State, r.fixed = fabric.State.NVML()
	r.info.HealthMask, r.info.HealthSummary = fabric.HealthBits()
	return r
}

// uuidBytes reads the first 32 hex digits of text, and pads them with zeros.
func uuidBytes(text string) (uuid [16]byte) {
	digits := 0
	for _, c := range text {
		if digit := strings.IndexRune("0123456789abcdef", unicode.ToLower(c)); digit >= 0 && digits < 2*len(uuid) {
			uuid[digits/2] |= byte(digit) << (4 - digits%2*4)
			digits++
		}
	}
	return uuid
}

func (d *Device) fabricInfo(c *call) (nvml.GpuFabricInfoV, nvml.Return) {
	s, ret := d.enter(c)
	if ret = supported(s.Fabric != nil, ret); ret != nvml.SUCCESS {
		return nvml.GpuFabricInfoV{}, ret
	}
	info := s.registration.info
	if !s.registration.fixed {
		info.State = nvml.GPU_FABRIC_STATE_COMPLETED
		if ready := d.node.options.FabricManagerReady; ready != nil && !ready() {
			info.State = nvml.GPU_FABRIC_STATE_IN_PROGRESS
		}
	}
	return info, nvml.SUCCESS
}

// GetGpuFabricInfo returns the GPU's domain, its clique and how far its
// registration with the fabric manager has come.
func (d *Device) GetGpuFabricInfo() (nvml.GpuFabricInfo, nvml.Return) {
	info, ret := d.fabricInfo(getFabricInfo)
	return nvml.GpuFabricInfo{ClusterUuid: info.ClusterUuid, CliqueId: info.CliqueId, State: info.State}, ret
}

// GetGpuFabricInfoV is GetGpuFabricInfo with the fabric's health.
func (d *Device) GetGpuFabricInfoV() (nvml.GpuFabricInfoV, nvml.Return) {
	return d.fabricInfo(getFabricInfoV)
}

// GetC2cModeInfoV reports an NVLink-C2C link to the CPU. A board without one
// does not support the call.
func (d *Device) GetC2cModeInfoV() (nvml.C2cModeInfo_v1, nvml.Return) {
	if _, ret := d.enter(getC2cModeInfo); ret != nvml.SUCCESS {
		return nvml.C2cModeInfo_v1{}, ret
	}
	return given(nvml.C2cModeInfo_v1{IsC2cEnabled: flag[uint32](d.node.fabric.nvlink.C2CEnabled)}, nvml.SUCCESS)
}

// UnitGetCount returns 0. Units are S-class enclosures; NVSwitches are not among them.
func (n *Node) UnitGetCount() (int, nvml.Return) { return 0, n.enter(getUnitCount) }
