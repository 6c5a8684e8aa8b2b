package engine

import (
	"cmp"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var temperatureKeys = []string{"dynamic_metrics.temperature", "thermal.temperature_gpu_c"}

var (
	getTemperature     = calls.add("GetTemperature", counted, temperatureKeys...)
	getTemperatureV    = calls.add("GetTemperatureV", counted, temperatureKeys...)
	getThermalSettings = calls.add("GetThermalSettings", unaffected, temperatureKeys...)
	getThreshold       = calls.add("GetTemperatureThreshold", unaffected,
		"thermal.{||||target_temperature|target_temperature|target_temperature}_c",
		"thermal.{shutdown_threshold|slowdown_threshold|max_operating|max_operating|max_operating|max_operating|max_operating}_c")
	setThreshold = calls.add("SetTemperatureThreshold", guarded, "thermal.target_temperature_c")
	getMargin    = calls.add("GetMarginTemperature", guarded).from(nvml.DEVICE_ARCH_ADA).keysBy(marginKey)
)

func marginKey(_ *Node, s *state, _ Reading) []string {
	switch t := block(s.Thermal); {
	case t.SlowdownThresholdC == 0 && t.ShutdownThresholdC != 0:
		return []string{"thermal.shutdown_threshold_c"}
	case t.SlowdownThresholdC == 0 && t.MaxOperatingC != 0:
		return []string{"thermal.max_operating_c"}
	}
	return []string{"thermal.slowdown_threshold_c"}
}

func (d *Device) readTemperature(c *call, sensor nvml.TemperatureSensors) (int32, nvml.Return) {
	s, ret := d.enter(c)
	if ret = valid(within(sensor, nvml.TEMPERATURE_COUNT), ret); ret != nvml.SUCCESS {
		return 0, ret
	}
	celsius, ok := d.temperature(s)
	return int32(bounded(celsius)), supported(ok, ret)
}

// GetTemperature returns the die's temperature in °C, or 0 below freezing.
func (d *Device) GetTemperature(sensor nvml.TemperatureSensors) (uint32, nvml.Return) {
	celsius, ret := d.readTemperature(getTemperature, sensor)
	return uint32(max(celsius, 0)), ret
}

// GetTemperatureV is GetTemperature with a sign.
func (d *Device) GetTemperatureV(sensor nvml.TemperatureSensors) (nvml.Temperature, nvml.Return) {
	celsius, ret := d.readTemperature(getTemperatureV, sensor)
	return answer(nvml.Temperature{SensorType: uint32(sensor), Temperature: celsius}, ret)
}

// GetTemperatureThreshold returns a threshold in °C. The memory's maximum is the
// GPU's. The acoustic thresholds are all the target temperature, or without one
// that maximum too.
func (d *Device) GetTemperatureThreshold(threshold nvml.TemperatureThresholds) (uint32, nvml.Return) {
	s, ret := d.enter(getThreshold)
	t, celsius := block(s.Thermal), 0
	switch threshold {
	case nvml.TEMPERATURE_THRESHOLD_SHUTDOWN:
		celsius = t.ShutdownThresholdC
	case nvml.TEMPERATURE_THRESHOLD_SLOWDOWN:
		celsius = t.SlowdownThresholdC
	case nvml.TEMPERATURE_THRESHOLD_MEM_MAX, nvml.TEMPERATURE_THRESHOLD_GPU_MAX:
		celsius = t.MaxOperatingC
	case nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_MIN, nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_CURR, nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_MAX:
		celsius = cmp.Or(t.TargetTemperatureC, t.MaxOperatingC)
	}
	return given(uint32(max(bounded(celsius), 0)), valid(within(threshold, nvml.TEMPERATURE_THRESHOLD_COUNT), ret))
}

// SetTemperatureThreshold is not supported: the target has no range to move in.
func (d *Device) SetTemperatureThreshold(nvml.TemperatureThresholds, int) nvml.Return {
	return d.decline(setThreshold)
}

// thermalLimit returns the temperature that T.Limit margins are measured to, or 0.
func (s *state) thermalLimit() int {
	t := block(s.Thermal)
	return cmp.Or(t.SlowdownThresholdC, t.ShutdownThresholdC, t.MaxOperatingC)
}

// GetMarginTemperature returns how far the GPU is below its thermal limit. Past
// the limit the margin is negative. The call counts toward a failure's triggers
// only if the GPU has a margin, since only then does it read the temperature.
func (d *Device) GetMarginTemperature() (nvml.MarginTemperature, nvml.Return) {
	s, ret := d.enter(getMargin)
	if ret = supported(s.thermalLimit() != 0, ret); ret != nvml.SUCCESS {
		return nvml.MarginTemperature{}, ret
	}
	celsius, ret := d.readTemperature(getTemperature, nvml.TEMPERATURE_GPU)
	return answer(nvml.MarginTemperature{MarginTemperature: int32(bounded(s.thermalLimit())) - celsius}, ret)
}

// GetThermalSettings describes the one sensor, which has index 0 and is also
// all of THERMAL_TARGET_ALL.
func (d *Device) GetThermalSettings(sensor uint32) (nvml.GpuThermalSettings, nvml.Return) {
	s, ret := d.enter(getThermalSettings)
	if ret = valid(sensor == 0 || sensor == uint32(nvml.THERMAL_TARGET_ALL), ret); ret != nvml.SUCCESS {
		return nvml.GpuThermalSettings{}, ret
	}
	celsius, ok := d.temperature(s)
	settings := nvml.GpuThermalSettings{Count: 1}
	settings.Sensor[0] = nvml.GpuThermalSettingsSensor{
		Controller: int32(nvml.THERMAL_CONTROLLER_GPU_INTERNAL), Target: int32(nvml.THERMAL_TARGET_GPU),
		DefaultMaxTemp: int32(bounded(block(s.Thermal).MaxOperatingC)), CurrentTemp: int32(bounded(celsius)),
	}
	return answer(settings, supported(ok, ret))
}
