// Times the calls that a monitoring agent polls, against an empty cgo export.
//
//     bench LIBRARY EMPTY_LIBRARY CALLS
//
// Prints a "name value" pair on each line. Times are the process's CPU time, and
// the best of many short rounds, so that a busy machine does not skew them.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <nvml.h>

enum { GPUS = 8, CALLS_PER_SWEEP = 4 * GPUS, SWEEPS_PER_ROUND = 500 };

static nvmlDevice_t gpus[GPUS];
static int failures;

static __typeof__(nvmlDeviceGetTemperature) *temperature;
static __typeof__(nvmlDeviceGetPowerUsage) *power;
static __typeof__(nvmlDeviceGetMemoryInfo) *memory;
static __typeof__(nvmlDeviceGetUtilizationRates) *utilization;
static int (*empty)(nvmlDevice_t, void *);

static void *load(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return function;
}

static double cpu_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
    return t.tv_sec * 1e9 + t.tv_nsec;
}

static long resident_kib(void) {
    long pages = 0;
    FILE *statm = fopen("/proc/self/statm", "r");
    failures += !statm || fscanf(statm, "%*d %ld", &pages) != 1;
    if (statm) fclose(statm);
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

static void poll_gpu(nvmlDevice_t gpu) {
    unsigned value;
    nvmlMemory_t bytes;
    nvmlUtilization_t rates;
    failures |= temperature(gpu, NVML_TEMPERATURE_GPU, &value) | power(gpu, &value) | memory(gpu, &bytes) |
                utilization(gpu, &rates);
}

static void poll_nothing(nvmlDevice_t gpu) {
    unsigned value;
    failures |= empty(gpu, &value) | empty(gpu, &value) | empty(gpu, &value) | empty(gpu, &value);
}

// Runs a round, and keeps its time per call if it is the best so far.
static void run_round(void (*poll)(nvmlDevice_t), double *best) {
    double start = cpu_ns();
    for (int i = 0; i < SWEEPS_PER_ROUND * GPUS; i++) poll(gpus[i % GPUS]);
    double each = (cpu_ns() - start) / (SWEEPS_PER_ROUND * CALLS_PER_SWEEP);
    if (each < *best) *best = each;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    long idle_kib = resident_kib();
    double start = cpu_ns();
    __typeof__(nvmlInit_v2) *init = load(argv[1], "nvmlInit_v2");
    if (init() != NVML_SUCCESS) return 1;
    printf("startup-ms %f\nstartup-KiB %ld\n", (cpu_ns() - start) / 1e6, resident_kib() - idle_kib);

    __typeof__(nvmlDeviceGetHandleByIndex_v2) *by_index = load(argv[1], "nvmlDeviceGetHandleByIndex_v2");
    for (int i = 0; i < GPUS; i++) failures |= by_index(i, &gpus[i]);
    temperature = load(argv[1], "nvmlDeviceGetTemperature");
    power = load(argv[1], "nvmlDeviceGetPowerUsage");
    memory = load(argv[1], "nvmlDeviceGetMemoryInfo");
    utilization = load(argv[1], "nvmlDeviceGetUtilizationRates");
    empty = load(argv[2], "emptyExport");

    double call_ns = 1e9, empty_ns = 1e9;
    run_round(poll_gpu, &call_ns);
    run_round(poll_nothing, &empty_ns);
    long warm_kib = resident_kib();
    for (long left = atol(argv[3]); left > 0; left -= SWEEPS_PER_ROUND * CALLS_PER_SWEEP) {
        run_round(poll_gpu, &call_ns);
        run_round(poll_nothing, &empty_ns);
    }
    printf("ns/call %f\nns/empty %f\ngrowth-KiB %ld\n", call_ns, empty_ns, resident_kib() - warm_kib);
    if (failures) fprintf(stderr, "a call failed\n");
    return failures != 0;
}
