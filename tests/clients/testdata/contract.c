// Checks NVML's C contract over node.yaml, through the header's own prototypes.
// "contract PART" runs one part, and prints each check that fails.

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#define EQUAL(got, want) equal(__LINE__, #got, (long long)(got), (long long)(want))
#define OK(call) EQUAL(call, NVML_SUCCESS)
#define FAILS(call, code) EQUAL(call, NVML_ERROR_##code)
#define TEXT(got, want) same_text(__LINE__, got, want)
#define DIRTY(value) memset(&(value), 0x5a, sizeof(value))
// The bytes of a DIRTY value from an offset on are as they were.
#define UNTOUCHED(value, offset) EQUAL(untouched((char *)&(value), offset, sizeof(value)), 1)

static nvmlDevice_t gpu, mig_gpu, peer;

static void equal(int line, const char *what, long long got, long long want) {
    if (got != want) printf("line %d: %s is %lld, want %lld\n", line, what, got, want);
}

static void same_text(int line, const char *got, const char *want) {
    if (strcmp(got, want)) printf("line %d: got \"%s\", want \"%s\"\n", line, got, want);
}

static int untouched(const char *bytes, size_t from, size_t to) {
    while (from < to && bytes[from] == 0x5a) from++;
    return from == to;
}

static long now_ms(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000 + t.tv_nsec / 1000000;
}

static void lifecycle(void) {
    unsigned count;
    char version[NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE];
    OK(nvmlInitWithFlags(0));
    OK(nvmlShutdown());
    OK(nvmlDeviceGetCount_v2(&count));
    EQUAL(count, 3);
    OK(nvmlShutdown());
    FAILS(nvmlDeviceGetCount_v2(&count), UNINITIALIZED);
    FAILS(nvmlDeviceGetIndex(peer, &count), UNINITIALIZED);
    FAILS(nvmlShutdown(), UNINITIALIZED);
    OK(nvmlSystemGetNVMLVersion(version, sizeof version));
    TEXT(nvmlErrorString(NVML_ERROR_NOT_SUPPORTED), "Not Supported");
    TEXT(nvmlErrorString(-5), "Unknown Error");
    EQUAL(nvmlErrorString(NVML_ERROR_TIMEOUT), nvmlErrorString(NVML_ERROR_TIMEOUT));

    // The Kubernetes device plugin keeps handles from one nvmlInit to the next.
    OK(nvmlInit());
    OK(nvmlDeviceGetIndex(peer, &count));
    EQUAL(count, 2);
    FAILS(nvmlDeviceSetDriverModel(peer, NVML_DRIVER_WDM, 0), NOT_SUPPORTED);
}

static void strings(void) {
    char text[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
    const char name[] = "Test GPU 80GB";
    DIRTY(text);
    OK(nvmlDeviceGetName(gpu, text, sizeof name));
    TEXT(text, name);
    UNTOUCHED(text, sizeof name);
    DIRTY(text);
    FAILS(nvmlDeviceGetName(gpu, text, 0), INSUFFICIENT_SIZE);
    UNTOUCHED(text, 0);
    FAILS(nvmlDeviceGetName(gpu, text, sizeof name - 1), INSUFFICIENT_SIZE);
    TEXT(text, "");
    FAILS(nvmlDeviceGetName(gpu, NULL, sizeof text), INVALID_ARGUMENT);
    OK(nvmlDeviceGetGspFirmwareVersion(gpu, text));
    TEXT(text, "580.65.06");

    // Only a process's name is cut to fit.
    DIRTY(text);
    OK(nvmlSystemGetProcessName(4101, text, 7));
    TEXT(text, "python");
    UNTOUCHED(text, 7);

    nvmlHostname_v1_t hostname = {"node-7"};
    OK(nvmlDeviceSetHostname_v1(gpu, &hostname));
    DIRTY(hostname);
    OK(nvmlDeviceGetHostname_v1(gpu, &hostname));
    TEXT(hostname.value, "node-7");

    nvmlDevice_t found;
    OK(nvmlDeviceGetHandleByPciBusId_v2("00000000:3c:00.0", &found));
    EQUAL(found.handle, peer.handle);
    FAILS(nvmlDeviceGetHandleByUUID("GPU-absent", &found), NOT_FOUND);
}

static void lists(void) {
    nvmlProcessInfo_t processes[3];
    unsigned count = 0, clocks[8];
    FAILS(nvmlDeviceGetComputeRunningProcesses_v3(gpu, &count, NULL), INSUFFICIENT_SIZE);
    EQUAL(count, 2);
    DIRTY(processes);
    count = 1;
    FAILS(nvmlDeviceGetComputeRunningProcesses_v3(gpu, &count, processes), INSUFFICIENT_SIZE);
    UNTOUCHED(processes, sizeof *processes);
    count = 3;
    OK(nvmlDeviceGetComputeRunningProcesses_v3(gpu, &count, processes));
    EQUAL(count, 2);
    EQUAL(processes[1].pid, 4102);
    EQUAL(processes[1].usedGpuMemory, 1000 << 20);
    UNTOUCHED(processes, 2 * sizeof *processes);
    FAILS(nvmlDeviceGetComputeRunningProcesses_v3(gpu, &count, NULL), INVALID_ARGUMENT);
    FAILS(nvmlDeviceGetComputeRunningProcesses_v3(peer, &count, NULL), INVALID_ARGUMENT);
    count = 0;
    OK(nvmlDeviceGetComputeRunningProcesses_v3(peer, &count, NULL));
    EQUAL(count, 0);

    // Here a null array is the size query, and the count may be anything.
    nvmlProcessesUtilizationInfo_t busy = {.version = nvmlProcessesUtilizationInfo_v1, .processSamplesCount = 99};
    FAILS(nvmlDeviceGetProcessesUtilizationInfo(gpu, &busy), INSUFFICIENT_SIZE);
    count = 99;
    FAILS(nvmlDeviceGetProcessUtilization(gpu, NULL, &count, 0), INSUFFICIENT_SIZE);
    EQUAL(count, busy.processSamplesCount);

    nvmlValueType_t type;
    nvmlSample_t sample;
    count = 0;
    FAILS(nvmlDeviceGetSamples(gpu, NVML_TOTAL_POWER_SAMPLES, 0, &type, &count, &sample), INVALID_ARGUMENT);
    count = 1;
    OK(nvmlDeviceGetSamples(gpu, NVML_TOTAL_POWER_SAMPLES, 0, &type, &count, &sample));
    EQUAL(sample.sampleValue.uiVal, 123000);

    nvmlProcessDetail_v1_t detail;
    nvmlProcessDetailList_t details = {.version = nvmlProcessDetailList_v1, .mode = NVML_PROCESS_MODE_MPS};
    FAILS(nvmlDeviceGetRunningProcessDetailList(gpu, &details), INSUFFICIENT_SIZE);
    EQUAL(details.numProcArrayEntries, 1);
    details.procArray = &detail;
    OK(nvmlDeviceGetRunningProcessDetailList(gpu, &details));
    EQUAL(detail.pid, 4104);

    count = 8;
    OK(nvmlDeviceGetSupportedGraphicsClocks(gpu, 1593, &count, clocks));
    EQUAL(count, 3);
    EQUAL(clocks[2], 345);

    // These size queries succeed.
    nvmlDevice_t near;
    count = 0;
    OK(nvmlSystemGetTopologyGpuSet(65, &count, NULL));
    EQUAL(count, 1);
    FAILS(nvmlSystemGetTopologyGpuSet(65, &count, NULL), INVALID_ARGUMENT);
    OK(nvmlSystemGetTopologyGpuSet(65, &count, &near));
    EQUAL(near.handle, peer.handle);
    OK(nvmlDeviceGetGpuInstancePossiblePlacements_v2(mig_gpu, 19, NULL, &count));
    EQUAL(count, 7);

    unsigned long cpus[4];
    DIRTY(cpus);
    OK(nvmlDeviceGetCpuAffinity(peer, 3, cpus));
    EQUAL(cpus[0], 0);
    EQUAL(cpus[1], 0xf);
    EQUAL(cpus[2], 0);
    UNTOUCHED(cpus, 3 * sizeof *cpus);

    nvmlPstates_t states[NVML_MAX_GPU_PERF_PSTATES];
    OK(nvmlDeviceGetSupportedPerformanceStates(gpu, states, sizeof states));
    EQUAL(states[0], NVML_PSTATE_0);
    EQUAL(states[NVML_MAX_GPU_PERF_PSTATES - 1], NVML_PSTATE_UNKNOWN);

    nvmlFieldValue_t fields[2] = {{.fieldId = NVML_FI_DEV_POWER_INSTANT}, {.fieldId = 99999}};
    OK(nvmlDeviceGetFieldValues(gpu, 2, fields));
    EQUAL(fields[0].value.uiVal, 123000);
    EQUAL(fields[1].nvmlReturn != NVML_SUCCESS, 1);
    FAILS(nvmlDeviceGetFieldValues(gpu, -1, fields), INVALID_ARGUMENT);
}

static void versions(void) {
    nvmlMemory_v2_t memory = {0};
    FAILS(nvmlDeviceGetMemoryInfo_v2(gpu, &memory), ARGUMENT_VERSION_MISMATCH);
    memory.version = nvmlMemory_v2;
    OK(nvmlDeviceGetMemoryInfo_v2(gpu, &memory));
    EQUAL(memory.version, nvmlMemory_v2);
    EQUAL(memory.reserved, 1 << 30);

    nvmlTemperature_t temperature = {.version = nvmlTemperature_v1, .sensorType = NVML_TEMPERATURE_GPU};
    OK(nvmlDeviceGetTemperatureV(gpu, &temperature));
    EQUAL(temperature.temperature, 41);
    temperature.sensorType = 99;
    FAILS(nvmlDeviceGetTemperatureV(gpu, &temperature), INVALID_ARGUMENT);

    nvmlFanSpeedInfo_t fan = {.version = nvmlFanSpeedInfo_v1, .fan = 1};
    OK(nvmlDeviceGetFanSpeedRPM(gpu, &fan));
    EQUAL(fan.fan, 1);
    EQUAL(fan.speed, 1400);
    fan.fan = 2;
    FAILS(nvmlDeviceGetFanSpeedRPM(gpu, &fan), INVALID_ARGUMENT);

    nvmlGpuFabricInfoV_t fabric;
    DIRTY(fabric);
    fabric.version = nvmlGpuFabricInfo_v2;
    OK(nvmlDeviceGetGpuFabricInfoV(gpu, &fabric));
    EQUAL(fabric.version, nvmlGpuFabricInfo_v2);
    EQUAL(fabric.cliqueId, 7);
    UNTOUCHED(fabric, sizeof(nvmlGpuFabricInfo_v2_t));
    fabric.version = nvmlGpuFabricInfo_v3;
    OK(nvmlDeviceGetGpuFabricInfoV(gpu, &fabric));
    EQUAL(fabric.healthSummary, NVML_GPU_FABRIC_HEALTH_SUMMARY_HEALTHY);

    nvmlGpuInstanceProfileInfo_v2_t v2 = {.version = nvmlGpuInstanceProfileInfo_v2};
    OK(nvmlDeviceGetGpuInstanceProfileInfoV(mig_gpu, NVML_GPU_INSTANCE_PROFILE_3_SLICE, &v2));
    TEXT(v2.name, "MIG 3g.40gb");
    EQUAL(v2.sliceCount, 3);
    nvmlGpuInstanceProfileInfo_v3_t v3 = {.version = nvmlGpuInstanceProfileInfo_v3};
    OK(nvmlDeviceGetGpuInstanceProfileInfoByIdV(mig_gpu, v2.id, (void *)&v3));
    TEXT(v3.name, "MIG 3g.40gb");
    EQUAL(v3.sliceCount, 3);
    EQUAL(v3.version, nvmlGpuInstanceProfileInfo_v3);
}

// Mokka exports these names, and the header does not declare them.
nvmlReturn_t nvmlInit_v1(void);
nvmlReturn_t nvmlDeviceGetPciInfo_v1(nvmlDevice_t, nvmlPciInfo_t *);

// Programs built long ago call the older names with the smaller structs of their day.
static void older(void) {
    nvmlPciInfo_t pci;
    OK(nvmlInit_v1());
    OK(nvmlShutdown());
    DIRTY(pci);
    OK(nvmlDeviceGetPciInfo_v1(gpu, &pci));
    TEXT(pci.busIdLegacy, "0000:1A:00.0");
    UNTOUCHED(pci, offsetof(nvmlPciInfo_t, busId));
    DIRTY(pci);
    OK(nvmlDeviceGetPciInfo(gpu, &pci));
    TEXT(pci.busIdLegacy, "0000:1A:00.0");
    EQUAL(pci.pciDeviceId, 0x233010DE);
    UNTOUCHED(pci, offsetof(nvmlPciInfo_t, busId));
    OK(nvmlDeviceGetPciInfo_v3(gpu, &pci));
    TEXT(pci.busId, "00000000:1A:00.0");

    nvmlProcessInfo_v1_t processes[3];
    unsigned count = 3;
    DIRTY(processes);
    OK(nvmlDeviceGetComputeRunningProcesses(gpu, &count, processes));
    EQUAL(processes[1].pid, 4102);
    UNTOUCHED(processes, 2 * sizeof *processes);

    nvmlDevice_t part;
    nvmlDeviceAttributes_t attributes;
    DIRTY(attributes);
    OK(nvmlDeviceGetMigDeviceHandleByIndex(mig_gpu, 0, &part));
    OK(nvmlDeviceGetAttributes(part, &attributes));
    UNTOUCHED(attributes, offsetof(nvmlDeviceAttributes_t, gpuInstanceSliceCount));
    OK(nvmlDeviceGetAttributes_v2(part, &attributes));
    EQUAL(attributes.gpuInstanceSliceCount, 3);
}

static void handles(void) {
    nvmlGpuInstance_t gi, again, listed[7];
    nvmlComputeInstance_t ci;
    nvmlComputeInstanceInfo_t info;
    unsigned count = 0;
    OK(nvmlDeviceCreateGpuInstance(mig_gpu, 15, &gi));
    OK(nvmlDeviceGetGpuInstances(mig_gpu, 15, listed, &count));
    EQUAL(count, 1);
    EQUAL(listed[0].handle, gi.handle);
    OK(nvmlGpuInstanceCreateComputeInstance(gi, NVML_COMPUTE_INSTANCE_PROFILE_1_SLICE, &ci));
    OK(nvmlComputeInstanceGetInfo_v2(ci, &info));
    EQUAL(info.device.handle, mig_gpu.handle);
    EQUAL(info.gpuInstance.handle, gi.handle);
    EQUAL(info.placement.size, 1);
    FAILS(nvmlGpuInstanceDestroy(gi), IN_USE);
    OK(nvmlComputeInstanceDestroy(ci));
    OK(nvmlGpuInstanceDestroy(gi));
    OK(nvmlDeviceCreateGpuInstance(mig_gpu, 15, &again));
    FAILS(nvmlGpuInstanceDestroy(gi), INVALID_ARGUMENT);

    // Far more than can be live at once.
    nvmlGpmSample_t first, sample;
    OK(nvmlGpmSampleAlloc(&first));
    OK(nvmlGpmSampleFree(first));
    for (int i = 0; i < 20000; i++) {
        OK(nvmlGpmSampleAlloc(&sample));
        FAILS(nvmlGpmSampleFree(first), INVALID_ARGUMENT);
        OK(nvmlGpmSampleFree(sample));
    }
}

static void gpm(void) {
    static nvmlGpmMetricsGet_t get = {.version = NVML_GPM_METRICS_GET_VERSION, .numMetrics = 1};
    nvmlGpmSupport_t support = {.version = NVML_GPM_SUPPORT_VERSION};
    OK(nvmlGpmQueryDeviceSupport(gpu, &support));
    EQUAL(support.isSupportedDevice, 1);
    OK(nvmlGpmSampleAlloc(&get.sample1));
    OK(nvmlGpmSampleAlloc(&get.sample2));
    OK(nvmlGpmSampleGet(gpu, get.sample1));
    usleep(150000); // NVML asks for more than 100 ms between samples
    OK(nvmlGpmSampleGet(gpu, get.sample2));
    get.metrics[0].metricId = NVML_GPM_METRIC_GRAPHICS_UTIL;
    OK(nvmlGpmMetricsGet(&get));
    OK(get.metrics[0].nvmlReturn);
    EQUAL(get.metrics[0].value + 0.5, 37);
}

static void *fail_a_gpu(void *unused) {
    FILE *overrides = fopen(getenv("MOCK_NVML_OVERRIDES"), "w");
    fputs("devices: {\"2\": {failure: {mode: ecc_uncorrectable, xid: {code: 48}}}}\n", overrides);
    fclose(overrides);
    unsigned long long errors = 0;
    while (errors == 0) {
        usleep(1000);
        nvmlDeviceGetTotalEccErrors(peer, NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC, &errors);
    }
    return unused;
}

static void events(void) {
    nvmlEventSet_t set;
    nvmlEventData_t event;
    OK(nvmlEventSetCreate(&set));
    OK(nvmlDeviceRegisterEvents(peer, nvmlEventTypeXidCriticalError, set));
    FAILS(nvmlEventSetWait_v2(set, &event, 0), TIMEOUT);
    long start = now_ms();
    FAILS(nvmlEventSetWait_v2(set, &event, 120), TIMEOUT);
    EQUAL(now_ms() - start >= 120, 1);

    // A wait holds up no other thread, and ends when the event comes.
    pthread_t thread;
    pthread_create(&thread, NULL, fail_a_gpu, NULL);
    DIRTY(event);
    OK(nvmlEventSetWait(set, &event, 100000));
    pthread_join(thread, NULL);
    EQUAL(event.device.handle, peer.handle);
    EQUAL(event.eventType, nvmlEventTypeXidCriticalError);
    EQUAL(event.eventData, 48);
    UNTOUCHED(event, offsetof(nvmlEventData_t, gpuInstanceId));
    OK(nvmlEventSetFree(set));
    FAILS(nvmlEventSetWait_v2(set, &event, 0), INVALID_ARGUMENT);
}

static void system_events(void) {
    nvmlSystemEventSetCreateRequest_t create = {.version = nvmlSystemEventSetCreateRequest_v1};
    OK(nvmlSystemEventSetCreate(&create));
    nvmlSystemRegisterEventRequest_t subscribe = {nvmlSystemRegisterEventRequest_v1, nvmlSystemEventTypeGpuDriverUnbind, create.set};
    OK(nvmlSystemRegisterEvents(&subscribe));
    nvmlSystemEventData_v1_t data[2];
    nvmlSystemEventSetWaitRequest_t wait = {nvmlSystemEventSetWaitRequest_v1, 10, create.set, data, 2};
    FAILS(nvmlSystemEventSetWait(&wait), TIMEOUT);

    nvmlPciInfo_t pci;
    OK(nvmlDeviceGetPciInfo_v3(peer, &pci));
    OK(nvmlDeviceSetPersistenceMode(peer, NVML_FEATURE_DISABLED));
    OK(nvmlDeviceModifyDrainState(&pci, NVML_FEATURE_ENABLED));
    OK(nvmlDeviceRemoveGpu_v2(&pci, NVML_DETACH_GPU_REMOVE, NVML_PCIE_LINK_KEEP));
    OK(nvmlSystemEventSetWait(&wait));
    EQUAL(wait.numEvent, 1);
    EQUAL(data[0].eventType, nvmlSystemEventTypeGpuDriverUnbind);

    nvmlSystemEventSetFreeRequest_t end = {nvmlSystemEventSetFreeRequest_v1, create.set};
    OK(nvmlSystemEventSetFree(&end));
    FAILS(nvmlSystemEventSetWait(&wait), INVALID_ARGUMENT);
}

static void *poll_and_set(void *unused) {
    for (int i = 0; i < 500; i++) {
        nvmlDevice_t found;
        nvmlEventSet_t set;
        unsigned limit;
        OK(nvmlInit_v2());
        OK(nvmlDeviceGetHandleByIndex_v2(0, &found));
        EQUAL(found.handle, gpu.handle);
        if (i % 100 == 0) OK(nvmlDeviceSetPowerManagementLimit(found, 300000));
        OK(nvmlDeviceGetPowerManagementLimit(found, &limit));
        EQUAL(limit, 300000);
        OK(nvmlEventSetCreate(&set));
        OK(nvmlEventSetFree(set));
        OK(nvmlShutdown());
    }
    return unused;
}

static void threads(void) {
    pthread_t all[8];
    OK(nvmlShutdown());
    for (int i = 0; i < 8; i++) pthread_create(&all[i], NULL, poll_and_set, NULL);
    for (int i = 0; i < 8; i++) pthread_join(all[i], NULL);
    OK(nvmlInit_v2());
}

static volatile sig_atomic_t alarms;

static void on_alarm(int number) {
    volatile char frame[32 * 1024];
    for (size_t i = 0; i < sizeof frame; i += 8) frame[i] = number;
    alarms++;
}

// signal() asks for no stack of its own, so the handler runs on the library's.
static void signal_handler(void) {
    struct itimerval often = {{0, 200}, {0, 200}}, off = {0};
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &often, NULL);
    while (alarms < 2000) {
        nvmlProcessInfo_t processes[2];
        unsigned count = 2;
        OK(nvmlDeviceGetComputeRunningProcesses_v3(gpu, &count, processes));
    }
    setitimer(ITIMER_REAL, &off, NULL);
}

// A daemon blocks a signal to wait for it. Another thread that took it would end the process.
static void signal_wait(void) {
    sigset_t term, before;
    int taken;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    OK(pthread_sigmask(SIG_BLOCK, &term, &before));
    EQUAL(sigismember(&before, SIGTERM), 0);
    kill(getpid(), SIGTERM);
    OK(sigwait(&term, &taken));
    EQUAL(taken, SIGTERM);
}

int main(int argc, char **argv) {
    const struct { const char *name; void (*run)(void); } parts[] = {
        {"lifecycle", lifecycle}, {"strings", strings}, {"lists", lists}, {"versions", versions}, {"older", older},
        {"handles", handles}, {"gpm", gpm}, {"events", events}, {"system_events", system_events}, {"threads", threads},
        {"signal_handler", signal_handler}, {"signal_wait", signal_wait},
    };
    // The environment is read at nvmlInit, not at loading, and a failure is not for ever.
    char *profile = strdup(getenv("MOCK_NVML_CONFIG"));
    int saved_stderr = dup(STDERR_FILENO);
    if (!freopen("/dev/null", "w", stderr)) return 1;
    setenv("MOCK_NVML_CONFIG", "/absent.yaml", 1);
    FAILS(nvmlInit_v2(), UNKNOWN);
    FAILS(nvmlDeviceGetHandleByIndex_v2(0, &gpu), UNINITIALIZED);
    dup2(saved_stderr, STDERR_FILENO);
    setenv("MOCK_NVML_CONFIG", profile, 1);

    OK(nvmlInit_v2());
    OK(nvmlDeviceGetHandleByIndex_v2(0, &gpu));
    OK(nvmlDeviceGetHandleByIndex_v2(1, &mig_gpu));
    OK(nvmlDeviceGetHandleByIndex_v2(2, &peer));
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(argv[1], parts[i].name)) continue;
        parts[i].run();
        OK(nvmlShutdown());
        return 0;
    }
    return 2;
}
