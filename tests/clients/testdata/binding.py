"""Reads and changes node.yaml through NVIDIA's Python binding, and prints what it sees."""

import pynvml as nv


def error_of(call, *args):
    try:
        call(*args)
    except nv.NVMLError as error:
        return type(error).__name__
    return "no error"


nv.nvmlInit()
print("driver", nv.nvmlSystemGetDriverVersion(), nv.nvmlSystemGetCudaDriverVersion())
gpu, mig_gpu, peer = (nv.nvmlDeviceGetHandleByIndex(i) for i in range(nv.nvmlDeviceGetCount()))
print("gpu", nv.nvmlDeviceGetName(gpu), nv.nvmlDeviceGetUUID(gpu), nv.nvmlDeviceGetPciInfo(gpu).busId)
memory = nv.nvmlDeviceGetMemoryInfo(gpu, version=nv.nvmlMemory_v2)
print("memory", memory.total >> 20, memory.reserved >> 20, memory.used >> 20)
print("temperature", nv.nvmlDeviceGetTemperatureV(gpu, nv.NVML_TEMPERATURE_GPU))
print("utilization", nv.nvmlDeviceGetUtilizationRates(gpu).gpu)
print("clocks", nv.nvmlDeviceGetSupportedMemoryClocks(gpu), nv.nvmlDeviceGetSupportedGraphicsClocks(gpu, 1593))
for process in nv.nvmlDeviceGetComputeRunningProcesses(gpu):
    print("process", process.pid, nv.nvmlSystemGetProcessName(process.pid), process.usedGpuMemory >> 20)
print("samples", [(s.pid, s.smUtil) for s in nv.nvmlDeviceGetProcessUtilization(gpu, 0) if s.smUtil])
print("power field", nv.nvmlDeviceGetFieldValues(gpu, [nv.NVML_FI_DEV_POWER_INSTANT])[0].value.uiVal)
print("link to", nv.nvmlDeviceGetNvLinkRemotePciInfo(gpu, 1).busId)
print("cpus", list(nv.nvmlDeviceGetCpuAffinity(peer, 2)))

row = nv.nvmlDeviceGetGpuInstanceProfileInfo(mig_gpu, nv.NVML_GPU_INSTANCE_PROFILE_1_SLICE_REV2)
instance = nv.nvmlDeviceCreateGpuInstance(mig_gpu, row.id)
nv.nvmlGpuInstanceCreateComputeInstance(instance, nv.NVML_COMPUTE_INSTANCE_PROFILE_1_SLICE)
print("created", row.name, nv.nvmlDeviceGetName(nv.nvmlDeviceGetMigDeviceHandleByIndex(mig_gpu, 2)))

events = nv.nvmlEventSetCreate()
nv.nvmlDeviceRegisterEvents(gpu, nv.nvmlEventTypeXidCriticalError, events)
print(error_of(nv.nvmlEventSetWait, events, 1), error_of(nv.nvmlDeviceGetHandleByIndex, 3))
nv.nvmlDeviceSetPowerManagementLimit(peer, 321000)
nv.nvmlShutdown()
print(error_of(nv.nvmlDeviceGetCount))
