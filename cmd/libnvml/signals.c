//go:build linux && cgo

// Keeps Go's runtime from taking the host's signals. The runtime starts in a
// constructor of its own, which runs between the two here.

#include <signal.h>
#include <stddef.h>

static sigset_t host_mask;
static struct sigaction host_urgent;

// The runtime's threads inherit this mask. On one of them, a SIGTERM that the host
// has blocked in order to wait for it would end the process, and a handler would
// overrun a goroutine's small stack.
__attribute__((constructor(101))) static void before_runtime(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &host_mask);
    sigaction(SIGURG, NULL, &host_urgent);
}

// Constructors with no priority run in link order, and Go's object comes first.
__attribute__((constructor)) static void after_runtime(void) {
    // A host written in Go preempts its goroutines with SIGURG, which the runtime
    // here has just taken and would not pass on. The library can do without it,
    // since all its loops end. It still sends some, so the handler needs its own stack.
    if (host_urgent.sa_flags & SA_ONSTACK) sigaction(SIGURG, &host_urgent, NULL);
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
}
