# NVIDIA T4: one PCIe card, passed through to a virtual machine. It has neither MIG nor NVLink.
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
  name: "Tesla T4"
  brand: "nvidia"
  board_part_number: "900-2G183-A800-001"
  vbios_version: "90.04.96.00.02"
  architecture: "turing"
  compute_capability: {major: 7, minor: 5}
  inforom:
    image_version: "G183.0200.00.02"
    oem_object: "1.1"
    ecc_object: "5.0"
  memory:
    total_bytes: 16106127360
    reserved_bytes: 469762048
    free_bytes: 15637413888
  bar1_memory:
    total_bytes: 268435456
    free_bytes: 266338304
    used_bytes: 2097152
  pci:
    device_id: 0x1EB810DE
    subsystem_id: 0x12A210DE
  pcie:
    max_link_gen: 3
    current_link_gen: 3
    max_link_width: 16
    current_link_width: 8
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 70000
    enforced_limit_mw: 70000
    min_limit_mw: 60000
    max_limit_mw: 70000
    current_draw_mw: 33510
  thermal:
    temperature_gpu_c: 33
    shutdown_threshold_c: 96
    slowdown_threshold_c: 93
    max_operating_c: 85
  clocks:
    graphics_current: 1590
    graphics_max: 1590
    sm_current: 1590
    sm_max: 1590
    memory_current: 5000
    memory_max: 5001
    video_current: 1470
    video_max: 1470
  clocks_throttle_reasons:
    gpu_idle: true
  supported_clocks:
    memory_clocks:
      - freq_mhz: 5001
        graphics_clocks: [1590, 1575, 1560, 1545, 1530, 1515, 1500, 1485, 1470, 1455, 1440, 1425, 1410, 1395, 1380, 1365, 1350, 1335, 1320, 1305, 1290, 1275, 1260, 1245, 1230, 1215, 1200, 1185, 1170, 1155, 1140, 1125, 1110, 1095, 1080, 1065, 1050, 1035, 1020, 1005, 990, 975, 960, 945, 930, 915, 900, 885, 870, 855, 840, 825, 810, 795, 780, 765, 750, 735, 720, 705, 690, 675, 660, 645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345, 330, 315, 300]
      - freq_mhz: 405
        graphics_clocks: [645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345, 330, 315, 300]
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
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
    uuid: "GPU-1eb810de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:00:1E.0"}
    platform: {module_id: 1}
