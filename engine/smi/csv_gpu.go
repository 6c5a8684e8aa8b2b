package smi

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// gpuColumns are the fields of --query-gpu: all that 550 lists, and those of later captures.
func gpuColumns() []column {
	return slices.Concat(
		identityColumns(), reasonColumns(), activityColumns(), eccColumns(), closingColumns(), columnsOf580(), smoothingColumns(), laterColumns())
}

func identityColumns() []column {
	return []column{
		col("timestamp", now(timestampFormat)),
		col("driver_version", driverVersion),
		col("vgpu_driver_capability.heterogenous_multivGPU", vgpuCapability),
		col("count", deviceCount),
		col("name gpu_name", productName),
		col("serial gpu_serial", serial),
		col("uuid gpu_uuid", deviceUUID),
		col("pci.bus_id gpu_bus_id", pciBusID),
		col("pci.domain", pciDomain),
		col("pci.bus", pciBus),
		col("pci.device", pciDevice),
		col("pci.baseClass", pciBaseClass),
		col("pci.subClass", pciSubClass),
		col("pci.device_id", pciCall.part("device_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%04X", p.PciDeviceId) })),
		col("pci.sub_device_id", pciCall.part("subsystem_id", func(p nvml.PciInfoExt) string { return fmt.Sprintf("0x%04X", p.PciSubSystemId) })),
		col("vgpu_device_capability.fractional_multiVgpu", vgpuCapability),
		col("vgpu_device_capability.heterogeneous_timeSlice_profile", vgpuCapability),
		col("vgpu_device_capability.heterogeneous_timeSlice_sizes", vgpuCapability),
		col("pcie.link.gen.current", linkGen),
		col("pcie.link.gen.gpucurrent", linkGen),
		col("pcie.link.gen.max", linkGenMax),
		col("pcie.link.gen.gpumax", linkGenDevice),
		col("pcie.link.gen.hostmax", linkGenHost),
		col("pcie.link.width.current", linkWidth),
		col("pcie.link.width.max", linkWidthMax),
		col("index", deviceIndex),
		col("display_mode", displayMode),
		col("display_active", displayActive),
		col("persistence_mode", persistenceMode),
		col("addressing_mode", addressingMode),
		col("accounting.mode", accountingMode),
		col("accounting.buffer_size", accountingBuffer),
		col("driver_model.current", driverModelCurrent),
		col("driver_model.pending", driverModelPending),
		col("vbios_version", vbiosVersion),
		col("inforom.img inforom.image", inforomImage),
		col("inforom.oem", inforomOEM),
		col("inforom.ecc", inforomECC),
		col("inforom.pwr inforom.power", inforomPower),
		col("reset_status.reset_required", resetRequired),
		col("reset_status.drain_and_reset_recommended", drainAndReset),
		col("gom.current gpu_operation_mode.current", operationCurrent),
		col("gom.pending gpu_operation_mode.pending", operationPending),
		col("fan.speed", fanSpeed),
		col("pstate", performanceState),
	}
}

func reasonColumns() []column {
	named := func(name string, value reading) column {
		return col("clocks_event_reasons."+name+" clocks_throttle_reasons."+name, value)
	}
	return []column{
		named("supported", supportedReasons),
		named("active", activeReasons),
		named("gpu_idle", reasonIdle),
		named("applications_clocks_setting", reasonApplications),
		named("sw_power_cap", reasonPowerCap),
		named("hw_slowdown", reasonSlowdown),
		named("hw_thermal_slowdown", reasonHWThermal),
		named("hw_power_brake_slowdown", reasonPowerBrake),
		named("sw_thermal_slowdown", reasonSWThermal),
		named("sync_boost", reasonSyncBoost),
	}
}

func activityColumns() []column {
	return []column{
		col("memory.total", memoryTotal),
		col("memory.reserved", memoryReserved),
		col("memory.used", memoryUsed),
		col("memory.free", memoryFree),
		col("compute_mode", computeMode),
		col("compute_cap", computeCapability),
		col("utilization.gpu", gpuUtilization),
		col("utilization.memory", memoryUtilization),
		col("utilization.encoder", encoderUtilization),
		col("utilization.decoder", decoderUtilization),
		col("utilization.jpeg", jpegUtilization),
		col("utilization.ofa", ofaUtilization),
		col("encoder.stats.sessionCount", encoderStats.count),
		col("encoder.stats.averageFps", encoderStats.fps),
		col("encoder.stats.averageLatency", encoderStats.latency),
		col("ecc.mode.current", eccCurrent),
		col("ecc.mode.pending", eccPending),
	}
}

func eccColumns() (columns []column) {
	places := []struct {
		name  string
		place nvml.MemoryLocation
	}{
		{"device_memory", nvml.MEMORY_LOCATION_DEVICE_MEMORY}, {"dram", nvml.MEMORY_LOCATION_DRAM},
		{"register_file", nvml.MEMORY_LOCATION_REGISTER_FILE}, {"l1_cache", nvml.MEMORY_LOCATION_L1_CACHE},
		{"l2_cache", nvml.MEMORY_LOCATION_L2_CACHE}, {"texture_memory", nvml.MEMORY_LOCATION_TEXTURE_MEMORY},
		{"cbu", nvml.MEMORY_LOCATION_CBU}, {"sram", nvml.MEMORY_LOCATION_SRAM},
	}
	for _, kind := range []nvml.MemoryErrorType{corrected, uncorrected} {
		for _, period := range []nvml.EccCounterType{volatile, aggregate} {
			prefix := "ecc.errors." + either(kind == corrected, "corrected.", "uncorrected.") +
				either(period == volatile, "volatile.", "aggregate.")
			for _, p := range places {
				columns = append(columns, col(prefix+p.name, eccCounter(kind, period, p.place).reading(decimal)))
			}
			columns = append(columns, col(prefix+"total", eccTotal(kind, period)))
		}
	}
	return columns
}

func closingColumns() []column {
	return []column{
		col("retired_pages.single_bit_ecc.count retired_pages.sbe", retiredSingle),
		col("retired_pages.double_bit.count retired_pages.dbe", retiredDouble),
		col("retired_pages.pending", retiredPending),
		col("temperature.gpu", gpuTemperature),
		col("temperature.gpu.tlimit", temperatureMargin),
		col("temperature.memory", memoryTemperature.then(unbracketed)),
		col("power.management", powerManagement),
		col("power.draw", powerDraw),
		col("power.draw.average", gpuPower.average),
		col("power.draw.instant", gpuPower.instant),
		col("power.limit", powerLimit),
		col("enforced.power.limit", enforcedLimit),
		col("power.default_limit", defaultLimit),
		col("power.min_limit", minLimit),
		col("power.max_limit", maxLimit),
		col("clocks.current.graphics clocks.gr", currentClocks.graphics),
		col("clocks.current.sm clocks.sm", currentClocks.sm),
		col("clocks.current.memory clocks.mem", currentClocks.memory),
		col("clocks.current.video clocks.video", currentClocks.video),
		col("clocks.applications.graphics clocks.applications.gr", applicationsClocks.graphics),
		col("clocks.applications.memory clocks.applications.mem", applicationsClocks.memory),
		col("clocks.default_applications.graphics clocks.default_applications.gr", defaultClocks.graphics),
		col("clocks.default_applications.memory clocks.default_applications.mem", defaultClocks.memory),
		col("clocks.max.graphics clocks.max.gr", maxClocks.graphics),
		col("clocks.max.sm", maxClocks.sm),
		col("clocks.max.memory clocks.max.mem", maxClocks.memory),
		col("mig.mode.current", migCurrent),
		col("mig.mode.pending", migPending),
		col("gsp.mode.current", gspCurrent),
		col("gsp.mode.default", gspDefault),
		col("c2c.mode", c2cMode),
		col("protected_memory.total", protectedTotal),
		col("protected_memory.used", protectedUsed),
		col("protected_memory.free", protectedUnused),
		col("fabric.state", fabricField("state  ", fabricState)),
		col("fabric.status", fabricField("status ", fabricStatus)),
	}
}

// unbracketed shows any failure as a plain "N/A".
func unbracketed(_ *target, v value) value {
	return either(v.ok(), v, value{text: "N/A", about: v.about})
}

// bracketsMissingFabric is false for a release that gives a GPU without a fabric a plain "N/A" too.
var bracketsMissingFabric = initially(true).since(r590, false)

// fabricField is a fabric reading in CSV. Once the call has answered, N/A has
// no brackets, and label is for quirks.labelsFabricCSV.
func fabricField(label string, r reading) reading {
	return r.then(func(t *target, v value) value {
		if _, ret := fabricCall.get(t); ret != nvml.SUCCESS && (!v.absent() || bracketsMissingFabric[t.release]) {
			return v
		}
		return value{text: either(t.quirks.labelsFabricCSV, label, "") + v.String(), about: v.about}
	})
}

func columnsOf580() []column {
	const sram = "ecc.errors.uncorrected.aggregate.sram."
	columns := []column{
		col("vgpu_device_capability.homogeneous_placements", vgpuCapability),
		col("vgpu_device_capability.mig_timeSlicing", vgpuCapability),
		col("vgpu_device_capability.mig_timeSlicing_mode", vgpuCapability),
		col("display_attached", displayAttached),
		col("gpu_recovery_action", recoveryAction),
		col("clocks_event_reasons_counters.sw_power_cap", timePowerCap),
		col("clocks_event_reasons_counters.sync_boost", timeSyncBoost),
		col("clocks_event_reasons_counters.sw_thermal_slowdown", timeSWThermal),
		col("clocks_event_reasons_counters.hw_thermal_slowdown", timeHWThermal),
		col("clocks_event_reasons_counters.hw_power_brake_slowdown", timePowerBrake),
		col("dramEncryption.mode.current", encryptionCurrent),
		col("dramEncryption.mode.pending", encryptionPending),
		col("ecc.errors.uncorrected.volatile.sram.parity", sramParity[volatile]),
		col("ecc.errors.uncorrected.volatile.sram.secded", sramSECDED[volatile]),
		col(sram+"parity", sramParity[aggregate]),
		col(sram+"secded", sramSECDED[aggregate]),
		col(sram+"thresholdExceeded", sramExceeded),
		col(sram+"l2", sramL2),
		col(sram+"sm", sramSM),
		col(sram+"mcu", sramMCU),
		col(sram+"pcie", sramPCIe),
		col(sram+"other", sramOther),
		col("remapped_rows.correctable", remappedCorrected),
		col("remapped_rows.uncorrectable", remappedUncorrected),
		col("remapped_rows.pending", remappingPending),
		col("remapped_rows.failure", remappingFailed),
		col("remapped_rows.histogram.max", banksMax),
		col("remapped_rows.histogram.high", banksHigh),
		col("remapped_rows.histogram.partial", banksPartial),
		col("remapped_rows.histogram.low", banksLow),
		col("remapped_rows.histogram.none", banksNone),
		col("module.power.draw.average", modulePower.average),
		col("module.power.draw.instant", modulePower.instant),
		col("module.power.limit", modulePower.requested),
		col("module.enforced.power.limit", modulePower.current),
		col("module.power.default_limit", modulePower.standard),
		col("module.power.min_limit", modulePower.least),
		col("module.power.max_limit", modulePower.most),
		col("fabric.cliqueId", fabricField("", fabricClique)),
		col("fabric.clusterUuid", fabricField("", fabricCluster)),
		col("fabric.health.summary", fabricField("", healthSummary)),
		col("fabric.health.bandwidth", fabricField("", healthBandwidth)),
		col("fabric.health.route_recovery_in_progress", fabricField("", healthRecovery)),
		col("fabric.health.route_unhealthy", fabricField("", healthRoute)),
		col("fabric.health.access_timeout_recovery", fabricField("", healthTimeout)),
		col("fabric.health.incorrect_configuration", fabricField("", healthConfig)),
		col("platform.chassis_serial_number", chassisSerial),
		col("platform.slot_number", slotNumber),
		col("platform.tray_index", trayIndex),
		col("platform.host_id", hostID),
		col("platform.peer_type", peerType),
		col("platform.module_id", moduleID),
		col("platform.gpu_fabric_guid", fabricGUID),
		col("hostname", hostname),
		col("inforom.checksum_validation", inforomChecksum),
		col("edpp_multiplier", edppMultiplier),
	}
	for i, c := range columns {
		columns[i] = c.since(r580)
	}
	return columns
}

func laterColumns() []column {
	return []column{
		col("kmd_version", driverVersion).since(r595),
		col("remapped_rows.correctable_inactive", inactiveRows).since(r595),
		col("remapped_rows.uncorrectable_inactive", inactiveRows).since(r595),
		col("fabric.health.partition_assigned", fabricField("", healthPartition)).since(r595),
		col("gpu.base.current", basePower).since(r610),
		col("gpu.base.requested", basePower).since(r610),
		col("gpu.base.default", basePower).since(r610),
		col("gpu.base.min", basePower).since(r610),
		col("gpu.base.max", basePower).since(r610),
		col("bbx.time_run", timeRun).since(r610),
	}
}
