//go:build linux && cgo

// Starts Go's runtime without changing the host's signals or limits. The runtime
// starts in a constructor of its own, which runs between the two here.

#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "_cgo_export.h"
#include "gate.h"

static sigset_t host_mask;
static struct sigaction host_urgent, host_pipe;
static struct rlimit host_files;
static sem_t started;

// The runtime's threads inherit this mask. On one of them, a SIGTERM that the host
// has blocked in order to wait for it would end the process, and a handler would
// overrun a goroutine's small stack.
__attribute__((constructor(101))) static void before_runtime(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &host_mask);
    sigaction(SIGURG, NULL, &host_urgent);
    sigaction(SIGPIPE, NULL, &host_pipe);
    getrlimit(RLIMIT_NOFILE, &host_files);
    gate_open();
}

static void *start_and_tick(void *unused) {
    // This returns once Go's packages are initialized. One of them raises the limit.
    call_go(CALL_START, NULL);
    setrlimit(RLIMIT_NOFILE, &host_files);
    gate_tick(&started);
    return unused;
}

// Constructors with no priority run in link order, and Go's object comes first.
__attribute__((constructor)) static void after_runtime(void) {
    // The runtime has taken these two signals. The library needs neither, and the
    // host's children inherit an ignored signal but not a handled one.
    sigaction(SIGPIPE, &host_pipe, NULL);
    // A host written in Go preempts its goroutines with SIGURG. The runtime here
    // still sends some, so a handler gets it back only if it has its own stack.
    if (host_urgent.sa_flags & SA_ONSTACK || host_urgent.sa_handler == SIG_IGN) sigaction(SIGURG, &host_urgent, NULL);

    pthread_t ticker;
    sem_init(&started, 0, 0);
    if (pthread_create(&ticker, NULL, start_and_tick, NULL) != 0) {
        // Go's runtime, too, ends the process if it cannot start a thread.
        fputs("boardsmith: cannot start a thread\n", stderr);
        abort();
    }
    // The wait has a limit, because some versions of glibc keep the runtime from
    // starting its threads until dlopen has returned.
    gate_wait_seconds(&started, PATIENCE_SECONDS);
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
}
