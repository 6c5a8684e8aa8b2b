// Calls every export with good and bad arguments, over node.yaml. Prints each
// breach of the contract, then the number of calls made.

#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

enum kind { END, NUMBER, POINTER, LIST, DEVICE, GPU_INSTANCE, COMPUTE_INSTANCE, EVENT_SET, GPM_SAMPLE, KINDS };
enum { MAX_PARAMS = 6, ROOM = 256 * 1024, CANARY = 0x5a, CANARY_BYTES = 256 };

// For a pointer, size is that of what it points to, and tag its version tag.
struct param { enum kind kind; size_t size; unsigned tag; };
struct export { const char *name; void *function; struct param params[MAX_PARAMS + 1]; };

// The test writes this from the header: "static struct export exports[]".
#include "exports.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static char *buffers[MAX_PARAMS]; // each is followed by a page that faults
static uintptr_t live[KINDS], stale[KINDS], args[MAX_PARAMS];
static long calls;

static int named(const struct export *e, const char *part) { return strstr(e->name, part) != NULL; }

// Every parameter travels in an integer register, so one prototype serves all.
static nvmlReturn_t call(const struct export *e) {
    nvmlReturn_t (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t) = e->function;
    nvmlReturn_t ret = function(args[0], args[1], args[2], args[3], args[4], args[5]);
    if (ret == NVML_ERROR_UNKNOWN) printf("%s: ERROR_UNKNOWN\n", e->name);
    calls++;
    return ret;
}

// Makes one handle of each kind.
static void make_handles(uintptr_t *handles) {
    nvmlDevice_t mig_gpu = {0};
    nvmlGpuInstance_t gi = {0};
    nvmlComputeInstance_t ci = {0};
    nvmlEventSet_t set = {0};
    nvmlGpmSample_t sample = {0};
    nvmlDeviceGetHandleByIndex_v2(1, &mig_gpu);
    nvmlDeviceCreateGpuInstance(mig_gpu, 19, &gi);
    nvmlGpuInstanceCreateComputeInstance(gi, 0, &ci);
    nvmlEventSetCreate(&set);
    nvmlGpmSampleAlloc(&sample);
    handles[DEVICE] = (uintptr_t)mig_gpu.handle;
    handles[GPU_INSTANCE] = (uintptr_t)gi.handle;
    handles[COMPUTE_INSTANCE] = (uintptr_t)ci.handle;
    handles[EVENT_SET] = (uintptr_t)set.handle;
    handles[GPM_SAMPLE] = (uintptr_t)sample.handle;
    for (enum kind k = DEVICE; k < KINDS; k++)
        if (!handles[k]) printf("cannot make a handle of kind %d\n", k);
}

static void free_handles(const uintptr_t *handles) {
    nvmlComputeInstanceDestroy((nvmlComputeInstance_t){(void *)handles[COMPUTE_INSTANCE]});
    nvmlGpuInstanceDestroy((nvmlGpuInstance_t){(void *)handles[GPU_INSTANCE]});
    nvmlEventSetFree((nvmlEventSet_t){(void *)handles[EVENT_SET]});
    nvmlGpmSampleFree((nvmlGpmSample_t){(void *)handles[GPM_SAMPLE]});
}

// Fills args with live handles, the number, and well-tagged structs of fill bytes.
static void prepare(const struct export *e, uintptr_t number, int fill) {
    if (named(e, "SetMigMode")) number = 1; // turning it off would end the live handles
    for (int i = 0; e->params[i].kind; i++) {
        struct param p = e->params[i];
        args[i] = p.kind == NUMBER ? number : live[p.kind];
        if (p.kind != POINTER && p.kind != LIST) continue;
        args[i] = (uintptr_t)buffers[i];
        memset(buffers[i], fill, p.size);
        memset(buffers[i] + p.size, CANARY, CANARY_BYTES);
        if (p.tag) memcpy(buffers[i], &p.tag, sizeof p.tag);
    }
}

static void expect(const struct export *e, nvmlReturn_t want, const char *why, int i) {
    nvmlReturn_t got = call(e);
    if (got != want) printf("%s: %s (parameter %d, %#lx): got %d, want %d\n", e->name, why, i, args[i], got, want);
}

static void try_handles(const struct export *e, int i) {
    enum kind kind = e->params[i].kind;
    uintptr_t bad[] = {0, 1, 0xdeadbeef, -1, (uintptr_t)&calls, live[kind] + 1, stale[kind],
                       live[kind == DEVICE ? EVENT_SET : DEVICE]};
    for (size_t b = 0; b < COUNT(bad); b++) {
        prepare(e, 0, 0);
        args[i] = bad[b];
        expect(e, NVML_ERROR_INVALID_ARGUMENT, "bad handle", i);
    }
}

static void try_pointers(const struct export *e, int i) {
    uintptr_t bad[] = {0, 1, (uintptr_t)buffers[i] + ROOM, 0x7fffffffffffff00, -1};
    for (size_t b = 0; b < COUNT(bad); b++) {
        prepare(e, 0, 0);
        args[i] = bad[b];
        // A list with room for nothing is never touched, and one call takes either of two pointers.
        int optional = e->params[i].kind == LIST || (!args[i] && named(e, "GetGpuOperationMode"));
        if (call(e) == NVML_SUCCESS && !optional)
            printf("%s: succeeded with %#lx for parameter %d\n", e->name, args[i], i);
    }
    if (!e->params[i].tag) return;
    prepare(e, 0, 0);
    buffers[i][3] = 0x7f;
    nvmlReturn_t ret = call(e);
    if (ret != NVML_ERROR_ARGUMENT_VERSION_MISMATCH && ret != NVML_ERROR_NOT_SUPPORTED)
        printf("%s: got %d for a version from the future\n", e->name, ret);
}

static void try_values(const struct export *e) {
    uintptr_t numbers[] = {0, 1, 2, 19, 0x7fffffff, 0xffffffff, -1};
    for (size_t n = 0; n < (named(e, "Wait") ? 2 : COUNT(numbers)); n++) {
        // Ones make every count huge, and every pointer within a struct wild.
        for (int fill = 0; fill <= (named(e, "Wait") ? 0 : 0xff); fill += 0xff) {
            prepare(e, numbers[n], fill);
            call(e);
            for (int i = 0; e->params[i].kind; i++)
                for (int at = 0; e->params[i].kind == POINTER && at < CANARY_BYTES; at++)
                    if (buffers[i][e->params[i].size + at] != CANARY) {
                        printf("%s: wrote past parameter %d\n", e->name, i);
                        break;
                    }
        }
    }
}

static int works_uninitialized(const struct export *e) {
    return named(e, "nvmlInit") || named(e, "SystemGetDriver") || named(e, "NVMLVersion") || named(e, "CudaDriverVersion");
}

static void expect_uninitialized(const char *when) {
    for (const struct export *e = exports; e < exports + COUNT(exports); e++) {
        prepare(e, 0, 0);
        if (!works_uninitialized(e)) expect(e, NVML_ERROR_UNINITIALIZED, when, 0);
    }
}

static void try_export(const struct export *e, unsigned gpu_index) {
    nvmlDeviceGetHandleByIndex_v2(gpu_index, (nvmlDevice_t *)&live[DEVICE]);
    for (int i = 0; e->params[i].kind; i++) {
        if (e->params[i].kind >= DEVICE) try_handles(e, i);
        if (e->params[i].kind == POINTER || e->params[i].kind == LIST) try_pointers(e, i);
    }
    // New instances would take the room that make_handles needs.
    if (!named(e, "nvmlDeviceCreateGpuInstance")) try_values(e);
    if (named(e, "Destroy") || named(e, "Free")) {
        free_handles(live);
        make_handles(live);
    }
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; i < MAX_PARAMS; i++) {
        buffers[i] = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mprotect(buffers[i], ROOM, PROT_READ | PROT_WRITE)) return 1;
    }
    expect_uninitialized("before nvmlInit");
    if (nvmlInit_v2() != NVML_SUCCESS) return 1;

    make_handles(stale);
    nvmlDevice_t mig_device = {0};
    nvmlDeviceGetMigDeviceHandleByIndex((nvmlDevice_t){(void *)stale[DEVICE]}, 2, &mig_device);
    if (!mig_device.handle) printf("cannot make a MIG device\n");
    free_handles(stale);
    stale[DEVICE] = (uintptr_t)mig_device.handle;
    make_handles(live);

    for (const struct export *e = exports; e < exports + COUNT(exports); e++) {
        if (named(e, "nvmlInit") || named(e, "nvmlShutdown")) continue;
        for (unsigned gpu = 0; gpu < (e->params[0].kind == DEVICE ? 3 : 1); gpu++) try_export(e, gpu);
    }
    if (nvmlShutdown() != NVML_SUCCESS) return 1;
    expect_uninitialized("after nvmlShutdown");
    fprintf(stderr, "%ld calls\n", calls);
    return 0;
}
