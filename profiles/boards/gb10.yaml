# NVIDIA GB10: the superchip of the DGX Spark, whose GPU shares the CPU's memory.
# Source: nvidia-smi's summary table on a real machine. What it does not show is left out.
# The UUID is made up.
version: "1.0"
system:
  driver_version: "580.95.05"
  nvml_version: "13.580.95.05"
  cuda_version: "13.0"
  cuda_version_major: 13
  cuda_version_minor: 0
# Every GPU starts from these settings.
device_defaults:
  name: "NVIDIA GB10"
  architecture: "blackwell"
  compute_capability: {major: 12, minor: 1}
  # Inferred: 128 GiB, the whole machine's. A real GB10 answers "Not Supported", which the format cannot.
  memory:
    total_bytes: 137438953472
    free_bytes: 137438953472
  # Inferred: with no memory of its own, the GPU needs no window onto it.
  bar1_memory:
    total_bytes: 0
  power:
    current_draw_mw: 11000
  thermal:
    temperature_gpu_c: 45
  performance_state: "P0"
  display:
    mode: "enabled"
    active: "enabled"
  persistence_mode: "enabled"
  compute_mode: "default"
# One entry per GPU. A block here replaces the default one whole.
devices:
  - index: 0
    uuid: "GPU-000010de-0000-4000-8000-000000000000"
    pci: {bus_id: "000F:01:00.0"}
nvlink:
  # Inferred: NVLink-C2C joins the GPU to the CPU.
  c2c_enabled: true
