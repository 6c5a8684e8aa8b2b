# Two bridged GPUs, the first of them partitioned, and two on another socket
# whose links are down or lead nowhere.
version: "1.0"
system: {driver_version: "550.163.01", nvml_version: "12.550.163.01", cuda_version_major: 12, cuda_version_minor: 4}
device_defaults:
  name: "Example Ampere 80GB"
  architecture: "ampere"
  memory: {total_bytes: 85899345920, free_bytes: 85899345920}
  power: {management_supported: true, default_limit_mw: 300000, enforced_limit_mw: 300000, min_limit_mw: 100000, max_limit_mw: 400000}
  clocks: {graphics_current: 210, graphics_max: 1410, graphics_app: 1095, graphics_app_default: 1095, memory_current: 1215, memory_max: 1215, memory_app: 1215, memory_app_default: 1215}
  supported_clocks:
    memory_clocks:
      - {freq_mhz: 1215, graphics_clocks: [1410, 1095, 210]}
  ecc: {mode_current: "enabled", mode_pending: "enabled"}
  persistence_mode: "enabled"
  mig:
    max_gpu_instances: 4
    supported_profiles:
      - name: "2g.40gb"
        nvml_profile: "2_SLICE"
        profile_id: 5
        instances: 2
        memory_mb: 40448
        multiprocessors: 60
        copy_engines: 3
        decoders: 2
        placements: [{start: 0, size: 2}, {start: 2, size: 2}]
        compute_instances:
          - {nvml_profile: "1_SLICE", instances: 2, multiprocessors: 30, shared_copy_engines: 3, decoders: 2}
          - {nvml_profile: "2_SLICE", instances: 1, multiprocessors: 60, shared_copy_engines: 3, decoders: 2}
      - name: "4g.80gb+gfx"
        nvml_profile: "4_SLICE_GFX"
        profile_id: 32
        instances: 1
        memory_mb: 81152
        multiprocessors: 120
        copy_engines: 6
        placements: [{start: 0, size: 4}]
        compute_instances:
          - {nvml_profile: "4_SLICE", instances: 1, multiprocessors: 120, shared_copy_engines: 6}
devices:
  - index: 0
    uuid: "GPU-00000000-0000-4000-8000-000000000000"
    pci: {bus_id: "0000:1A:00.0"}
    mig:
      mode_current: "enabled"
      mode_pending: "enabled"
      gpu_instances:
        - {profile: "2g.40gb", compute_instances: [{profile: "1c", count: 2}]}
  - index: 1
    uuid: "GPU-00000001-0000-4000-8000-000000000001"
    pci: {bus_id: "0000:2B:00.0"}
    processes:
      - {pid: 4242, type: "C", name: "python", used_memory_mib: 3000}
  - {index: 2, uuid: "GPU-00000002-0000-4000-8000-000000000002", pci: {bus_id: "0000:9C:00.0"}}
  - {index: 3, uuid: "GPU-00000003-0000-4000-8000-000000000003", pci: {bus_id: "0000:AD:00.0"}}
nvlink:
  version: 3
  links_per_gpu: 4
  bandwidth_per_link_mbps: 25781
  defaults: {error_rate: 0.01}
  device_links:
    - index: 0
      links: [{link: 0, state: "active", remote_index: 1}, {link: 1, state: "down", remote_index: 1}, {link: 2, state: "active", remote_index: 1}]
    - index: 1
      links: [{link: 0, state: "active", remote_index: 0}, {link: 1, state: "down", remote_index: 0}, {link: 2, state: "active", remote_index: 0}]
    - index: 2
      links: [{link: 0, state: "active"}]
    - index: 3
      links: [{link: 0, state: "down"}, {link: 1, state: "active"}]
pcie_topology:
  root_complexes:
    - {id: "pci0000:00", numa_node: 0, cpu_affinity: "0-15,32-47,64-79", devices: ["0000:1A:00.0", "0000:2B:00.0"]}
    - {id: "pci0000:90", numa_node: 1, cpu_affinity: "16,18,20,22,24,26", devices: ["0000:9C:00.0"]}
    - {id: "pci0000:a0", numa_node: 1, cpu_affinity: "1200-1300", devices: ["0000:AD:00.0"]}
