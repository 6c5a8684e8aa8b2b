package smi

import (
	"slices"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// gpuReport is one GPU's part of -q, for every layout and in both forms.
var gpuReport = sync.OnceValue(func() []item {
	return slices.Concat(
		identityReport(), pciReport(), activityReport(), memoryErrorReport(), thermalReport(), powerReport(), clockReport(), closingReport())
})

func identityReport() []item {
	return []item{
		row("Product Name", "product_name", productName),
		row("Product Brand", "product_brand", brand),
		row("Product Architecture", "product_architecture", architecture),
		row("Display Mode", "display_mode", displayMode),
		row("Display Attached", "display_attached", displayAttached).since(r580),
		row("Display Active", "display_active", displayActive),
		row("Persistence Mode", "persistence_mode", persistenceMode),
		row("Addressing Mode", "addressing_mode", addressingMode),
		group("vGPU Device Capability", "vgpu_device_capability",
			row("Fractional Multi-vGPU", "fractional_multiVgpu", vgpuCapability),
			row("Heterogeneous Time-Slice Profiles", "heterogeneous_timeSlice_profile", vgpuCapability),
			row("Heterogeneous Time-Slice Sizes", "heterogeneous_timeSlice_sizes", vgpuCapability),
		).when((*target).isVGPUHost),
		currentAndPending("MIG Mode", "mig_mode", "mig", migCurrent, migPending),
		varying(migDeviceItems),
		row("Accounting Mode", "accounting_mode", accountingMode).under("ACCOUNTING"),
		row("Accounting Mode Buffer Size", "accounting_mode_buffer_size", accountingBuffer).under("ACCOUNTING"),
		currentAndPending("Driver Model", "driver_model", "dm", driverModelCurrent, driverModelPending),
		row("Serial Number", "serial", serial.then(func(_ *target, v value) value {
			return v.with(either(v.text == "", "Not Set", v.text), "")
		})),
		row("GPU UUID", "uuid", deviceUUID),
		row("GPU PDI", "pdi", pdi).since(r580),
		row("Minor Number", "minor_number", minorNumber),
		row("VBIOS Version", "vbios_version", vbiosVersion),
		row("MultiGPU Board", "multigpu_board", multiGPUBoard),
		row("Board ID", "board_id", boardID),
		row("Board Part Number", "board_part_number", boardPart),
		row("GPU Part Number", "gpu_part_number", unavailable("GPU part number")),
		row("FRU Part Number", "gpu_fru_part_number", unavailable("FRU part number")),
		row("Module ID", "gpu_module_id", moduleID).until(r550),
		group("Platform Info", "platformInfo",
			row("Chassis Serial Number", "chassis_serial_number", chassisSerial.needs(hasLocation)),
			row("Slot Number", "slot_number", slotNumber.needs(hasLocation)),
			row("Tray Index", "tray_index", trayIndex.needs(hasLocation)),
			row("Host ID", "host_id", hostID.needs(hasLocation)),
			row("Peer Type", "peer_type", peerType.needs(hasLocation)),
			row("Module Id", "module_id", moduleID),
			row("GPU Fabric GUID", "gpu_fabric_guid", fabricGUID.needs(hasLocation)),
		).since(r580),
		group("Inforom Version", "inforom_version",
			row("Image Version", "img_version", inforomImage),
			row("OEM Object", "oem_object", inforomOEM),
			row("ECC Object", "ecc_object", inforomECC),
			row("Power Management Object", "pwr_object", inforomPower)),
		group("Inforom BBX Object Flush", "inforom_bbx_flush",
			row("Latest Timestamp", "latest_timestamp", flushTime),
			row("Latest Duration", "latest_duration", flushDuration)),
		group("Inforom Time Data", "", row("Time Run", "", timeRun)).since(r610),
		currentAndPending("GPU Operation Mode", "gpu_operation_mode", "gom", operationCurrent, operationPending),
		row("GPU C2C Mode", "c2c_mode", c2cMode),
		group("GPU Virtualization Mode", "gpu_virtualization_mode",
			row("Virtualization Mode", "virtualization_mode", virtualizationMode),
			row("Host VGPU Mode", "host_vgpu_mode", hostVGPUMode),
			row("vGPU Heterogeneous Mode", "vgpu_heterogeneous_mode", unavailable("vGPU heterogeneous mode"))),
		licensedProduct,
		group("GPU Reset Status", "gpu_reset_status",
			row("Reset Required", "reset_required", resetRequired),
			row("Drain and Reset Recommended", "drain_and_reset_recommended", drainAndReset),
		).until(r550).under("RESET_STATUS"),
		row("GPU Recovery Action", "gpu_recovery_action", recoveryAction).since(r580).under("RESET_STATUS"),
		row("GSP Firmware Version", "gsp_firmware_version", gspVersion).under("GSP_FIRMWARE_VERSION"),
		group("IBMNPU", "ibmnpu", row("Relaxed Ordering Mode", "relaxed_ordering_mode", unavailable("relaxed ordering"))),
	}
}

var atomicsInbound = row("Atomic Caps Inbound", "atomic_caps_inbound", unavailable("atomic capabilities"))

func pciReport() []item {
	return []item{group("PCI", "pci",
		row("Bus", "pci_bus", pciBus).bareHex(),
		row("Device", "pci_device", pciDevice).bareHex(),
		row("Domain", "pci_domain", pciDomain).bareHex(),
		row("Base Classcode", "pci_base_class", pciBaseClass).bareHex(),
		row("Sub Classcode", "pci_sub_class", pciSubClass).bareHex(),
		row("Device Id", "pci_device_id", pciDeviceID).bareHex(),
		row("Bus Id", "pci_bus_id", pciBusID),
		row("Sub System Id", "pci_sub_system_id", pciSubsystem).bareHex(),
		group("GPU Link Info", "pci_gpu_link_info",
			group("PCIe Generation", "pcie_gen",
				row("Max", "max_link_gen", linkGenMax.signed()),
				row("Current", "current_link_gen", linkGen.signed()),
				row("Device Current", "device_current_link_gen", linkGen.signed()),
				row("Device Max", "max_device_link_gen", linkGenDevice.signed()),
				row("Host Max", "max_host_link_gen", linkGenHost.signed())),
			group("Link Width", "link_widths",
				row("Max", "max_link_width", linkWidthMax.signed()),
				row("Current", "current_link_width", linkWidth.signed()))),
		group("Bridge Chip", "pci_bridge_chip",
			row("Type", "bridge_chip_type", bridgeType),
			row("Firmware", "bridge_chip_fw", bridgeFirmware).bareHex()),
		row("Replays Since Reset", "replay_counter", replays.signed()),
		row("Replay Number Rollovers", "replay_rollover_counter", replayRollovers),
		row("Tx Throughput", "tx_util", txThroughput.signed()),
		row("Rx Throughput", "rx_util", rxThroughput.signed()),
		atomicsInbound.until(r550),
		row("Atomic Caps Outbound", "atomic_caps_outbound", unavailable("atomic capabilities")),
		atomicsInbound.since(r580),
	)}
}

func activityReport() []item {
	return []item{
		row("Fan Speed", "fan_speed", fanSpeed),
		row("Performance State", "performance_state", performanceState).under("PERFORMANCE"),
		group("Clocks Event Reasons", "clocks_event_reasons",
			row("Idle", "clocks_event_reason_gpu_idle", reasonIdle),
			row("Applications Clocks Setting", "clocks_event_reason_applications_clocks_setting", reasonApplications),
			row("SW Power Cap", "clocks_event_reason_sw_power_cap", reasonPowerCap),
			row("HW Slowdown", "clocks_event_reason_hw_slowdown", reasonSlowdown),
			row("HW Thermal Slowdown", "clocks_event_reason_hw_thermal_slowdown", reasonHWThermal).deeper(),
			row("HW Power Brake Slowdown", "clocks_event_reason_hw_power_brake_slowdown", reasonPowerBrake).deeper(),
			row("Sync Boost", "clocks_event_reason_sync_boost", reasonSyncBoost),
			row("SW Thermal Slowdown", "clocks_event_reason_sw_thermal_slowdown", reasonSWThermal),
			row("Display Clock Setting", "clocks_event_reason_display_clocks_setting", reasonDisplay),
		).guardedBy(activeReasons).under("PERFORMANCE"),
		group("Clocks Event Reasons Counters", "clocks_event_reasons_counters",
			row("SW Power Capping", "clocks_event_reasons_counters_sw_power_cap", timePowerCap),
			row("Sync Boost", "clocks_event_reasons_counters_sync_boost", timeSyncBoost),
			row("SW Thermal Slowdown", "clocks_event_reasons_counters_sw_therm_slowdown", timeSWThermal),
			row("HW Thermal Slowdown", "clocks_event_reasons_counters_hw_therm_slowdown", timeHWThermal),
			row("HW Power Braking", "clocks_event_reasons_counters_hw_power_brake", timePowerBrake),
		).since(r580).under("PERFORMANCE"),
		row("Sparse Operation Mode", "sparse_operation_mode", unavailable("sparse operation mode")).under("PERFORMANCE"),
		frameBuffer("FB Memory Usage").under("MEMORY"),
		memoryUsage("BAR1 Memory Usage", "bar1_memory_usage", bar1Total, bar1Used, bar1Unused).under("MEMORY"),
		memoryUsage("Conf Compute Protected Memory Usage", "cc_protected_memory_usage",
			protectedTotal, protectedUsed, protectedFree).under("MEMORY"),
		row("Compute Mode", "compute_mode", computeMode).under("COMPUTE"),
		group("Utilization", "utilization",
			row("Gpu", "gpu_util", gpuUtilization).until(r550),
			row("GPU", "gpu_util", gpuUtilization).since(r580),
			row("Memory", "memory_util", memoryUtilization),
			row("Encoder", "encoder_util", encoderUtilization),
			row("Decoder", "decoder_util", decoderUtilization),
			row("JPEG", "jpeg_util", jpegUtilization),
			row("OFA", "ofa_util", ofaUtilization),
		).under("UTILIZATION"),
		samples("GPU Utilization Samples", nvml.GPU_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		samples("Memory Utilization Samples", nvml.MEMORY_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		samples("ENC Utilization Samples", nvml.ENC_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		samples("DEC Utilization Samples", nvml.DEC_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		samples("JPG Utilization Samples", nvml.JPG_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		samples("OFA Utilization Samples", nvml.OFA_UTILIZATION_SAMPLES, unitPercent).onlyUnder("UTILIZATION"),
		sessions("Encoder Stats", "encoder_stats", encoderStats).under("ENCODER_STATS"),
		sessions("FBC Stats", "fbc_stats", fbcStats).under("FBC_STATS"),
	}
}

func frameBuffer(label string) item {
	return group(label, "fb_memory_usage", row("Total", "total", memoryTotal), row("Reserved", "reserved", memoryReserved),
		row("Used", "used", memoryUsed), row("Free", "free", memoryFree))
}

func memoryUsage(label, tag string, total, used, free reading) item {
	return group(label, tag, row("Total", "total", total), row("Used", "used", used), row("Free", "free", free))
}

func sessions(label, tag string, stats sessionStats) item {
	return group(label, tag, row("Active Sessions", "session_count", stats.count),
		row("Average FPS", "average_fps", stats.fps), row("Average Latency", "average_latency", stats.latency))
}

func thermalReport() []item {
	return []item{
		group("Temperature", "temperature",
			row("GPU Current Temp", "gpu_temp", gpuTemperature),
			row("GPU T.Limit Temp", "gpu_temp_tlimit", temperatureMargin).until(r595),
			row("GPU Current T.Limit Temp", "gpu_temp_tlimit", temperatureMargin).since(r610),
			thermalLimit("GPU Shutdown", "max", nvml.TEMPERATURE_THRESHOLD_SHUTDOWN, nvml.FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT),
			thermalLimit("GPU Slowdown", "slow", nvml.TEMPERATURE_THRESHOLD_SLOWDOWN, nvml.FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT),
			thermalLimit("GPU Max Operating", "max_gpu", nvml.TEMPERATURE_THRESHOLD_GPU_MAX, nvml.FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT),
			row("GPU Target Temperature", "gpu_target_temperature", targetTemperature).until(r595),
			row("GPU Target Temperature Specification", "gpu_target_temperature", targetTemperature).since(r610),
			row("Memory Current Temp", "memory_temp", memoryTemperature.orNA()),
			thermalLimit("Memory Max Operating", "max_mem", nvml.TEMPERATURE_THRESHOLD_MEM_MAX, nvml.FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT),
		).under("TEMPERATURE"),
		group("Supported GPU_TARGET_TEMP", "supported_gpu_target_temp",
			row("Min", "gpu_target_temp_min", threshold(nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_MIN)),
			row("Max", "gpu_target_temp_max", threshold(nvml.TEMPERATURE_THRESHOLD_ACOUSTIC_MAX)),
		).onlyUnder("SUPPORTED_GPU_TARGET_TEMP"),
	}
}

// thermalLimit is a margin on a board that reports margins, and a temperature otherwise.
func thermalLimit(label, tag string, which nvml.TemperatureThresholds, marginField uint32) item {
	absolute := []item{row(label+" Temp", "gpu_temp_"+tag+"_threshold", threshold(which))}
	relative := []item{row(label+" T.Limit Temp", "gpu_temp_"+tag+"_tlimit_threshold", margin(marginField))}
	return varying(func(t *target) []item {
		if temperatureMargin.take(t).ret == nvml.ERROR_NOT_SUPPORTED {
			return absolute
		}
		return relative
	})
}

var (
	powerSmoothing = unavailable("power smoothing")
	basePower      = unavailable("base power").in(unitWatts)
	edppMultiplier = unavailable("EDPp multiplier").in(unitPercent)
)

func powerReport() []item {
	return []item{
		group("GPU Power Readings", "gpu_power_readings", gpuPower.rows()...).until(r595).under("POWER"),
		group("", "gpu_power_readings", gpuPower.rows()...).since(r610),
		group("GPU Power Readings", "", slices.Concat(gpuPower.drawRows(), []item{
			group("GPU Ceiling Power Limit", "", gpuPower.limitRows()...),
			group("GPU Base Power", "",
				row("Current Base Power", "", basePower),
				row("Requested Base Power", "", basePower),
				row("Default Base Power", "", basePower)),
		}, gpuPower.rangeRows())...).since(r610).under("POWER"),
		samples("Power Samples", nvml.TOTAL_POWER_SAMPLES, unitWatts).onlyUnder("POWER"),
		group("GPU Memory Power Readings ", "gpu_memory_power_readings", memoryPower.drawRows()...).under("POWER"),
		group("Module Power Readings", "module_power_readings", modulePower.rows()...).under("POWER"),
		row("Power Smoothing", "power_smoothing", powerSmoothing).since(r580).under("POWER"),
		group("Workload Power Profiles", "power_profiles",
			row("Requested Profiles", "power_profile_requested_profiles", requestedProfiles),
			row("Enforced Profiles", "power_profile_enforced_profiles", enforcedProfiles),
		).since(r580).under("POWER"),
		row("EDPp Multiplier", "", edppMultiplier).since(r580).under("POWER"),
		row("", "edpp_multiplier", edppMultiplier).since(r590),
	}
}

func (p power) drawRows() []item {
	return []item{row("Average Power Draw", "average_power_draw", p.average), row("Instantaneous Power Draw", "instant_power_draw", p.instant)}
}

func (p power) limitRows() []item {
	return []item{
		row("Current Power Limit", "current_power_limit", p.current),
		row("Requested Power Limit", "requested_power_limit", p.requested),
		row("Default Power Limit", "default_power_limit", p.standard),
	}
}

func (p power) rangeRows() []item {
	return []item{row("Min Power Limit", "min_power_limit", p.least), row("Max Power Limit", "max_power_limit", p.most)}
}

func (p power) rows() []item {
	return slices.Concat([]item{row("", "power_state", powerState)}, p.drawRows(), p.limitRows(), p.rangeRows())
}

func clockReport() []item {
	return []item{
		group("Clocks", "clocks", currentClocks.rows()...).under("CLOCK"),
		group("Applications Clocks", "applications_clocks", applicationsClocks.pair()...).under("CLOCK"),
		group("Default Applications Clocks", "default_applications_clocks", defaultClocks.pair()...).under("CLOCK"),
		group("Deferred Clocks", "deferred_clocks", row("Memory", "mem_clock", unavailable("deferred clocks"))).under("CLOCK"),
		group("Max Clocks", "max_clocks", maxClocks.rows()...).under("CLOCK"),
		group("Max Customer Boost Clocks", "max_customer_boost_clocks", row("Graphics", "graphics_clock", boostClock)).under("CLOCK"),
		samples("SM Clock Samples", nvml.PROCESSOR_CLK_SAMPLES, unitMHz).onlyUnder("CLOCK"),
		samples("Memory Clock Samples", nvml.MEMORY_CLK_SAMPLES, unitMHz).onlyUnder("CLOCK"),
		group("Clock Policy", "clock_policy",
			row("Auto Boost", "auto_boost", autoBoost),
			row("Auto Boost Default", "auto_boost_default", autoBoostDefault),
		).under("CLOCK"),
		group("Voltage", "voltage", row("Graphics", "graphics_volt", unavailable("voltage"))).until(r550).under("VOLTAGE"),
	}
}

func (c clocks) rows() []item {
	return []item{
		row("Graphics", "graphics_clock", c.graphics), row("SM", "sm_clock", c.sm),
		row("Memory", "mem_clock", c.memory), row("Video", "video_clock", c.video),
	}
}

func (c clocks) pair() []item {
	return []item{row("Graphics", "graphics_clock", c.graphics), row("Memory", "mem_clock", c.memory)}
}

func closingReport() []item {
	return []item{
		group("Fabric", "fabric",
			row("State", "state", fabricState),
			row("Status", "status", fabricStatus),
			row("CliqueId", "cliqueId", fabricClique),
			row("ClusterUUID", "clusterUuid", fabricCluster),
			group("Health", "health",
				row("Summary", "summary", healthSummary).since(r580),
				row("Bandwidth", "bandwidth", healthBandwidth),
				row("Route Recovery in progress", "route_recovery_in_progress", healthRecovery).since(r580),
				row("Route Unhealthy", "route_unhealthy", healthRoute).since(r580),
				row("Access Timeout Recovery", "access_timeout_recovery", healthTimeout).since(r580),
				row("Incorrect Configuration", "incorrect_configuration", healthConfig).since(r580),
				row("Partition Assigned", "", healthPartition).since(r595),
				row("", "partition_assigned", healthPartition).since(r580Update).except(r590))),
		varying(supportedClockItems).onlyUnder("SUPPORTED_CLOCKS"),
		varying(processItems).under("PIDS"),
		varying(accountedItems).onlyUnder("ACCOUNTING"),
		group("Capabilities", "capabilities", row("EGM", "egm", egm)).since(r580),
	}
}
