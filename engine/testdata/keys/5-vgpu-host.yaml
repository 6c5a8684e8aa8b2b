version: "1.0"
system: {driver_version: "610.1", num_devices: 1}
device_defaults:
  virtualization:
    mode: host_vgpu
    host_vgpu_mode: sriov
    vgpu:
      types: [{id: 1, name: a, framebuffer_mib: 1, max_instances: 4}, {id: 7, name: a1, framebuffer_mib: 2, max_instances: 4}]
      instances: [{type: a}]
