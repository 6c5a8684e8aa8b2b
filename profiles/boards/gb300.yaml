# NVIDIA GB300: one tray of an NVLink rack, with four GPUs on two superchips.
# Source: a real nvidia-smi. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "580.173.02"
  nvml_version: "13.580.173.02"
  cuda_version: "13.0"
  cuda_version_major: 13
  cuda_version_minor: 0
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA GB300"
  brand: "nvidia"
  board_part_number: "900-2G548-0081-000"
  vbios_version: "97.10.4A.00.1A"
  architecture: "blackwell"
  compute_capability: {major: 10, minor: 3}
  inforom:
    image_version: "G548.0301.00.03"
    oem_object: "2.1"
    ecc_object: "7.16"
  memory:
    total_bytes: 298013687808
    reserved_bytes: 993001472
    free_bytes: 297021734912
  bar1_memory:
    total_bytes: 549755813888
    free_bytes: 549755813888
  pci:
    device_id: 0x31C210DE
    subsystem_id: 0x21F110DE
  pcie:
    max_link_gen: 6
    current_link_gen: 6
    max_link_width: 16
    current_link_width: 16
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 1400000
    enforced_limit_mw: 1400000
    min_limit_mw: 200000
    max_limit_mw: 1400000
    current_draw_mw: 180290
  thermal:
    temperature_gpu_c: 38
    temperature_memory_c: 38
    shutdown_threshold_c: 92
    slowdown_threshold_c: 87
    max_operating_c: 87
  clocks:
    graphics_current: 120
    graphics_max: 2070
    graphics_app: 2070
    graphics_app_default: 2070
    sm_current: 120
    sm_max: 2070
    memory_current: 3996
    memory_max: 3996
    memory_app: 3996
    memory_app_default: 3996
    video_current: 600
    video_max: 1912
  clocks_throttle_reasons:
    gpu_idle: true
  supported_clocks:
    memory_clocks:
      - freq_mhz: 3996
        graphics_clocks: [2070, 2062, 2055, 2047, 2040, 2032, 2025, 2017, 2010, 2002, 1995, 1987, 1980, 1972, 1965, 1957, 1950, 1942, 1935, 1927, 1920, 1912, 1905, 1897, 1890, 1882, 1875, 1867, 1860, 1852, 1845, 1837, 1830, 1822, 1815, 1807, 1800, 1792, 1785, 1777, 1770, 1762, 1755, 1747, 1740, 1732, 1725, 1717, 1710, 1702, 1695, 1687, 1680, 1672, 1665, 1657, 1650, 1642, 1635, 1627, 1620, 1612, 1605, 1597, 1590, 1582, 1575, 1567, 1560, 1552, 1545, 1537, 1530, 1522, 1515, 1507, 1500, 1492, 1485, 1477, 1470, 1462, 1455, 1447, 1440, 1432, 1425, 1417, 1410, 1402, 1395, 1387, 1380, 1372, 1365, 1357, 1350, 1342, 1335, 1327, 1320, 1312, 1305, 1297, 1290, 1282, 1275, 1267, 1260, 1252, 1245, 1237, 1230, 1222, 1215, 1207, 1200, 1192, 1185, 1177, 1170, 1162, 1155, 1147, 1140, 1132, 1125, 1117, 1110, 1102, 1095, 1087, 1080, 1072, 1065, 1057, 1050, 1042, 1035, 1027, 1020, 1012, 1005, 997, 990, 982, 975, 967, 960, 952, 945, 937, 930, 922, 915, 907, 900, 892, 885, 877, 870, 862, 855, 847, 840, 832, 825, 817, 810, 802, 795, 787, 780, 772, 765, 757, 750, 742, 735, 727, 720, 712, 705, 697, 690, 682, 675, 667, 660, 652, 645, 637, 630, 622, 615, 607, 600, 592, 585, 577, 570, 562, 555, 547, 540, 532, 525, 517, 510, 502, 495, 487, 480, 472, 465, 457, 450, 442, 435, 427, 420, 412, 405, 397, 390, 382, 375, 367, 360, 352, 345, 337, 330, 322, 315, 307, 300, 292, 285, 277, 270, 262, 255, 247, 240, 232, 225, 217, 210, 202, 195, 187, 180, 172, 165, 157, 150, 142, 135, 127, 120]
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  remapped_rows:
    availability_histogram: {max: 5952}
  display:
    mode: "enabled"
    active: "disabled"
  persistence_mode: "enabled"
  compute_mode: "default"
  addressing_mode: "ats"
  # Set both modes to "enabled" to partition the GPU.
  mig:
    mode_current: "disabled"
    mode_pending: "disabled"
    max_gpu_instances: 7
  accounting:
    mode: "disabled"
    buffer_size: 4000
  virtualization:
    mode: "none"
  gsp_firmware:
    mode: "enabled"
    version: "580.173.02"
  fabric:
    cluster_uuid: "00000000-0000-4000-8000-000000000001"
    clique_id: 32766
    state: "completed"
  platform:
    chassis_serial_number: "2000000000000"
    slot_number: 25
    tray_index: 15
    host_id: 1
    peer_type: "switch_connected"
# One entry per GPU. A block here replaces the default one whole.
devices:
  - index: 0
    uuid: "GPU-31c210de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0008:06:00.0"}
    platform: {module_id: 2}
  - index: 1
    uuid: "GPU-31c210de-0000-4000-8000-000000000001"
    serial: "1000000000000"
    pci: {bus_id: "0009:06:00.0"}
    platform: {module_id: 1}
  - index: 2
    uuid: "GPU-31c210de-0000-4000-8000-000000000002"
    serial: "1000000000001"
    pci: {bus_id: "0018:06:00.0"}
    platform: {module_id: 4}
  - index: 3
    uuid: "GPU-31c210de-0000-4000-8000-000000000003"
    serial: "1000000000001"
    pci: {bus_id: "0019:06:00.0"}
    platform: {module_id: 3}
nvlink:
  version: 5
  # Inferred: 18 links, each twice as fast as Hopper's.
  links_per_gpu: 18
  bandwidth_per_link_mbps: 53125
  c2c_enabled: true
  multi_node: true
  # Inferred: the switches and their addresses.
  switches:
    - {bdf: "0000:F0:00.0"}
    - {bdf: "0000:F1:00.0"}
# Inferred: two CPU sockets with two GPUs each.
pcie_topology:
  root_complexes:
    - id: "pci0008:00"
      numa_node: 0
      devices: ["0008:06:00.0", "0009:06:00.0"]
    - id: "pci0018:00"
      numa_node: 1
      devices: ["0018:06:00.0", "0019:06:00.0"]
