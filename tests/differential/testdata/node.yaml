# Three unlike GPUs, which between them reach most shapes of the output.
version: "1.0"
system: {driver_version: "550.163.01", nvml_version: "12.550.163.01", cuda_version_major: 12, cuda_version_minor: 4}
device_defaults:
  name: "Example Hopper 80GB"
  architecture: "hopper"
  compute_capability: {major: 9, minor: 0}
  vbios_version: "96.00.00.00.01"
  inforom: {image_version: "G000.0000.00.01", oem_object: "2.1", ecc_object: "7.16"}
  memory: {total_bytes: 85520809984, reserved_bytes: 503316481, used_bytes: 3221225473, free_bytes: 81796268030}
  bar1_memory: {total_bytes: 137438953472, used_bytes: 1572864, free_bytes: 137437380608}
  pci: {device_id: 0x233010DE, subsystem_id: 0x16C110DE}
  pcie: {max_link_gen: 5, current_link_gen: 4, max_link_width: 16, current_link_width: 8}
  power: {management_supported: true, management_mode: "enabled", default_limit_mw: 700000, enforced_limit_mw: 650000, min_limit_mw: 200000, max_limit_mw: 700000, current_draw_mw: 185105}
  thermal: {temperature_gpu_c: 41, temperature_memory_c: 48, shutdown_threshold_c: 95, slowdown_threshold_c: 90, max_operating_c: 87}
  clocks: {graphics_current: 1410, graphics_max: 1980, graphics_app: 1980, graphics_app_default: 1980, sm_current: 1410, sm_max: 1980, memory_current: 2619, memory_max: 2619, memory_app: 2619, memory_app_default: 2619}
  supported_clocks:
    memory_clocks:
      - {freq_mhz: 2619, graphics_clocks: [1980, 1410, 345]}
      - {freq_mhz: 1593, graphics_clocks: [1410]}
  clocks_throttle_reasons: {sw_power_cap: true}
  utilization: {gpu: 87, memory: 35}
  ecc: {mode_current: "enabled", mode_pending: "enabled"}
  remapped_rows: {correctable: 2, availability_histogram: {max: 2558, high: 2}}
  persistence_mode: "enabled"
  accounting:
    mode: "enabled"
    buffer_size: 4000
    terminated: [{pid: 900, gpu_util: 50, mem_util: 20, max_memory_mib: 512, time_ms: 1500}]
  mig:
    max_gpu_instances: 4
    supported_profiles:
      - name: "2g.40gb"
        nvml_profile: "2_SLICE"
        profile_id: 5
        instances: 2
        memory_mb: 40448
        multiprocessors: 60
        copy_engines: 3
        decoders: 2
        placements: [{start: 0, size: 2}, {start: 2, size: 2}]
        compute_instances:
          - {nvml_profile: "1_SLICE", instances: 2, multiprocessors: 30, shared_copy_engines: 3, decoders: 2}
          - {nvml_profile: "2_SLICE", instances: 1, multiprocessors: 60, shared_copy_engines: 3, decoders: 2}
devices:
  - index: 0
    uuid: "GPU-00000000-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:1A:00.0"}
    fabric: {cluster_uuid: "00000000-0000-4000-8000-0000000000c1", clique_id: 7, state: "completed"}
    processes:
      - {pid: 4242, type: "C", name: "/opt/environments/training/lib/python3.12/bin/python", used_memory_mib: 3000}
      - {pid: 77, type: "G", name: "Xorg", used_memory_mib: 4}
      - {pid: 5000, type: "M", name: "client<1>", used_memory_mib: 68}
  - index: 1
    uuid: "GPU-00000001-0000-4000-8000-000000000001"
    pci: {bus_id: "0000:2B:00.0"}
    mig:
      mode_current: "enabled"
      mode_pending: "enabled"
      gpu_instances:
        - {profile: "2g.40gb", compute_instances: [{profile: "1c", count: 2}]}
        - {profile: "2g.40gb"}
  - index: 2
    uuid: "GPU-00000002-0000-4000-8000-000000000002"
    name: "Example Volta with a name too long for its cell"
    architecture: "volta"
    pci: {bus_id: "0001:3C:00.0"}
    fan: {count: 1, speed_percent: "30"}
    ecc:
      mode_current: "enabled"
      mode_pending: "disabled"
      errors:
        volatile: {double_bit: {device_memory: 2, l2_cache: 1, total: 3}}
