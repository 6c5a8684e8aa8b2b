# NVIDIA A30: one PCIe card with four MIG slices.
# Source: MIG listings, and mig-parted for the device id. No capture was at hand, so clocks,
# power and temperatures are left out. The driver, UUID and address are made up.
version: "1.0"
system:
  driver_version: "570.148.08"
  nvml_version: "12.570.148.08"
  cuda_version: "12.8"
  cuda_version_major: 12
  cuda_version_minor: 8
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA A30"
  brand: "nvidia"
  architecture: "ampere"
  compute_capability: {major: 8, minor: 0}
  # Inferred: 24 GiB, from the name of the largest MIG profile.
  memory:
    total_bytes: 25769803776
    free_bytes: 25769803776
  pci:
    device_id: 0x20B710DE
  # Set both modes to "enabled" to partition the GPU. The sizes on offer are in the MIG table.
  mig:
    mode_current: "disabled"
    mode_pending: "disabled"
    max_gpu_instances: 4
# One entry for each GPU. A block such as power, written here, replaces the whole default block.
devices:
  - index: 0
    uuid: "GPU-20b710de-0000-4000-8000-000000000000"
    pci: {bus_id: "0000:01:00.0"}
