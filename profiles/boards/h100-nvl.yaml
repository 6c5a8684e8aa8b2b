# NVIDIA H100 NVL: two PCIe GPUs joined by NVLink bridges.
# Source: nvidia-smi -q on a real machine. UUIDs and serials are made up.
version: "1.0"
system:
  driver_version: "550.54.14"
  nvml_version: "12.550.54.14"
  cuda_version: "12.4"
  cuda_version_major: 12
  cuda_version_minor: 4
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA H100 NVL"
  brand: "nvidia"
  board_part_number: "900-21010-0020-000"
  vbios_version: "96.00.74.00.11"
  architecture: "hopper"
  compute_capability: {major: 9, minor: 0}
  inforom:
    image_version: "1010.0210.00.02"
    oem_object: "2.1"
    ecc_object: "7.16"
  memory:
    total_bytes: 100485038080
    reserved_bytes: 622854144
    free_bytes: 99861135360
  bar1_memory:
    total_bytes: 137438953472
    free_bytes: 137437904896
    used_bytes: 1048576
  pci:
    device_id: 0x232110DE
    subsystem_id: 0x183910DE
  pcie:
    max_link_gen: 5
    current_link_gen: 5
    max_link_width: 16
    current_link_width: 16
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 310000
    enforced_limit_mw: 310000
    min_limit_mw: 200000
    max_limit_mw: 400000
    current_draw_mw: 61620
  thermal:
    temperature_gpu_c: 32
    temperature_memory_c: 40
    shutdown_threshold_c: 95
    slowdown_threshold_c: 87
    max_operating_c: 87
  clocks:
    graphics_current: 345
    graphics_max: 1785
    graphics_app: 1785
    graphics_app_default: 1785
    sm_current: 345
    sm_max: 1785
    memory_current: 2619
    memory_max: 2619
    memory_app: 2619
    memory_app_default: 2619
    video_current: 765
    video_max: 1410
  clocks_throttle_reasons:
    gpu_idle: true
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
    version: "550.54.14"
  platform: {module_id: 4}
# One entry per GPU. A block here replaces the default one whole.
devices:
  - index: 0
    uuid: "GPU-232110de-0000-4000-8000-000000000000"
    minor_number: 4
    serial: "1000000000000"
    pci: {bus_id: "0000:AD:00.0"}
  - index: 1
    uuid: "GPU-232110de-0000-4000-8000-000000000001"
    minor_number: 5
    serial: "1000000000001"
    pci: {bus_id: "0000:AE:00.0"}
# Inferred: twelve links between the two GPUs, at the speed of the H100 SXM5's.
nvlink:
  version: 4
  links_per_gpu: 12
  bandwidth_per_link_mbps: 26562
  device_links:
    - index: 0
      links:
        - {link: 0, remote_index: 1}
        - {link: 1, remote_index: 1}
        - {link: 2, remote_index: 1}
        - {link: 3, remote_index: 1}
        - {link: 4, remote_index: 1}
        - {link: 5, remote_index: 1}
        - {link: 6, remote_index: 1}
        - {link: 7, remote_index: 1}
        - {link: 8, remote_index: 1}
        - {link: 9, remote_index: 1}
        - {link: 10, remote_index: 1}
        - {link: 11, remote_index: 1}
    - index: 1
      links:
        - {link: 0, remote_index: 0}
        - {link: 1, remote_index: 0}
        - {link: 2, remote_index: 0}
        - {link: 3, remote_index: 0}
        - {link: 4, remote_index: 0}
        - {link: 5, remote_index: 0}
        - {link: 6, remote_index: 0}
        - {link: 7, remote_index: 0}
        - {link: 8, remote_index: 0}
        - {link: 9, remote_index: 0}
        - {link: 10, remote_index: 0}
        - {link: 11, remote_index: 0}
# Inferred: both GPUs are on one CPU socket.
pcie_topology:
  root_complexes:
    - id: "pci0000:00"
      numa_node: 0
      devices: ["0000:AD:00.0", "0000:AE:00.0"]
