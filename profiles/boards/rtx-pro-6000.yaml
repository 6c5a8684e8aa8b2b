# NVIDIA RTX PRO 6000 Blackwell Server Edition: one PCIe card with four MIG slices.
# Source: nvidia-smi's summary table on a real machine, and mig-parted for the device id.
# What they do not show is left out. The UUID is made up.
version: "1.0"
system:
  driver_version: "610.43.02"
  nvml_version: "13.610.43.02"
  cuda_version: "13.3"
  cuda_version_major: 13
  cuda_version_minor: 3
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA RTX PRO 6000 Blackwell Server Edition"
  brand: "nvidia"
  architecture: "blackwell"
  compute_capability: {major: 12, minor: 0}
  # Inferred: the memory and BAR1, which are those of the Max-Q Workstation Edition.
  memory:
    total_bytes: 102641958912
    reserved_bytes: 667942912
    free_bytes: 101974016000
  bar1_memory:
    total_bytes: 137438953472
    free_bytes: 137438953472
  pci:
    device_id: 0x2BB510DE
  power:
    management_supported: true
    management_mode: "enabled"
    default_limit_mw: 600000
    enforced_limit_mw: 600000
    current_draw_mw: 108000
  thermal:
    temperature_gpu_c: 34
  performance_state: "P0"
  ecc:
    mode_current: "enabled"
    mode_pending: "enabled"
  persistence_mode: "enabled"
  compute_mode: "default"
  # Set both modes to "enabled" to partition the GPU. The sizes on offer are in the MIG table.
  mig:
    mode_current: "disabled"
    mode_pending: "disabled"
    max_gpu_instances: 4
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-2bb510de-0000-4000-8000-000000000000"
    pci: {bus_id: "0000:61:00.0"}
