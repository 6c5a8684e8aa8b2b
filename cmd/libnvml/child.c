//go:build linux && cgo

// Makes the calls of a forked process. Each thread that enters Go keeps one of its
// processors, and in a child nothing takes them back. So one worker thread makes
// all the calls, however many threads the host has.

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "_cgo_export.h"
#include "gate.h"

enum { NVML_ERROR_UNKNOWN = 999 };

static struct child {
    // lock lets one thread at a time use the rest.
    pthread_mutex_t lock;
    // broken, if set, says why Go cannot run here.
    const char *broken;
    int started, reported;
    // A worker posts ready once it has been in Go.
    sem_t ready;
    // A call is handed to the worker thread through these.
    sem_t asked, answered;
    int function, result;
    uintptr_t *args;
    uint64_t waited_ms;
} child;

static void *child_worker(void *unused) {
    // This first call shows whether Go can run at all.
    call_go(CALL_START, NULL);
    sem_post(&child.ready);
    for (;;) {
        gate_wait(&child.asked);
        gate_set_waited_ms(child.waited_ms);
        call_go(CALL_REFRESH, NULL);
        child.result = call_go(child.function, child.args);
        sem_post(&child.answered);
    }
    return unused;
}

// Starts a thread that takes none of the host's signals, and reports whether it could.
static int start_thread(pthread_t *thread, void *(*run)(void *)) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int started = pthread_create(thread, NULL, run, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void *visit_go(void *unused) {
    call_go(CALL_START, NULL);
    gate_sleep_ms(SETTLE_MS);
    return unused;
}

// A new thread enters Go on the goroutine of the thread that ended last. If that one
// ended just after a call, the runtime has asked its goroutine to yield, which would
// hang a child. So a few threads take such goroutines now, yield while that still
// works, and end last. Each generation of children uses up one.
void child_prepare(void) {
    enum { GENERATIONS = 4 };
    pthread_t visitors[GENERATIONS];
    int count = 0;
    while (count < GENERATIONS && start_thread(&visitors[count], visit_go)) count++;
    while (count > 0) pthread_join(visitors[--count], NULL);
}

// Starts the worker, and returns why it cannot work, or NULL.
static const char *start_child_worker(void) {
    // A worker that is told to yield in spite of child_prepare hangs, and the next gets
    // another goroutine. One that was only slow takes turns with it, which does no harm.
    for (int second = 0; second < PATIENCE_SECONDS; second++) {
        pthread_t worker;
        if (!start_thread(&worker, child_worker)) return "it may not start a thread";
        if (gate_wait_seconds(&child.ready, 1)) return NULL;
    }
    return "the copy of Go's runtime in it does not respond";
}

int child_call(int function, uintptr_t *args) {
    int result = NVML_ERROR_UNKNOWN, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&child.lock);
    if (!child.started && !child.broken) child.broken = start_child_worker();
    child.started = 1;
    if (!child.broken) {
        child.function = function, child.args = args, child.waited_ms = gate_waited_ms();
        sem_post(&child.asked);
        gate_wait(&child.answered);
        result = child.result;
    } else if (!child.reported) {
        child.reported = 1;
        dprintf(2, "boardsmith: NVML cannot be used in this forked process, because %s; call exec after fork\n", child.broken);
    }
    pthread_mutex_unlock(&child.lock);
    pthread_setcancelstate(cancel_state, NULL);
    return result;
}

void child_reset(int interrupted) {
    const char *broken = interrupted ? "it was forked in the middle of an NVML call" : child.broken;
    child = (struct child){.lock = PTHREAD_MUTEX_INITIALIZER, .broken = broken};
    sem_init(&child.ready, 0, 0);
    sem_init(&child.asked, 0, 0);
    sem_init(&child.answered, 0, 0);
}
