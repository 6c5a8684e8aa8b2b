version: 1
supported_profiles:
  - name: "2g.12gb"
    nvml_profile: "2_SLICE"
    profile_id: 5
    instances: 2
    memory_mb: 11968
    multiprocessors: 28
    placements: [{start: 0, size: 2}, {start: 2, size: 2}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 2, multiprocessors: 14}
      - {nvml_profile: "2_SLICE", instances: 1, multiprocessors: 28}
  - name: "4g.24gb"
    nvml_profile: "4_SLICE"
    profile_id: 0
    instances: 1
    memory_mb: 24000
    multiprocessors: 56
    placements: [{start: 0, size: 4}]
    compute_instances:
      - {nvml_profile: "4_SLICE", instances: 1, multiprocessors: 56}
