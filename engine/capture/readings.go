package capture

import (
	"slices"
	"strings"
)

// nature says how a reading behaves.
type nature uint8

const (
	// static: the same from one run of nvidia-smi to the next.
	static nature = iota
	// live: it moves with the load, or counts events.
	live
	// private: it identifies the machine.
	private
)

// reading is one line of nvidia-smi -q for a GPU.
type reading struct {
	// path is the element's in the newest XML, and label the line's in plain -q.
	path, label string
	// key is the key of a device that holds it, or "" if none does.
	key    string
	nature nature
}

// title returns the reading's name for people, such as "FB Memory Usage / Total".
func (r reading) title() string { return strings.ReplaceAll(r.label, "/", " / ") }

// Paths that are used beyond the table.
const (
	busID          = "pci.pci_bus_id"
	gpuTemperature = "temperature.gpu_temp"
	margin         = "temperature.gpu_temp_tlimit"
	shutdownMargin = "temperature.gpu_temp_max_tlimit_threshold"
	workingMargin  = "temperature.gpu_temp_max_gpu_tlimit_threshold"
	reasonPrefix   = "clocks_event_reasons.clocks_event_reason_"
	licenseProduct = "vgpu_software_licensed_product.licensed_product_name"
	licenseStatus  = "vgpu_software_licensed_product.license_status"
	healthPrefix   = "fabric.health."
)

// under puts rows below a common start of their paths, labels and keys.
func under(path, label, key string, rows []reading) []reading {
	for i := range rows {
		rows[i].path, rows[i].label = path+rows[i].path, label+"/"+rows[i].label
		if rows[i].key != "" {
			rows[i].key = key + rows[i].key
		}
	}
	return rows
}

// readings serves import, comparison and adoption alike. A key's type and unit
// in the format say how its reading is converted.
var readings = slices.Concat(boardReadings(), pciReadings(), activityReadings(), errorReadings(), powerReadings(), clockReadings())

func boardReadings() []reading {
	return slices.Concat([]reading{
		{"product_name", "Product Name", "name", static},
		{"product_brand", "Product Brand", "brand", static},
		{"product_architecture", "Product Architecture", "architecture", static},
		{"display_attached", "Display Attached", "display.mode", static},
		{"display_active", "Display Active", "display.active", static},
		{"persistence_mode", "Persistence Mode", "persistence_mode", static},
		{"addressing_mode", "Addressing Mode", "addressing_mode", static},
		{"mig_mode.current_mig", "MIG Mode/Current", "mig.mode_current", static},
		{"mig_mode.pending_mig", "MIG Mode/Pending", "mig.mode_pending", static},
		{migDevices, "MIG Devices", "", static},
		{"accounting_mode", "Accounting Mode", "accounting.mode", static},
		{"accounting_mode_buffer_size", "Accounting Mode Buffer Size", "accounting.buffer_size", static},
		{"driver_model.current_dm", "Driver Model/Current", "driver_model.current", static},
		{"driver_model.pending_dm", "Driver Model/Pending", "driver_model.pending", static},
		{"serial", "Serial Number", "serial", private},
		{"uuid", "GPU UUID", "uuid", private},
		{"pdi", "GPU PDI", "", private},
		{"minor_number", "Minor Number", "minor_number", static},
		{"vbios_version", "VBIOS Version", "vbios_version", static},
		{"board_part_number", "Board Part Number", "board_part_number", static},
		{"gpu_part_number", "GPU Part Number", "", static},
		{"gpu_operation_mode.current_gom", "GPU Operation Mode/Current", "gpu_operation_mode.current", static},
		{"gpu_operation_mode.pending_gom", "GPU Operation Mode/Pending", "gpu_operation_mode.pending", static},
		{"c2c_mode", "GPU C2C Mode", "", static},
		{"gpu_virtualization_mode.virtualization_mode", "GPU Virtualization Mode/Virtualization Mode", "virtualization.mode", static},
		{licenseProduct, "vGPU Software Licensed Product/Product Name", "", static},
		{licenseStatus, "vGPU Software Licensed Product/License Status", "", live},
		{"gsp_firmware_version", "GSP Firmware Version", "gsp_firmware.version", static},
		{"compute_mode", "Compute Mode", "compute_mode", static},
	}, under("platformInfo.", "Platform Info", "platform.", []reading{
		{"chassis_serial_number", "Chassis Serial Number", "chassis_serial_number", private},
		{"slot_number", "Slot Number", "slot_number", static},
		{"tray_index", "Tray Index", "tray_index", static},
		{"host_id", "Host ID", "host_id", static},
		{"peer_type", "Peer Type", "peer_type", static},
		{"module_id", "Module Id", "module_id", static},
		{"gpu_fabric_guid", "GPU Fabric GUID", "", private},
	}), under("inforom_version.", "Inforom Version", "inforom.", []reading{
		{"img_version", "Image Version", "image_version", static},
		{"oem_object", "OEM Object", "oem_object", static},
		{"ecc_object", "ECC Object", "ecc_object", static},
		{"pwr_object", "Power Management Object", "pwr_object", static},
	}), under("fb_memory_usage.", "FB Memory Usage", "memory.", []reading{
		{"total", "Total", "total_bytes", static},
		{"reserved", "Reserved", "reserved_bytes", static},
		{"used", "Used", "used_bytes", live},
		{"free", "Free", "free_bytes", live},
	}), under("bar1_memory_usage.", "BAR1 Memory Usage", "bar1_memory.", []reading{
		{"total", "Total", "total_bytes", static},
		{"used", "Used", "used_bytes", live},
		{"free", "Free", "free_bytes", live},
	}), under("fabric.", "Fabric", "fabric.", []reading{
		{"state", "State", "state", live},
		{"cliqueId", "CliqueId", "clique_id", static},
		{"clusterUuid", "ClusterUUID", "cluster_uuid", private},
		{"health.summary", "Health/Summary", "health_summary", live},
		{"health.bandwidth", "Health/Bandwidth", "health.degraded_bandwidth", live},
		{"health.route_recovery_in_progress", "Health/Route Recovery in progress", "health.route_recovery", live},
		{"health.route_unhealthy", "Health/Route Unhealthy", "health.route_unhealthy", live},
		{"health.access_timeout_recovery", "Health/Access Timeout Recovery", "health.access_timeout_recovery", live},
		{"health.incorrect_configuration", "Health/Incorrect Configuration", "health.incorrect_configuration", live},
	}))
}

func pciReadings() []reading {
	return slices.Concat(under("pci.", "PCI", "", []reading{
		{"pci_device_id", "Device Id", "pci.device_id", static},
		{"pci_bus_id", "Bus Id", "pci.bus_id", static},
		{"pci_sub_system_id", "Sub System Id", "pci.subsystem_id", static},
		{"replay_counter", "Replays Since Reset", "pcie.replay_counter", live},
		{"tx_util", "Tx Throughput", "pcie.tx_throughput_kbps", live},
		{"rx_util", "Rx Throughput", "pcie.rx_throughput_kbps", live},
	}), under("pci.pci_gpu_link_info.", "PCI/GPU Link Info", "pcie.", []reading{
		{"pcie_gen.max_link_gen", "PCIe Generation/Max", "max_link_gen", static},
		{"pcie_gen.current_link_gen", "PCIe Generation/Current", "current_link_gen", live},
		{"pcie_gen.max_device_link_gen", "PCIe Generation/Device Max", "", static},
		{"pcie_gen.max_host_link_gen", "PCIe Generation/Host Max", "", static},
		{"link_widths.max_link_width", "Link Width/Max", "max_link_width", static},
		{"link_widths.current_link_width", "Link Width/Current", "current_link_width", static},
	}))
}

func activityReadings() []reading {
	sessions := func(block, label string) []reading {
		return under(block+".", label, block+".", []reading{
			{"session_count", "Active Sessions", "session_count", live},
			{"average_fps", "Average FPS", "average_fps", live},
			{"average_latency", "Average Latency", "average_latency_us", live},
		})
	}
	return slices.Concat([]reading{
		{"fan_speed", "Fan Speed", "fan.speed_percent", live},
		{"performance_state", "Performance State", "performance_state", live},
	}, under(reasonPrefix, "Clocks Event Reasons", "clocks_throttle_reasons.", []reading{
		{"gpu_idle", "Idle", "gpu_idle", live},
		{"applications_clocks_setting", "Applications Clocks Setting", "applications_clocks_setting", live},
		{"sw_power_cap", "SW Power Cap", "sw_power_cap", live},
		{"hw_slowdown", "HW Slowdown", "hw_slowdown", live},
		{"hw_thermal_slowdown", "HW Thermal Slowdown", "hw_thermal_slowdown", live},
		{"hw_power_brake_slowdown", "HW Power Brake Slowdown", "hw_power_brake_slowdown", live},
		{"sync_boost", "Sync Boost", "sync_boost", live},
		{"sw_thermal_slowdown", "SW Thermal Slowdown", "sw_thermal_slowdown", live},
		{"display_clocks_setting", "Display Clock Setting", "display_clocks_setting", live},
	}), under("clocks_event_reasons_counters.clocks_event_reasons_counters_", "Clocks Event Reasons Counters", "clocks_throttle_reasons.counters.", []reading{
		{"sw_power_cap", "SW Power Capping", "sw_power_cap_us", live},
		{"sync_boost", "Sync Boost", "sync_boost_us", live},
		{"sw_therm_slowdown", "SW Thermal Slowdown", "sw_thermal_slowdown_us", live},
		{"hw_therm_slowdown", "HW Thermal Slowdown", "hw_thermal_slowdown_us", live},
		{"hw_power_brake", "HW Power Braking", "hw_power_brake_slowdown_us", live},
	}), under("utilization.", "Utilization", "utilization.", []reading{
		{"gpu_util", "GPU", "gpu", live},
		{"memory_util", "Memory", "memory", live},
		{"encoder_util", "Encoder", "encoder", live},
		{"decoder_util", "Decoder", "decoder", live},
		{"jpeg_util", "JPEG", "jpeg", live},
		{"ofa_util", "OFA", "ofa", live},
	}), sessions("encoder_stats", "Encoder Stats"), sessions("fbc_stats", "FBC Stats"))
}

// eccPeriod covers both layouts: by location on older boards, SRAM and DRAM on newer ones.
func eccPeriod(period, label string) []reading {
	locations := func(kind, label string) []reading {
		return under(kind+".", label, "errors."+period+"."+kind+".", []reading{
			{"device_memory", "Device Memory", "device_memory", live},
			{"register_file", "Register File", "register_file", live},
			{"l1_cache", "L1 Cache", "l1_cache", live},
			{"l2_cache", "L2 Cache", "l2_cache", live},
			{"texture_memory", "Texture Memory", "texture_memory", live},
			{"total", "Total", "total", live},
		})
	}
	return under("ecc_errors."+period+".", "ECC Errors/"+label, "ecc.", slices.Concat([]reading{
		{"sram_correctable", "SRAM Correctable", "sram." + period + ".correctable", live},
		{"sram_uncorrectable", "SRAM Uncorrectable", "sram." + period + ".uncorrectable_secded", live},
		{"sram_uncorrectable_parity", "SRAM Uncorrectable Parity", "sram." + period + ".uncorrectable_parity", live},
		{"sram_uncorrectable_secded", "SRAM Uncorrectable SEC-DED", "sram." + period + ".uncorrectable_secded", live},
		{"dram_correctable", "DRAM Correctable", "errors." + period + ".single_bit.device_memory", live},
		{"dram_uncorrectable", "DRAM Uncorrectable", "errors." + period + ".double_bit.device_memory", live},
	}, locations("single_bit", "Single Bit"), locations("double_bit", "Double Bit")))
}

func errorReadings() []reading {
	return slices.Concat([]reading{
		{"dram_encryption_mode.current_dram_encryption", "DRAM Encryption Mode/Current", "ecc.dram_encryption.mode_current", static},
		{"dram_encryption_mode.pending_dram_encryption", "DRAM Encryption Mode/Pending", "ecc.dram_encryption.mode_pending", static},
		{"ecc_mode.current_ecc", "ECC Mode/Current", "ecc.mode_current", static},
		{"ecc_mode.pending_ecc", "ECC Mode/Pending", "ecc.mode_pending", static},
		{"ecc_errors.aggregate.sram_threshold_exceeded", "ECC Errors/Aggregate/SRAM Threshold Exceeded", "ecc.sram.threshold_exceeded", live},
	}, eccPeriod("volatile", "Volatile"), eccPeriod("aggregate", "Aggregate"),
		under("ecc_errors.aggregate_uncorrectable_sram_sources.", "ECC Errors/Aggregate Uncorrectable SRAM Sources", "ecc.sram.uncorrectable_sources.", []reading{
			{"sram_l2", "SRAM L2", "l2", live},
			{"sram_sm", "SRAM SM", "sm", live},
			{"sram_microcontroller", "SRAM Microcontroller", "microcontroller", live},
			{"sram_pcie", "SRAM PCIE", "pcie", live},
			{"sram_other", "SRAM Other", "other", live},
		}), under("retired_pages.", "Retired Pages", "retired_pages.", []reading{
			{"multiple_single_bit_retirement.retired_count", "Single Bit ECC", "single_bit_retirement.count", live},
			{"double_bit_retirement.retired_count", "Double Bit ECC", "double_bit_retirement.count", live},
			{"pending_blacklist", "Pending Page Blacklist", "pending_blacklist", live},
			{"pending_retirement", "Pending", "pending_retirement", live},
		}), under("remapped_rows.", "Remapped Rows", "remapped_rows.", []reading{
			{"remapped_row_corr", "Correctable Error", "correctable", live},
			{"remapped_row_unc", "Uncorrectable Error", "uncorrectable", live},
			{"remapped_row_pending", "Pending", "pending", live},
			{"remapped_row_failure", "Remapping Failure Occurred", "failure_occurred", live},
		}), under("remapped_rows.row_remapper_histogram.row_remapper_histogram_", "Remapped Rows/Bank Remap Availability Histogram", "remapped_rows.availability_histogram.", []reading{
			{"max", "Max", "max", static},
			{"high", "High", "high", live},
			{"partial", "Partial", "partial", live},
			{"low", "Low", "low", live},
			{"none", "None", "none", live},
		}))
}

func powerReadings() []reading {
	return slices.Concat(under("temperature.", "Temperature", "thermal.", []reading{
		{"gpu_temp", "GPU Current Temp", "temperature_gpu_c", live},
		{"gpu_temp_tlimit", "GPU T.Limit Temp", "", live},
		{"gpu_temp_max_threshold", "GPU Shutdown Temp", "shutdown_threshold_c", static},
		{"gpu_temp_slow_threshold", "GPU Slowdown Temp", "slowdown_threshold_c", static},
		{"gpu_temp_max_gpu_threshold", "GPU Max Operating Temp", "max_operating_c", static},
		{"gpu_temp_max_tlimit_threshold", "GPU Shutdown T.Limit Temp", "", static},
		{"gpu_temp_slow_tlimit_threshold", "GPU Slowdown T.Limit Temp", "", static},
		{"gpu_temp_max_gpu_tlimit_threshold", "GPU Max Operating T.Limit Temp", "", static},
		{"gpu_target_temperature", "GPU Target Temperature", "target_temperature_c", static},
		{"memory_temp", "Memory Current Temp", "temperature_memory_c", live},
		{"gpu_temp_max_mem_threshold", "Memory Max Operating Temp", "", static},
		{"gpu_temp_max_mem_tlimit_threshold", "Memory Max Operating T.Limit Temp", "", static},
	}), under("gpu_power_readings.", "GPU Power Readings", "power.", []reading{
		// Of two readings with one key, the later wins.
		{"average_power_draw", "Average Power Draw", "current_draw_mw", live},
		{"instant_power_draw", "Instantaneous Power Draw", "current_draw_mw", live},
		{"requested_power_limit", "Requested Power Limit", "enforced_limit_mw", static},
		{"current_power_limit", "Current Power Limit", "enforced_limit_mw", static},
		{"default_power_limit", "Default Power Limit", "default_limit_mw", static},
		{"min_power_limit", "Min Power Limit", "min_limit_mw", static},
		{"max_power_limit", "Max Power Limit", "max_limit_mw", static},
	}), under("module_power_readings.", "Module Power Readings", "", []reading{
		{"current_power_limit", "Current Power Limit", "", static},
		{"requested_power_limit", "Requested Power Limit", "", static},
		{"default_power_limit", "Default Power Limit", "", static},
		{"min_power_limit", "Min Power Limit", "", static},
		{"max_power_limit", "Max Power Limit", "", static},
	}))
}

func clockReadings() []reading {
	domains := func(block, label, suffix string, nature nature, count int) []reading {
		return under(block+".", label, "clocks.", []reading{
			{"graphics_clock", "Graphics", "graphics" + suffix, nature},
			{"mem_clock", "Memory", "memory" + suffix, nature},
			{"sm_clock", "SM", "sm" + suffix, nature},
			{"video_clock", "Video", "video" + suffix, nature},
		}[:count])
	}
	return slices.Concat(
		domains("clocks", "Clocks", "_current", live, 4),
		domains("applications_clocks", "Applications Clocks", "_app", static, 2),
		domains("default_applications_clocks", "Default Applications Clocks", "_app_default", static, 2),
		domains("max_clocks", "Max Clocks", "_max", static, 4),
		[]reading{
			{"max_customer_boost_clocks.graphics_clock", "Max Customer Boost Clocks/Graphics", "", static},
			{clockList, "Supported Clocks", "", static},
		})
}
