gpu:
  mig: {enabled: false}
  failureInjection: {enabled: false}
  dynamicMetrics: {enabled: false}
topology: {enabled: false}
baseline:
  temperature: {base_c: 55, variance_c: 3, ramp_c: 15, ramp_period_sec: 120}
  power: {base_mw: 250000, variance_mw: 25000}
  utilization: {pattern: burst, gpu_min: 0, gpu_max: 100, memory_min: 0, memory_max: 100, burst_period_sec: 30}
