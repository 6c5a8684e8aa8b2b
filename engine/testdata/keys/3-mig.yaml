version: "1.0"
system: {driver_version: "610.1"}
device_defaults:
  mig:
    mode_current: enabled
    max_gpu_instances: 7
    supported_profiles:
      - name: half
        nvml_profile: 2_SLICE
        profile_id: 0
        instances: 2
        memory_mb: 100
        placements: [{start: 0, size: 2}, {start: 2, size: 2}, {start: 4, size: 2}]
        compute_instances: [{nvml_profile: 1_SLICE, instances: 2}, {nvml_profile: 2_SLICE, instances: 1}]
      - name: quarter
        nvml_profile: 1_SLICE
        profile_id: 1
        instances: 2
        memory_mb: 50
        placements: [{start: 0, size: 1}]
        compute_instances: [{nvml_profile: 1_SLICE, instances: 1}]
    gpu_instances:
      - {profile: half, compute_instances: [{profile: 1c}]}
      - {profile_id: 0, compute_instances: [{profile_id: 0}]}
devices:
  - {index: 0}
