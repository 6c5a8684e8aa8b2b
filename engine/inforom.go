package engine

import (
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	getInforomImageVersion = calls.add("GetInforomImageVersion", unaffected, "inforom.image_version")
	getInforomVersion      = calls.add("GetInforomVersion", unaffected, "inforom.{oem|ecc|pwr}_object")
	getInforomChecksum     = calls.add("GetInforomConfigurationChecksum", unaffected, "inforom")
	validateInforom        = calls.add("ValidateInforom", unaffected, "inforom")
	getLastBBXFlushTime    = calls.add("GetLastBBXFlushTime", unaffected)
	getBBXTimeData         = calls.add("GetBBXTimeData_v1", unaffected)
)

// GetInforomImageVersion returns the version of the whole InfoROM.
func (d *Device) GetInforomImageVersion() (string, nvml.Return) {
	s, ret := d.enter(getInforomImageVersion)
	return given(block(s.InfoROM).ImageVersion, ret)
}

// GetInforomVersion returns the version of one of the InfoROM's objects.
func (d *Device) GetInforomVersion(object nvml.InforomObject) (string, nvml.Return) {
	s, ret := d.enter(getInforomVersion)
	if ret = valid(within(object, nvml.INFOROM_COUNT), ret); ret != nvml.SUCCESS {
		return "", ret
	}
	rom := block(s.InfoROM)
	return given([nvml.INFOROM_COUNT]string{rom.OEMObject, rom.ECCObject, rom.PWRObject}[object], ret)
}

// GetInforomConfigurationChecksum returns a checksum of the InfoROM's versions.
func (d *Device) GetInforomConfigurationChecksum() (uint32, nvml.Return) {
	s, ret := d.enter(getInforomChecksum)
	rom := block(s.InfoROM)
	return answer(uint32(digest(rom.ImageVersion, rom.OEMObject, rom.ECCObject, rom.PWRObject)), supported(s.InfoROM != nil, ret))
}

// ValidateInforom succeeds if the GPU has an InfoROM.
func (d *Device) ValidateInforom() nvml.Return {
	s, ret := d.enter(validateInforom)
	return supported(s.InfoROM != nil, ret)
}

// GetLastBBXFlushTime answers ERROR_NOT_READY, as a GPU does until its black box
// is first flushed.
func (d *Device) GetLastBBXFlushTime() (timestamp uint64, durationMicros uint, ret nvml.Return) {
	if _, ret = d.enter(getLastBBXFlushTime); ret != nvml.SUCCESS {
		return 0, 0, ret
	}
	return 0, 0, nvml.ERROR_NOT_READY
}

// GetBBXTimeData_v1 returns the seconds since the epoch.
func (d *Device) GetBBXTimeData_v1() (nvml.BBXTimeData_v1, nvml.Return) {
	if _, ret := d.enter(getBBXTimeData); ret != nvml.SUCCESS {
		return nvml.BBXTimeData_v1{}, ret
	}
	return nvml.BBXTimeData_v1{TimeRun: uint32(min(d.node.uptime()/time.Second, 1<<32-1))}, nvml.SUCCESS
}
