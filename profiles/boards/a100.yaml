# NVIDIA A100 40GB: one SXM4 GPU, passed through to a virtual machine.
# Source: nvidia-smi -q -x on a real machine, and nvlink -s on an A100 80GB. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "570.148.08"
  nvml_version: "12.570.148.08"
  cuda_version: "12.8"
  cuda_version_major: 12
  cuda_version_minor: 8
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA A100-SXM4-40GB"
  brand: "nvidia"
  board_part_number: "692-2G506-0200-003"
  vbios_version: "92.00.45.00.03"
  architecture: "ampere"
  compute_capability: {major: 8, minor: 0}
  inforom:
    image_version: "G506.0200.00.04"
    oem_object: "2.0"
    ecc_object: "6.16"
  memory:
    total_bytes: 42949672960
    reserved_bytes: 543162368
    free_bytes: 42407559168
  bar1_memory:
    total_bytes: 68719476736
    free_bytes: 68718428160
    used_bytes: 1048576
  pci:
    device_id: 0x20B010DE
    subsystem_id: 0x134F10DE
  pcie:
    max_link_gen: 4
    current_link_gen: 4
    max_link_width: 16
    current_link_width: 16
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 400000
    enforced_limit_mw: 400000
    min_limit_mw: 100000
    max_limit_mw: 400000
    current_draw_mw: 49680
  thermal:
    temperature_gpu_c: 33
    temperature_memory_c: 34
    shutdown_threshold_c: 92
    slowdown_threshold_c: 89
    max_operating_c: 85
  clocks:
    graphics_current: 210
    graphics_max: 1410
    graphics_app: 1095
    graphics_app_default: 1095
    sm_current: 210
    sm_max: 1410
    memory_current: 1215
    memory_max: 1215
    memory_app: 1215
    memory_app_default: 1215
    video_current: 585
    video_max: 1290
  clocks_throttle_reasons:
    gpu_idle: true
  supported_clocks:
    memory_clocks:
      - freq_mhz: 1215
        graphics_clocks: [1410, 1395, 1380, 1365, 1350, 1335, 1320, 1305, 1290, 1275, 1260, 1245, 1230, 1215, 1200, 1185, 1170, 1155, 1140, 1125, 1110, 1095, 1080, 1065, 1050, 1035, 1020, 1005, 990, 975, 960, 945, 930, 915, 900, 885, 870, 855, 840, 825, 810, 795, 780, 765, 750, 735, 720, 705, 690, 675, 660, 645, 630, 615, 600, 585, 570, 555, 540, 525, 510, 495, 480, 465, 450, 435, 420, 405, 390, 375, 360, 345, 330, 315, 300, 285, 270, 255, 240, 225, 210]
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  remapped_rows:
    availability_histogram: {max: 640}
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
    version: "570.148.08"
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-20b010de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:06:00.0"}
    platform: {module_id: 7}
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
