// The way from a C export into Go. See gate.c.

#pragma once

#include <semaphore.h>
#include <stdint.h>

#define HIDDEN __attribute__((visibility("hidden")))

// The functions of nvml.h are numbered from 0. These are the others.
enum {
    CALL_START = -1,
    CALL_REFRESH = -2,
    CALL_ERROR_STRING = -3,
    CALL_GET_EXPORT_TABLE = -4,
    CALL_TABLE_SLOT = -5,
};

// Go returns this, which is no nvmlReturn_t, to have a call repeated after a pause.
enum { POLL_AGAIN = -1 };

enum {
    // How long after a call the runtime's own threads still take its locks.
    SETTLE_MS = 25,
    // How long the library waits for something that may never happen.
    PATIENCE_SECONDS = 5,
};

// Runs the Go function with this number, and returns its nvmlReturn_t.
HIDDEN int gate_call(int function, uintptr_t *args);
#define CALL(function, ...) gate_call(function, (uintptr_t[]){__VA_ARGS__})

// How long this thread's call has been repeating because of POLL_AGAIN.
HIDDEN uint64_t gate_waited_ms(void);
HIDDEN void gate_set_waited_ms(uint64_t ms);

// Reports whether this process is a forked copy of the one that loaded the library.
HIDDEN int gate_forked(void);

// Readies the gate. It comes before any call.
HIDDEN void gate_open(void);

// Posts ready, and then keeps track of time for the gate. It never returns.
HIDDEN void gate_tick(sem_t *ready);

// Sleeps for less than a second, whatever signals come.
HIDDEN void gate_sleep_ms(long ms);

// Waits for a semaphore, whatever signals come.
HIDDEN void gate_wait(sem_t *semaphore);

// Waits for a semaphore until the time is up, and reports whether it was posted.
HIDDEN int gate_wait_seconds(sem_t *semaphore, int seconds);

// Enters Go without the gate.
#define call_go(function, args) boardsmithCall(function, (uintptr_t)(args))

// Readies Go's runtime for a child, before the fork. It takes SETTLE_MS.
HIDDEN void child_prepare(void);

// Makes a call in a forked process, or refuses it if Go cannot run there.
HIDDEN int child_call(int function, uintptr_t *args);

// Begins a forked process. interrupted says that the fork came in the middle of a call.
HIDDEN void child_reset(int interrupted);
