version: "1.0"
system:
  driver_version: "550.163.01"
  num_devices: 2
device_defaults:
  name: "NVIDIA A30"
  architecture: "ampere"
  compute_capability: {major: 8, minor: 0}
  memory: {total_bytes: 25769803776, free_bytes: 25769803776}
  pci: {device_id: 0x20B710DE}
  clocks: {sm_max: 1440}
  power: {min_limit_mw: 100000, max_limit_mw: 165000, default_limit_mw: 165000, enforced_limit_mw: 165000}
  mig: {max_gpu_instances: 4}
