version: "1.0"
system:
  driver_version: "550.163.01"
  nvml_version: "12.550.163.01"
device_defaults:
  nmae: "NVIDIA A30"
  pci: {device_id: 0x20B710DE, subsystem_id: 0x153210DE}
devices:
  - {index: 0, pci: {bus_id: "0000:17:00.0"}}
  - {index: 1, pci: {bus_id: "0000:17:00.0"}}
