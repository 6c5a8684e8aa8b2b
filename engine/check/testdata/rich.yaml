# A sound board that uses a little of everything, for tests to spoil line by line.
version: "1.0"
system:
  driver_version: "580.120"
  nvml_version: "13.580.120"
  cuda_version: "13.0"
  cuda_version_major: 13
  cuda_version_minor: 0
  num_devices: 2
device_defaults:
  name: "NVIDIA H100 NVL"
  architecture: "hopper"
  compute_capability:
    major: 9
    minor: 0
  memory:
    total_bytes: 100485038080
    reserved_bytes: 536870912
    free_bytes: 99948167168
  pci:
    device_id: 0x232110DE
    subsystem_id: 0x183910DE
  pcie:
    max_link_gen: 5
    current_link_gen: 5
  power:
    min_limit_mw: 200000
    max_limit_mw: 400000
    default_limit_mw: 400000
    enforced_limit_mw: 400000
  thermal:
    temperature_gpu_c: 34
    slowdown_threshold_c: 87
    shutdown_threshold_c: 92
  fan:
    count: 1
    speed_percent: "30"
    controls:
      - fan: 0
        policy: "manual"
  clocks:
    graphics_current: 345
    graphics_app: 1785
    graphics_max: 1785
  mig:
    mode_current: "enabled"
    max_gpu_instances: 7
    supported_profiles:
      - name: "3g.47gb"
        nvml_profile: "3_SLICE"
        profile_id: 9
        instances: 2
        memory_mb: 47488
        placements: [{start: 0, size: 4}, {start: 4, size: 4}]
        compute_instances: [{nvml_profile: "3_SLICE", instances: 1}]
      - name: "7g.94gb"
        nvml_profile: "7_SLICE"
        profile_id: 0
        instances: 1
        memory_mb: 95328
        placements: [{start: 0, size: 8}]
        compute_instances: [{nvml_profile: "7_SLICE", instances: 1}]
    gpu_instances:
      - profile: "3g.47gb"
        count: 2
devices:
  - index: 0
    uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a0"
    minor_number: 1
    pci:
      bus_id: "0000:17:00.0"
  - index: 1
    uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a1"
    minor_number: 0
    serial: "1650000000001"
    pci:
      bus_id: "0000:3B:00.0"
    thermal:
      temperature_gpu_c: 61
      slowdown_threshold_c: 87
      shutdown_threshold_c: 92
    failure:
      mode: "lost"
      after_calls: 100
nvlink:
  version: 4
  bandwidth_per_link_mbps: 26562
  device_links:
    - index: 0
      links:
        - link: 0
          remote_pci_bus_id: "0000:3B:00.0"
        - link: 1
          remote_index: 1
    - index: 1
      links:
        - link: 0
          remote_index: 0
        - link: 1
          remote_index: 0
pcie_topology:
  root_complexes:
    - id: "pci0000:00"
      numa_node: 0
      devices: ["0000:17:00.0"]
    - id: "pci0000:3a"
      numa_node: 1
      cpu_affinity: "32-63"
      devices: ["0000:3B:00.0"]
