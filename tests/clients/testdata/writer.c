// Raises GPU 0's power limit by a milliwatt at a time until it is killed, and
// prints each limit once it is set.

#include <stdio.h>

#include <nvml.h>

int main(void) {
    nvmlDevice_t gpu;
    if (nvmlInit() || nvmlDeviceGetHandleByIndex(0, &gpu)) return 1;
    for (unsigned limit = 200000; nvmlDeviceSetPowerManagementLimit(gpu, limit) == NVML_SUCCESS; limit++) {
        printf("%u\n", limit);
        fflush(stdout);
    }
    return 1;
}
