package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

var (
	getNumFans         = calls.add("GetNumFans", unaffected, "fan.count")
	getFanSpeed        = calls.add("GetFanSpeed", unaffected).keysBy(fanKey("fan.speed_percent"))
	getFanSpeedV2      = calls.add("GetFanSpeed_v2", guarded).keysBy(fanKey("fan.speed_percent"))
	getTargetFanSpeed  = calls.add("GetTargetFanSpeed", guarded).keysBy(fanKey("fan.target_speed_percent"))
	getFanSpeedRPM     = calls.add("GetFanSpeedRPM", guarded, "fan.max_speed_rpm")
	getMinMaxFanSpeed  = calls.add("GetMinMaxFanSpeed", guarded, "fan.min_speed_percent", "fan.max_speed_percent")
	getFanPolicy       = calls.add("GetFanControlPolicy_v2", guarded, "fan.controls")
	getCoolerInfo      = calls.add("GetCoolerInfo", guarded, "fan.count")
	setFanSpeed        = calls.add("SetFanSpeed_v2", guarded, "fan.controls")
	setDefaultFanSpeed = calls.add("SetDefaultFanSpeed_v2", guarded, "fan.controls")
	setFanPolicy       = calls.add("SetFanControlPolicy", guarded, "fan.controls")
)

// fanKey explains a speed: by the lack of fans, a lost GPU, a manual setting, or else by key.
func fanKey(key string) func(*Node, *state, Reading) []string {
	return func(_ *Node, s *state, r Reading) []string {
		fans := block(s.Fan)
		if fans.Count <= 0 {
			return []string{"fan.count"}
		}
		if s.fault.lost() {
			return []string{"failure.mode"}
		}
		if _, held := heldSpeed(fanControl(&fans, r.Args[0])); held {
			return []string{"fan.controls"}
		}
		return []string{key}
	}
}

// checkFan refuses a board without fans, and a fan that the board lacks.
func checkFan(s *state, fan int, ret nvml.Return) nvml.Return {
	count := block(s.Fan).Count
	return valid(within(fan, count), supported(count > 0, ret))
}

// fanControl returns how a fan is controlled. Its last entry counts.
func fanControl(fans *profile.Fan, fan int) profile.FanControl {
	for _, control := range slices.Backward(fans.Controls) {
		if control.Fan == fan {
			return control
		}
	}
	return profile.FanControl{Fan: fan}
}

func heldSpeed(control profile.FanControl) (percent int, held bool) {
	if control.Policy.NVML() != nvml.FAN_POLICY_MANUAL || control.SpeedPercent == nil {
		return 0, false
	}
	return int(max(bounded(*control.SpeedPercent), 0)), true
}

// fanSpeed returns the speed that a fan is held at, or else the number that the
// board's text starts with.
func fanSpeed(fans *profile.Fan, fan int, text string) (percent int, known bool) {
	if percent, held := heldSpeed(fanControl(fans, fan)); held {
		return percent, true
	}
	text = strings.TrimSpace(text)
	digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	if digits == "" || len(digits) > 9 {
		return 0, false
	}
	percent, _ = strconv.Atoi(digits)
	return percent, true
}

func speedRange(fans profile.Fan) (lowest, highest int) {
	return max(fans.MinSpeedPercent, 0), cmp.Or(max(fans.MaxSpeedPercent, 0), 100)
}

// GetNumFans returns the number of fans. Like every call on fans, it is not
// supported on a board that has none.
func (d *Device) GetNumFans() (int, nvml.Return) {
	s, ret := d.enter(getNumFans)
	return given(max(block(s.Fan).Count, 0), ret)
}

// GetFanSpeed is GetFanSpeed_v2 for the first fan, on a board that has fans.
func (d *Device) GetFanSpeed() (uint32, nvml.Return) {
	s, ret := d.enter(getFanSpeed)
	if ret = checkFan(s, 0, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return d.GetFanSpeed_v2(0)
}

// GetFanSpeed_v2 returns a fan's speed in percent.
func (d *Device) GetFanSpeed_v2(fan int) (uint32, nvml.Return) {
	s, ret := d.enter(getFanSpeedV2)
	if ret = checkFan(s, fan, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	percent, known := fanSpeed(s.Fan, fan, s.Fan.SpeedPercent)
	return uint32(percent), supported(known, ret)
}

// GetTargetFanSpeed returns the speed that a fan is heading for.
func (d *Device) GetTargetFanSpeed(fan int) (int, nvml.Return) {
	s, ret := d.enter(getTargetFanSpeed)
	if ret = checkFan(s, fan, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	percent, known := fanSpeed(s.Fan, fan, s.Fan.TargetSpeedPercent)
	return percent, supported(known, ret)
}

// GetFanSpeedRPM returns a fan's rotation: its speed's share of max_speed_rpm.
func (d *Device) GetFanSpeedRPM(fan int) (nvml.FanSpeedInfo, nvml.Return) {
	s, ret := d.enter(getFanSpeedRPM)
	if ret = checkFan(s, fan, ret); ret != nvml.SUCCESS {
		return nvml.FanSpeedInfo{}, ret
	}
	percent, known := fanSpeed(s.Fan, fan, s.Fan.SpeedPercent)
	rpm := min(bounded(s.Fan.MaxSpeedRPM)*int64(percent)/100, 1<<32-1)
	return answer(nvml.FanSpeedInfo{Fan: uint32(fan), Speed: uint32(rpm)}, supported(known && s.Fan.MaxSpeedRPM > 0, ret))
}

// GetMinMaxFanSpeed returns the bounds on a manual speed.
func (d *Device) GetMinMaxFanSpeed() (lowest, highest int, ret nvml.Return) {
	s, ret := d.enter(getMinMaxFanSpeed)
	if ret = checkFan(s, 0, ret); ret == nvml.SUCCESS {
		lowest, highest = speedRange(*s.Fan)
	}
	return lowest, highest, ret
}

// GetFanControlPolicy_v2 returns whether a fan follows the temperature.
func (d *Device) GetFanControlPolicy_v2(fan int) (nvml.FanControlPolicy, nvml.Return) {
	s, ret := d.enter(getFanPolicy)
	if ret = checkFan(s, fan, ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	return fanControl(s.Fan, fan).Policy.NVML(), ret
}

// GetCoolerInfo describes a fan: a variable cooler of the GPU.
func (d *Device) GetCoolerInfo(index int) (nvml.CoolerInfo, nvml.Return) {
	s, ret := d.enter(getCoolerInfo)
	return answer(nvml.CoolerInfo{
		Index: uint32(index), SignalType: uint32(nvml.THERMAL_COOLER_SIGNAL_VARIABLE), Target: uint32(nvml.THERMAL_COOLER_TARGET_GPU),
	}, checkFan(s, index, ret))
}

// controlFan records one fan's control, keeping the others'. adjust reports
// whether the request is valid.
func (d *Device) controlFan(c *call, fan int, adjust func(profile.Fan, *profile.FanControl) bool) nvml.Return {
	return d.record(c, func(s *state, e edit) nvml.Return {
		if ret := checkFan(s, fan, nvml.SUCCESS); ret != nvml.SUCCESS {
			return ret
		}
		control := fanControl(s.Fan, fan)
		if !adjust(*s.Fan, &control) {
			return nvml.ERROR_INVALID_ARGUMENT
		}
		controls := slices.DeleteFunc(slices.Clone(s.Fan.Controls), func(c profile.FanControl) bool { return c.Fan == fan })
		controls = append(controls, control)
		slices.SortStableFunc(controls, func(a, b profile.FanControl) int { return cmp.Compare(a.Fan, b.Fan) })
		return set(e, "fan.controls", controls)
	})
}

// SetFanSpeed_v2 holds a fan at a speed within GetMinMaxFanSpeed's bounds.
func (d *Device) SetFanSpeed_v2(fan, percent int) nvml.Return {
	return d.controlFan(setFanSpeed, fan, func(fans profile.Fan, control *profile.FanControl) bool {
		control.Policy, control.SpeedPercent = profile.FanPolicyFor(nvml.FAN_POLICY_MANUAL), &percent
		lowest, highest := speedRange(fans)
		return percent >= lowest && percent <= highest
	})
}

// SetDefaultFanSpeed_v2 lets a fan follow the temperature again.
func (d *Device) SetDefaultFanSpeed_v2(fan int) nvml.Return {
	return d.setFanPolicy(setDefaultFanSpeed, fan, nvml.FAN_POLICY_TEMPERATURE_CONTINOUS_SW)
}

// SetFanControlPolicy sets what a fan follows. Going manual keeps its speed.
func (d *Device) SetFanControlPolicy(fan int, policy nvml.FanControlPolicy) nvml.Return {
	return d.setFanPolicy(setFanPolicy, fan, policy)
}

func (d *Device) setFanPolicy(c *call, fan int, policy nvml.FanControlPolicy) nvml.Return {
	return d.controlFan(c, fan, func(_ profile.Fan, control *profile.FanControl) bool {
		if _, held := heldSpeed(*control); !held || policy != nvml.FAN_POLICY_MANUAL {
			control.SpeedPercent = nil
		}
		control.Policy = profile.FanPolicyFor(policy)
		return control.Policy != ""
	})
}
