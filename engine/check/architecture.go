package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/generations"
)

// architectureOf returns the architecture of a chip or a board that a name mentions, or "".
func architectureOf(name string) profile.Architecture {
	all := generations.All()
	for _, word := range nameWords(name) {
		for _, g := range all {
			model, isChip := strings.CutPrefix(word, g.ChipPrefix)
			isChip = isChip && g.ChipPrefix != "" && len(model) == 3 && strings.Trim(model, "0123456789") == ""
			if isChip || slices.Contains(strings.Fields(g.Boards), word) {
				return g.Architecture
			}
		}
	}
	return ""
}

// generationAt returns the generation that a written architecture names, or nil.
func generationAt(architecture *profile.Node) *generations.Generation {
	if g, found := generations.Of(profile.Architecture(architecture.Text())); found {
		return &g
	}
	return nil
}

var capabilityArchitecture = Rule{
	ID: "compute-capability", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "The compute capability is one that the architecture has: " +
		"7.5 for Turing, 8.0 to 8.8 for Ampere, 8.9 for Ada, 9.0 for Hopper, 10.0 to 12.9 for Blackwell.",
	Example: Example{Profile: head + `
device_defaults:
  architecture: "hopper"
  compute_capability: {major: 8, minor: 0}
`},
	check: func(p *pass) {
		for _, d := range p.devices("architecture") {
			architecture, major, minor := d.value("architecture"), d.value("compute_capability.major"), d.value("compute_capability.minor")
			g := generationAt(architecture)
			if g == nil || major == nil || minor == nil && !d.omits("compute_capability.minor") {
				continue
			}
			capability := int(number(major))*10 + int(number(minor))
			if capability >= g.MinCapability && capability <= g.MaxCapability {
				continue
			}
			usual := fmt.Sprintf("%d.%d", g.MinCapability/10, g.MinCapability%10)
			if g.MaxCapability > g.MinCapability {
				usual += fmt.Sprintf(" to %d.%d", g.MaxCapability/10, g.MaxCapability%10)
			}
			at, other := major, architecture
			if capability/10 == g.MinCapability/10 && minor != nil {
				at = minor
			}
			// The board's name tells which of the two is out of step.
			if named := architectureOf(d.value("name").Text()); layer(architecture) > 0 || named != "" && named != g.Architecture {
				at, other = other, at
			}
			p.report(at, "the compute capability is %d.%d, but %s has %s; change one of them",
				capability/10, capability%10, g.Architecture, usual).
				Note(other.Mark(), "%s is set here", other.Key.Name)
		}
	},
}

// feature is a key that only some architectures or drivers answer for.
type feature struct {
	// path is below a device, unless it starts with nvlink.
	path string
	// since is the first architecture to have it, or "" if any may.
	since profile.Architecture
	// function is the NVML function that reports it, if a driver can lack that.
	function string
}

var features = []feature{
	{"hostname", "blackwell", ""},
	{"ecc.dram_encryption", "blackwell", ""},
	{"power.workload_power_profiles", "blackwell", "nvmlDeviceWorkloadPowerProfileGetProfilesInfo"},
	{"power.smoothing", "blackwell", "nvmlDevicePowerSmoothingSetState"},
	{"power.power_mizer_mode", "", "nvmlDeviceGetPowerMizerMode_v1"},
	{"remapped_rows", "ampere", "nvmlDeviceGetRemappedRows"},
	{"fabric", "hopper", ""},
	{"gpm", "hopper", "nvmlGpmMetricsGet"},
	{"features.transformer_engine", "ada", ""},
	{"features.fp8_support", "ada", ""},
	{"features.nvlink_c2c", "hopper", ""},
	{"features.fp4_support", "blackwell", ""},
	{"features.decompression_engine", "blackwell", ""},
	{"features.fifth_gen_tensor_cores", "blackwell", ""},
	{"platform.chassis_serial_number", "", "nvmlDeviceGetPlatformInfo"},
	{"platform.slot_number", "", "nvmlDeviceGetPlatformInfo"},
	{"platform.tray_index", "", "nvmlDeviceGetPlatformInfo"},
	{"platform.host_id", "", "nvmlDeviceGetPlatformInfo"},
	{"addressing_mode", "", "nvmlDeviceGetAddressingMode"},
	{"memory.reserved_bytes", "", "nvmlDeviceGetMemoryInfo_v2"},
	{"gsp_firmware.mode", "turing", "nvmlDeviceGetGspFirmwareMode"},
	{"fan.max_speed_rpm", "", "nvmlDeviceGetFanSpeedRPM"},
	{"fan.controls", "", "nvmlDeviceGetFanControlPolicy_v2"},
	{"fan.target_speed_percent", "", "nvmlDeviceGetTargetFanSpeed"},
	{"fan.min_speed_percent", "", "nvmlDeviceGetMinMaxFanSpeed"},
	{"nvlink_low_power_threshold", "hopper", "nvmlDeviceSetNvLinkDeviceLowPowerThreshold"},
	{"nvlink.c2c_enabled", "hopper", ""},
	{"nvlink.bw_mode", "hopper", "nvmlSystemGetNvlinkBwMode"},
	{"nvlink.nvle_enabled", "", "nvmlDeviceGetNvLinkInfo"},
	{"nvlink.firmware", "", "nvmlDeviceGetNvLinkInfo"},
}

// uses returns where the device asks for a feature, or nil if it does not.
func (d device) uses(f feature) *profile.Node {
	n := d.value(f.path)
	if rest, ok := strings.CutPrefix(f.path, "nvlink."); ok {
		n = d.get(d.member(d.root, "nvlink"), rest)
	}
	if n == nil || inactive(n) || f.path == "fabric" && strings.HasPrefix(n.Get("state").Text(), "not") {
		return nil
	}
	return n
}

func (f feature) top() string {
	top, _, _ := strings.Cut(f.path, ".")
	return top
}

var featureArchitecture = Rule{
	ID: "feature-architecture", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A board has only features of its architecture: row remapping from Ampere on, a fabric and GPM from Hopper on, " +
		"power profiles, power smoothing, DRAM encryption and a host name from Blackwell on, and no later NVLink than its own.",
	Example: Example{Profile: head + `
device_defaults:
  architecture: "ampere"
  ecc:
    dram_encryption: {mode_current: "enabled"}
`},
	check: func(p *pass) {
		for _, f := range features {
			if f.since == "" {
				continue
			}
			for _, d := range p.devices("architecture", f.top()) {
				architecture, n := d.value("architecture"), d.uses(f)
				// supported: true is the format's way to overrule the architecture.
				if n == nil || n.Get("supported").Text() == "true" {
					continue
				}
				if g := generationAt(architecture); g != nil && g.Architecture.NVML() < f.since.NVML() {
					p.reportKey(n, "%s needs %s or later, but the board is %s; remove it, or change the architecture",
						f.path, f.since, g.Architecture).
						Note(architecture.Mark(), "the architecture")
					p.markInvalid(n)
				}
			}
		}
		architecture, version := p.get(p.defaults(), "architecture"), p.get(p.member(p.root, "nvlink"), "version")
		if g := generationAt(architecture); g != nil && int(number(version)) > g.NVLink.Version {
			has := "has no NVLink"
			if g.NVLink.Version > 0 {
				has = fmt.Sprintf("has NVLink %d", g.NVLink.Version)
			}
			p.report(version, "nvlink.version is %s, but %s %s; change one of them", version.Text(), g.Architecture, has).
				Note(architecture.Mark(), "the architecture")
		}
	},
}

var featureDriver = Rule{
	ID: "feature-driver", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "The driver is new enough to have the NVML function that reports each feature. " +
		"For `addressing_mode` this is a hint, since real boards have a mode under older drivers too.",
	Example: Example{Profile: head + `
device_defaults:
  fan: {count: 1, max_speed_rpm: 3000}
`},
	check: func(p *pass) {
		driver := p.get(p.root, "system.driver_version")
		branch, ok := driverBranch(driver.Text())
		if !ok {
			return
		}
		reported := map[string]bool{}
		for _, f := range features {
			added := drivers.FunctionAdded(f.function)
			if added <= branch {
				continue
			}
			for _, d := range p.devices(f.top()) {
				n := d.uses(f)
				if n == nil || reported[f.function] {
					continue
				}
				if reported[f.function] = true; f.path == "addressing_mode" {
					p.reportAt(n, n.KeySpan(), finding.Hint,
						"before driver %d the addressing mode reads as N/A, since NVML has no %s yet",
						added, f.function)
					continue
				}
				p.reportKey(n, "%s is read through %s, which came with driver %d, so NVML %s cannot report it; "+
					"raise driver_version, or remove it",
					f.path, f.function, added, driver.Text()).Note(driver.Mark(), "the driver")
			}
		}
	},
}
