version: "1.0"
system: {driver_version: "610.1"}
device_defaults:
  clocks:
    graphics_current: 100
    memory_current: 100
    locked_graphics: {min_mhz: 200, max_mhz: 300}
    locked_memory: {min_mhz: 200, max_mhz: 300}
  dynamic_metrics:
    temperature: {base_c: 50, ramp_c: 40, ramp_period_sec: 100}
    power: {base_mw: 5000, variance_mw: 1000}
    utilization: {pattern: burst, gpu_max: 100, memory_max: 100}
  failure: {mode: ecc_uncorrectable, probability: 0.02, after_calls: 100, xid: {code: 48}}
devices:
  - {index: 0, pci: {bus_id: "0000:10:00.0"}}
  - {index: 1, pci: {bus_id: "0000:20:00.0"}}
nvlink:
  links: [{link: 0, remote_pci_bus_id: "0000:20:00.0"}]
  device_links: [{index: 1, links: [{link: 0, remote_pci_bus_id: "0000:10:00.0"}]}]
pcie_topology:
  root_complexes: [{id: a, devices: ["0000:10:00.0", "0000:20:00.0"]}]
