# NVIDIA L40S: one PCIe card, passed through to a virtual machine. It has neither MIG nor NVLink.
# Source: nvidia-smi -q -x on a real machine. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "595.91.07"
  nvml_version: "13.595.91.07"
  cuda_version: "13.2"
  cuda_version_major: 13
  cuda_version_minor: 2
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA L40S"
  brand: "nvidia"
  board_part_number: "900-2G133-A880-000"
  vbios_version: "95.02.66.00.15"
  architecture: "ada"
  compute_capability: {major: 8, minor: 9}
  inforom:
    image_version: "G133.0242.00.03"
    oem_object: "2.1"
    ecc_object: "6.16"
  memory:
    total_bytes: 48305799168
    reserved_bytes: 638582784
    free_bytes: 47668264960
  bar1_memory:
    total_bytes: 68719476736
    free_bytes: 68719476736
  pci:
    device_id: 0x26B910DE
    subsystem_id: 0x185110DE
  pcie:
    max_link_gen: 4
    current_link_gen: 4
    max_link_width: 16
    current_link_width: 8
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 350000
    enforced_limit_mw: 350000
    min_limit_mw: 100000
    max_limit_mw: 350000
    current_draw_mw: 66160
  thermal:
    temperature_gpu_c: 29
    shutdown_threshold_c: 93
    slowdown_threshold_c: 88
    max_operating_c: 88
  clocks:
    graphics_current: 2040
    graphics_max: 2520
    sm_current: 2040
    sm_max: 2520
    memory_current: 9001
    memory_max: 9001
    video_current: 1725
    video_max: 1965
  clocks_throttle_reasons:
    gpu_idle: true
  supported_clocks:
    memory_clocks:
      - freq_mhz: 9001
        graphics_clocks: [2520, 2505, 2490, 2475, 2460, 2445, 2430, 2415, 2400, 2385, 2370, 2355, 2340, 2325, 2310, 2295, 2280, 2265, 2250, 2235, 2220, 2205, 2190, 2175, 2160, 2145, 2130, 2115, 2100, 2085, 2070, 2055, 2040, 2025, 2010, 1995, 1980, 1965, 1950, 1935, 1920, 1905, 1890, 1875, 1860, 1845, 1830, 1815, 1800, 1785, 1770, 1755, 1740, 1725, 1710, 1695, 1680, 1665, 1650, 1635, 1620, 1605, 1590, 1575, 1560, 1545, 1530, 1515, 1500, 1485, 1470, 1455, 1440, 1425, 1410, 1395, 1380, 1365, 1350, 1335, 1320, 1305, 1290, 1275, 1260, 1245, 1230, 1215, 1200, 1185, 1170, 1155, 1140, 1125, 1110, 1095, 1080, 1065, 1050, 1035, 1020, 1005, 990, 975, 960, 945, 930, 915, 900, 885, 870, 855, 840, 825, 810, 795, 780, 765, 750, 735, 720, 705, 690, 675, 660, 645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345, 330, 315, 300, 285, 270, 255, 240, 225, 210]
      - freq_mhz: 405
        graphics_clocks: [405, 390, 375, 360, 345, 330, 315, 300, 285, 270, 255, 240, 225, 210]
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  remapped_rows:
    availability_histogram: {max: 192}
  display:
    mode: "enabled"
    active: "disabled"
  persistence_mode: "enabled"
  compute_mode: "default"
  addressing_mode: "hmm"
  accounting:
    mode: "disabled"
    buffer_size: 4000
  virtualization:
    mode: "passthrough"
  gsp_firmware:
    mode: "enabled"
    version: "595.91.07"
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-26b910de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:30:00.0"}
    platform: {module_id: 1}
