# NVIDIA H200: one SXM5 GPU, passed through to a virtual machine.
# Source: nvidia-smi -q and nvlink -s on a real machine. UUIDs and serials are made up.
# Inferred: the idle temperatures and draw, which are an H100's.
version: "1.0"
system:
  driver_version: "590.48.01"
  nvml_version: "13.590.48.01"
  cuda_version: "13.1"
  cuda_version_major: 13
  cuda_version_minor: 1
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA H200"
  brand: "nvidia"
  board_part_number: "695-2G520-0280-001"
  vbios_version: "96.00.A5.00.03"
  architecture: "hopper"
  compute_capability: {major: 9, minor: 0}
  inforom:
    image_version: "G520.0280.02.02"
    oem_object: "2.1"
    ecc_object: "7.16"
  memory:
    total_bytes: 150754820096
    reserved_bytes: 643825664
    free_bytes: 150112043008
  bar1_memory:
    total_bytes: 274877906944
    free_bytes: 274876858368
    used_bytes: 1048576
  pci:
    device_id: 0x233510DE
    subsystem_id: 0x18BE10DE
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
    graphics_current: 1980
    graphics_max: 1980
    sm_current: 1980
    sm_max: 1980
    memory_current: 3201
    memory_max: 3201
    video_current: 1545
    video_max: 1545
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  remapped_rows:
    availability_histogram: {max: 3072}
  display:
    mode: "enabled"
    active: "disabled"
  persistence_mode: "enabled"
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
    mode: "passthrough"
  gsp_firmware:
    mode: "enabled"
    version: "590.48.01"
  fabric:
    cluster_uuid: "00000000-0000-0000-0000-000000000000"
    state: "completed"
    health_mask: 0
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-233510de-0000-4000-8000-000000000000"
    serial: "1000000000000"
    pci: {bus_id: "0000:83:00.0"}
    platform: {module_id: 1}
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
