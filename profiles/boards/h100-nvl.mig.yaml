# The MIG profiles of the H100 NVL, from published nvidia-smi mig -lgip and -lgipp listings.
# Mokka refuses the real memory of the 1g and 2g rows, so they have the nearest that it accepts.
# Inferred: the compute instances narrower than their row.
version: 1
supported_profiles:
  - name: "1g.12gb"
    nvml_profile: "1_SLICE"
    profile_id: 19
    instances: 7
    memory_mb: 11264  # really 10880
    multiprocessors: 16
    copy_engines: 1
    decoders: 1
    jpeg: 1
    placements: [{start: 0, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}, {start: 4, size: 1}, {start: 5, size: 1}, {start: 6, size: 1}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 1, multiprocessors: 16, shared_copy_engines: 1, decoders: 1, jpeg: 1}
  - name: "1g.12gb+me"
    nvml_profile: "1_SLICE_REV1"
    profile_id: 20
    instances: 1
    memory_mb: 11264  # really 10880
    multiprocessors: 16
    copy_engines: 1
    decoders: 1
    jpeg: 1
    ofa: 1
    placements: [{start: 0, size: 1}, {start: 1, size: 1}, {start: 2, size: 1}, {start: 3, size: 1}, {start: 4, size: 1}, {start: 5, size: 1}, {start: 6, size: 1}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 1, multiprocessors: 16, shared_copy_engines: 1, decoders: 1, jpeg: 1, ofa: 1}
  - name: "1g.24gb"
    nvml_profile: "1_SLICE_REV2"
    profile_id: 15
    instances: 4
    memory_mb: 23040  # really 22016
    multiprocessors: 26
    copy_engines: 1
    decoders: 1
    jpeg: 1
    placements: [{start: 0, size: 2}, {start: 2, size: 2}, {start: 4, size: 2}, {start: 6, size: 2}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 1, multiprocessors: 26, shared_copy_engines: 1, decoders: 1, jpeg: 1}
  - name: "2g.24gb"
    nvml_profile: "2_SLICE"
    profile_id: 14
    instances: 3
    memory_mb: 23040  # really 22016
    multiprocessors: 32
    copy_engines: 2
    decoders: 2
    jpeg: 2
    placements: [{start: 0, size: 2}, {start: 2, size: 2}, {start: 4, size: 2}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 2, multiprocessors: 16, shared_copy_engines: 2, decoders: 2, jpeg: 2}
      - {nvml_profile: "2_SLICE", instances: 1, multiprocessors: 32, shared_copy_engines: 2, decoders: 2, jpeg: 2}
  - name: "3g.47gb"
    nvml_profile: "3_SLICE"
    profile_id: 9
    instances: 2
    memory_mb: 47232
    multiprocessors: 60
    copy_engines: 3
    decoders: 3
    jpeg: 3
    placements: [{start: 0, size: 4}, {start: 4, size: 4}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 3, multiprocessors: 16, shared_copy_engines: 3, decoders: 3, jpeg: 3}
      - {nvml_profile: "2_SLICE", instances: 1, multiprocessors: 32, shared_copy_engines: 3, decoders: 3, jpeg: 3}
      - {nvml_profile: "3_SLICE", instances: 1, multiprocessors: 60, shared_copy_engines: 3, decoders: 3, jpeg: 3}
  - name: "4g.47gb"
    nvml_profile: "4_SLICE"
    profile_id: 5
    instances: 1
    memory_mb: 47232
    multiprocessors: 64
    copy_engines: 4
    decoders: 4
    jpeg: 4
    placements: [{start: 0, size: 4}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 4, multiprocessors: 16, shared_copy_engines: 4, decoders: 4, jpeg: 4}
      - {nvml_profile: "2_SLICE", instances: 2, multiprocessors: 32, shared_copy_engines: 4, decoders: 4, jpeg: 4}
      - {nvml_profile: "4_SLICE", instances: 1, multiprocessors: 64, shared_copy_engines: 4, decoders: 4, jpeg: 4}
  - name: "7g.94gb"
    nvml_profile: "7_SLICE"
    profile_id: 0
    instances: 1
    memory_mb: 94848
    multiprocessors: 132
    copy_engines: 8
    decoders: 7
    jpeg: 7
    ofa: 1
    placements: [{start: 0, size: 8}]
    compute_instances:
      - {nvml_profile: "1_SLICE", instances: 7, multiprocessors: 16, shared_copy_engines: 8, decoders: 7, jpeg: 7, ofa: 1}
      - {nvml_profile: "2_SLICE", instances: 3, multiprocessors: 32, shared_copy_engines: 8, decoders: 7, jpeg: 7, ofa: 1}
      - {nvml_profile: "3_SLICE", instances: 2, multiprocessors: 48, shared_copy_engines: 8, decoders: 7, jpeg: 7, ofa: 1}
      - {nvml_profile: "4_SLICE", instances: 1, multiprocessors: 64, shared_copy_engines: 8, decoders: 7, jpeg: 7, ofa: 1}
      - {nvml_profile: "7_SLICE", instances: 1, multiprocessors: 132, shared_copy_engines: 8, decoders: 7, jpeg: 7, ofa: 1}
