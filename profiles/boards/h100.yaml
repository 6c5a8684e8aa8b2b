# NVIDIA H100: eight SXM5 GPUs joined by NVSwitches.
# Source: nvidia-smi -q -x on a real machine, and nvlink -s on another. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "580.105.08"
  nvml_version: "13.580.105.08"
  cuda_version: "13.0"
  cuda_version_major: 13
  cuda_version_minor: 0
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA H100 80GB HBM3"
  brand: "nvidia"
  board_part_number: "692-2G520-0200-000"
  vbios_version: "96.00.99.00.01"
  architecture: "hopper"
  compute_capability: {major: 9, minor: 0}
  inforom:
    image_version: "G520.0200.00.05"
    oem_object: "2.1"
    ecc_object: "7.16"
  memory:
    total_bytes: 85520809984
    reserved_bytes: 503316480
    free_bytes: 85018542080
  bar1_memory:
    total_bytes: 137438953472
    free_bytes: 137437904896
    used_bytes: 1048576
  pci:
    device_id: 0x233010DE
    subsystem_id: 0x16C110DE
  pcie:
    max_link_gen: 5
    current_link_gen: 5
    max_link_width: 16
    current_link_width: 16
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 700000
    enforced_limit_mw: 700000
    min_limit_mw: 200000
    max_limit_mw: 700000
    current_draw_mw: 68920
  thermal:
    temperature_gpu_c: 29
    temperature_memory_c: 37
    shutdown_threshold_c: 95
    slowdown_threshold_c: 87
    max_operating_c: 87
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
    video_current: 765
    video_max: 1545
  clocks_throttle_reasons:
    gpu_idle: true
  supported_clocks:
    memory_clocks:
      - freq_mhz: 2619
        graphics_clocks: &clocks [1980, 1965, 1950, 1935, 1920, 1905, 1890, 1875, 1860, 1845, 1830, 1815, 1800, 1785, 1770, 1755, 1740, 1725, 1710, 1695, 1680, 1665, 1650, 1635, 1620, 1605, 1590, 1575, 1560, 1545, 1530, 1515, 1500, 1485, 1470, 1455, 1440, 1425, 1410, 1395, 1380, 1365, 1350, 1335, 1320, 1305, 1290, 1275, 1260, 1245, 1230, 1215, 1200, 1185, 1170, 1155, 1140, 1125, 1110, 1095, 1080, 1065, 1050, 1035, 1020, 1005, 990, 975, 960, 945, 930, 915, 900, 885, 870, 855, 840, 825, 810, 795, 780, 765, 750, 735, 720, 705, 690, 675, 660, 645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345]
      - freq_mhz: 1593
        graphics_clocks: *clocks
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  remapped_rows:
    availability_histogram: {max: 2560}
  display:
    mode: "enabled"
    active: "disabled"
  persistence_mode: "enabled"
  compute_mode: "default"
  addressing_mode: "hmm"
  # Set both modes to "enabled" to partition the GPU. The sizes on offer are in the MIG table.
  mig:
    mode_current: "disabled"
    mode_pending: "disabled"
    max_gpu_instances: 7
  accounting:
    mode: "disabled"
    buffer_size: 4000
  virtualization:
    mode: "passthrough"
  gsp_firmware:
    mode: "enabled"
    version: "580.105.08"
  fabric:
    cluster_uuid: "00000000-0000-0000-0000-000000000000"
    state: "completed"
    health_mask: 0
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-233010de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:53:00.0"}
    platform: {module_id: 7}
  - index: 1
    uuid: "GPU-233010de-0000-4000-8000-000000000001"
    serial: "1000000000001"
    pci: {bus_id: "0000:64:00.0"}
    platform: {module_id: 5}
  - index: 2
    uuid: "GPU-233010de-0000-4000-8000-000000000002"
    serial: "1000000000002"
    pci: {bus_id: "0000:75:00.0"}
    platform: {module_id: 6}
  - index: 3
    uuid: "GPU-233010de-0000-4000-8000-000000000003"
    serial: "1000000000003"
    board_part_number: "965-2G520-A800-000"
    pci: {bus_id: "0000:86:00.0"}
    platform: {module_id: 8}
  - index: 4
    uuid: "GPU-233010de-0000-4000-8000-000000000004"
    serial: "1000000000004"
    pci: {bus_id: "0000:97:00.0"}
    platform: {module_id: 1}
  - index: 5
    uuid: "GPU-233010de-0000-4000-8000-000000000005"
    serial: "1000000000005"
    pci: {bus_id: "0000:A8:00.0"}
    platform: {module_id: 3}
  - index: 6
    uuid: "GPU-233010de-0000-4000-8000-000000000006"
    serial: "1000000000006"
    pci: {bus_id: "0000:B9:00.0"}
    platform: {module_id: 4}
  - index: 7
    uuid: "GPU-233010de-0000-4000-8000-000000000007"
    serial: "1000000000007"
    pci: {bus_id: "0000:CA:00.0"}
    platform: {module_id: 2}
nvlink:
  version: 4
  links_per_gpu: 18
  bandwidth_per_link_mbps: 26562
  # Inferred: the switches and their addresses. Each GPU's links go to them in turn.
  switches:
    - {bdf: "0000:F0:00.0"}
    - {bdf: "0000:F1:00.0"}
    - {bdf: "0000:F2:00.0"}
    - {bdf: "0000:F3:00.0"}
# Inferred: two CPU sockets with four GPUs each.
pcie_topology:
  root_complexes:
    - id: "pci0000:00"
      numa_node: 0
      devices: ["0000:53:00.0", "0000:64:00.0", "0000:75:00.0", "0000:86:00.0"]
    - id: "pci0000:90"
      numa_node: 1
      devices: ["0000:97:00.0", "0000:A8:00.0", "0000:B9:00.0", "0000:CA:00.0"]
