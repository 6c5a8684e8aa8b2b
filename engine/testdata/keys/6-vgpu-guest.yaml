version: "1.0"
system: {driver_version: "610.1", num_devices: 1}
device_defaults:
  failure: {mode: ecc_uncorrectable, after_calls: 200}
  virtualization:
    mode: vgpu
    vgpu:
      guest: {host_driver_version: "580.1", host_driver_branch: r580, license: {product: a, expiry: "2030-01-02T03:04:05Z"}}
