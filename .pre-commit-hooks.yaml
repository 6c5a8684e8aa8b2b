- id: boardsmith
  name: Check GPU board profiles
  description: Checks mock NVML profiles, MIG tables, overrides and cluster topologies, and passes over other YAML.
  language: golang
  entry: boardsmith validate --skip-unknown
  types_or: [yaml, json]
  # A profile and its table are checked together, so two runs must not fix one file at once.
  require_serial: true

- id: boardsmith-system
  name: Check GPU board profiles
  description: The same check with the boardsmith that is on PATH.
  language: system
  entry: boardsmith validate --skip-unknown
  types_or: [yaml, json]
  require_serial: true
