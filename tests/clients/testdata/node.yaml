# Three GPUs with something of everything: processes on the first, MIG on the
# second, and a bridge between the first and the third. Uses the H100's MIG table.
version: "1.0"
system:
  driver_version: "580.65.06"
  nvml_version: "13.580.65.06"
  cuda_version_major: 13
  cuda_version_minor: 0
device_defaults:
  name: "Test GPU 80GB"
  architecture: "hopper"
  compute_capability: {major: 9, minor: 0}
  vbios_version: "96.00.00.00.01"
  memory: {total_bytes: 85899345920, reserved_bytes: 1073741824, free_bytes: 80530636800, used_bytes: 4294967296}
  pci: {device_id: 0x233010DE, subsystem_id: 0x16C110DE}
  pcie: {max_link_gen: 5, current_link_gen: 5, max_link_width: 16, current_link_width: 16}
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 700000
    enforced_limit_mw: 700000
    min_limit_mw: 200000
    max_limit_mw: 700000
    current_draw_mw: 123000
  thermal: {temperature_gpu_c: 41, shutdown_threshold_c: 92, slowdown_threshold_c: 89, max_operating_c: 87}
  fan: {count: 2, speed_percent: "35", max_speed_rpm: 4000}
  clocks:
    graphics_current: 345
    graphics_max: 1980
    graphics_app: 1980
    graphics_app_default: 1980
    sm_current: 345
    sm_max: 1980
    memory_current: 2619
    memory_max: 2619
    memory_app: 2619
    memory_app_default: 2619
  supported_clocks:
    memory_clocks:
      - {freq_mhz: 2619, graphics_clocks: [1980, 1500, 900, 345]}
      - {freq_mhz: 1593, graphics_clocks: [1500, 900, 345]}
  utilization: {gpu: 37, memory: 12}
  ecc: {mode_current: "enabled", mode_pending: "enabled"}
  persistence_mode: "enabled"
  gsp_firmware: {mode: "enabled", version: "580.65.06"}
  fabric: {cluster_uuid: "00000000-0000-0000-0000-000000000001", clique_id: 7, state: "completed"}
  platform: {chassis_serial_number: "1234567890123", slot_number: 3, tray_index: 2, host_id: 1, module_id: 4}
  mig: {max_gpu_instances: 7}
devices:
  - index: 0
    uuid: "GPU-aaaaaaaa-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:1A:00.0"}
    processes:
      - {pid: 4101, type: "C", name: "python train.py", used_memory_mib: 3000, sm_util: 30}
      - {pid: 4102, type: "C", name: "serve", used_memory_mib: 1000, sm_util: 7}
      - {pid: 4103, type: "G", name: "Xorg", used_memory_mib: 64}
      - {pid: 4104, type: "M", name: "mps-client", used_memory_mib: 32}
  - index: 1
    uuid: "GPU-aaaaaaaa-0000-4000-8000-000000000001"
    serial: "1000000000001"
    pci: {bus_id: "0000:2B:00.0"}
    mig:
      mode_current: "enabled"
      mode_pending: "enabled"
      gpu_instances:
        - {profile: "3g.40gb"}
        - {profile: "1g.10gb"}
  - index: 2
    uuid: "GPU-aaaaaaaa-0000-4000-8000-000000000002"
    serial: "1000000000002"
    pci: {bus_id: "0000:3C:00.0"}
nvlink:
  version: 4
  bandwidth_per_link_mbps: 26562
  device_links:
    - index: 0
      links: [{link: 0, remote_index: 2}, {link: 1, remote_index: 2}]
    - index: 2
      links: [{link: 0, remote_index: 0}, {link: 1, remote_index: 0}]
pcie_topology:
  root_complexes:
    - {id: "pci0000:00", numa_node: 0, cpu_affinity: "0-3", devices: ["0000:1A:00.0", "0000:2B:00.0"]}
    - {id: "pci0000:30", numa_node: 1, cpu_affinity: "64-67", devices: ["0000:3C:00.0"]}
