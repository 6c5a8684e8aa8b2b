# NVIDIA A100 80GB: one SXM4 GPU of a node with four, here idle and with MIG off.
# Source: nvidia-smi -q -x on a real machine, and nvlink -s on another. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "535.54.03"
  nvml_version: "12.535.54.03"
  cuda_version: "12.2"
  cuda_version_major: 12
  cuda_version_minor: 2
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA A100-SXM4-80GB"
  brand: "nvidia"
  board_part_number: "692-2G506-0212-002"
  vbios_version: "92.00.36.00.02"
  architecture: "ampere"
  compute_capability: {major: 8, minor: 0}
  inforom:
    image_version: "G506.0212.00.01"
    oem_object: "2.0"
    ecc_object: "6.16"
  memory:
    total_bytes: 85899345920
    reserved_bytes: 911212544
    free_bytes: 84987084800
  bar1_memory:
    total_bytes: 137438953472
    free_bytes: 137437904896
    used_bytes: 1048576
  pci:
    device_id: 0x20B210DE
    subsystem_id: 0x147F10DE
  pcie:
    max_link_gen: 4
    current_link_gen: 4
    max_link_width: 16
    current_link_width: 16
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 500000
    enforced_limit_mw: 500000
    min_limit_mw: 100000
    max_limit_mw: 500000
    current_draw_mw: 67030
  thermal:
    temperature_gpu_c: 27
    temperature_memory_c: 44
    shutdown_threshold_c: 92
    slowdown_threshold_c: 89
    max_operating_c: 85
  clocks:
    graphics_current: 1275
    graphics_max: 1410
    graphics_app: 1275
    graphics_app_default: 1275
    sm_current: 1275
    sm_max: 1410
    memory_current: 1593
    memory_max: 1593
    memory_app: 1593
    memory_app_default: 1593
    video_current: 1275
    video_max: 1290
  supported_clocks:
    memory_clocks:
      - freq_mhz: 1593
        graphics_clocks: [1410, 1395, 1380, 1365, 1350, 1335, 1320, 1305, 1290, 1275, 1260, 1245, 1230, 1215, 1200, 1185, 1170, 1155, 1140, 1125, 1110, 1095, 1080, 1065, 1050, 1035, 1020, 1005, 990, 975, 960, 945, 930, 915, 900, 885, 870, 855, 840, 825, 810, 795, 780, 765, 750, 735, 720, 705, 690, 675, 660, 645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345, 330, 315, 300, 285, 270, 255, 240, 225, 210]
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  display:
    mode: "enabled"
    active: "disabled"
  persistence_mode: "disabled"
  compute_mode: "default"
  addressing_mode: "none"
  # Set both modes to "enabled" to partition the GPU. The sizes on offer are in the MIG table.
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
    version: "535.54.03"
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-20b210de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:01:00.0"}
    platform: {module_id: 4}
nvlink:
  version: 3
  links_per_gpu: 12
  bandwidth_per_link_mbps: 25000
  # Inferred: the switches and their addresses. Each GPU's links go to them in turn.
  switches:
    - {bdf: "0000:F0:00.0"}
    - {bdf: "0000:F1:00.0"}
    - {bdf: "0000:F2:00.0"}
    - {bdf: "0000:F3:00.0"}
    - {bdf: "0000:F4:00.0"}
    - {bdf: "0000:F5:00.0"}
