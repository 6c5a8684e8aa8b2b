<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v11.dtd">
<nvidia_smi_log>
	<driver_version>515.65.01</driver_version>
	<cuda_version>11.7</cuda_version>
	<attached_gpus>1</attached_gpus>
	<gpu id="00000000:3B:00.0">
		<product_name>Tesla V100-PCIE-16GB</product_name>
		<product_brand>Tesla</product_brand>
		<display_mode>Enabled</display_mode>
		<serial>0323000012345</serial>
		<uuid>GPU-5ec2e75e-1111-2222-3333-444444444444</uuid>
		<minor_number>3</minor_number>
		<vbios_version>REDACTED</vbios_version>
		<gpu_part_number>900-2G500-0000-000</gpu_part_number>
		<pci>
			<pci_device_id>1DB410DE</pci_device_id>
			<pci_bus_id>00000000:3B:00.0</pci_bus_id>
			<pci_sub_system_id>121410DE</pci_sub_system_id>
		</pci>
		<fan_speed>N/A</fan_speed>
		<clocks_throttle_reasons>
			<clocks_throttle_reason_sw_thermal_slowdown>Active</clocks_throttle_reason_sw_thermal_slowdown>
		</clocks_throttle_reasons>
		<fb_memory_usage>
			<total>16384 MiB</total>
			<used>384 MiB</used>
			<free>16000 MiB</free>
		</fb_memory_usage>
		<temperature>
			<gpu_temp>84 C</gpu_temp>
			<gpu_temp_max_threshold>90 C</gpu_temp_max_threshold>
			<memory_temp>N/A</memory_temp>
		</temperature>
		<power_readings>
			<power_draw>37.29 W</power_draw>
			<power_limit>250.00 W</power_limit>
			<enforced_power_limit>200.00 W</enforced_power_limit>
		</power_readings>
		<voltage>
			<graphics_volt>750.000 mV</graphics_volt>
		</voltage>
		<processes>
			<process_info>
				<pid>4242</pid>
				<type>C+G</type>
				<process_name>/home/ada/train --if a<b && c>d</process_name>
				<used_memory>380 MiB</used_memory>
			</process_info>
		</processes>
	</gpu>
</nvidia_smi_log>
