# Each file here sets what other keys need before they can make a difference.
version: "1.0"
system: {driver_version: "610.1", cuda_version_major: 13, hic: [{id: 1}]}
device_defaults:
  architecture: blackwell
  memory: {total_bytes: 1000}
  pcie: {max_link_gen: 4}
  power:
    max_limit_mw: 1000
    enforced_limit_mw: 1000
    workload_power_profiles: {supported: [{id: 0, conflicts: [1]}, {id: 1}], requested: [0]}
    smoothing: {profiles: {"0": {}}}
  thermal: {temperature_gpu_c: 40, slowdown_threshold_c: 90}
  fan: {count: 2, speed_percent: "30", controls: [{fan: 0, policy: manual, speed_percent: 50}]}
  clocks:
    graphics_current: 100
    memory_current: 100
  supported_clocks: {memory_clocks: [{freq_mhz: 1, graphics_clocks: [1]}]}
  utilization: {gpu: 50}
  ecc: {mode_current: enabled}
  retired_pages: {single_bit_retirement: {addresses: ["0x1"]}, double_bit_retirement: {addresses: ["0x1"]}}
  accounting: {mode: enabled, terminated: [{pid: 2}]}
  processes: [{pid: 1}]
  nvlink_error: {rate: 2, links: [0]}
devices:
  - {index: 0, pci: {bus_id: "0000:10:00.0"}}
  - {index: 1, pci: {bus_id: "0000:20:00.0"}}
nvlink:
  version: 5
  links_per_gpu: 2
  bandwidth_per_link_mbps: 50000
  switches: [{bdf: "0000:30:00.0"}]
  bw_mode: {scope: device, supported: [0, 1, 2]}
