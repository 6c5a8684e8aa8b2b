//go:build linux && cgo

// Every call passes through here on its way into Go, for two reasons.
//
// Time. Go's timers need descriptors that a host may close, so the library sets
// none. A C thread instead marks the state as stale a few milliseconds after a
// call, and the next call lets Go catch up first. Waiting for events is done here too.
//
// Fork. A child gets a copy of Go's runtime without its threads. That copy can
// still run code on one thread, provided that no call was under way at the fork
// and that nothing needs the scheduler or the garbage collector. So a fork waits
// until the runtime is at rest, and a child makes its calls through child.c.

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "_cgo_export.h"
#include "gate.h"

// How long the state stays fresh, and the pause between two polls of a wait.
enum { TICK_MS = 5 };

// Any of these flags takes a call off the fast path.
enum { STALE = 1, FORKING = 2, FORKED = 4 };
static atomic_uint flags = STALE;

// A call on the slow path is counted in slow_calls. On the fast path a thread marks
// a slot of its own instead, which costs less. With no slot free, it takes the slow path.
static atomic_int slow_calls;
enum { SLOTS = 1024 };
static struct slot {
    _Alignas(64) atomic_int busy;
    atomic_int taken;
} slots[SLOTS];
// slot_claims counts the threads that have had a slot, and slot_key frees one when its thread ends.
static _Atomic uint64_t slot_claims;
static pthread_key_t slot_key;
static _Thread_local struct slot *own_slot __attribute__((tls_model("initial-exec")));

// last_active_ms is when Go last ran, provided that STALE is set.
static _Atomic uint64_t last_active_ms;

// fork_lock is held while FORKING is set.
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t tick_wanted;
static _Thread_local uint64_t waited_ms;

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000ull + now.tv_nsec / 1000000;
}

void gate_sleep_ms(long ms) {
    struct timespec left = {0, ms * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

void gate_wait(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) continue;
}

uint64_t gate_waited_ms(void) { return waited_ms; }

void gate_set_waited_ms(uint64_t ms) { waited_ms = ms; }

int gate_forked(void) { return (flags & FORKED) != 0; }

void gate_tick(sem_t *ready) {
    last_active_ms = now_ms();
    sem_post(ready);
    for (;;) {
        gate_wait(&tick_wanted);
        gate_sleep_ms(TICK_MS);
        last_active_ms = now_ms();
        flags |= STALE;
    }
}

static inline unsigned current_flags(void) { return atomic_load_explicit(&flags, memory_order_acquire); }

// This needs no fence. The fast path is open only just after a call, and then a
// fork waits for milliseconds before it trusts the marks.
static inline void mark_busy(int busy) {
    atomic_store_explicit(&own_slot->busy, busy, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

static void claim_slot(void) {
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (slot->taken || atomic_exchange(&slot->taken, 1)) continue;
        own_slot = slot;
        slot_claims++;
        pthread_setspecific(slot_key, slot);
        return;
    }
}

static void free_slot(void *slot) {
    own_slot = NULL;
    ((struct slot *)slot)->taken = 0;
}

// Makes a call, whatever the flags are.
static int run_guarded(int function, uintptr_t *args) {
    for (slow_calls++; flags & FORKING; slow_calls++) {
        slow_calls--;
        pthread_mutex_lock(&fork_lock);
        pthread_mutex_unlock(&fork_lock);
    }
    if (flags & STALE) {
        call_go(CALL_REFRESH, NULL);
        if (atomic_fetch_and(&flags, ~STALE) & STALE) sem_post(&tick_wanted);
    }
    int result = flags & FORKED ? child_call(function, args) : call_go(function, args);
    last_active_ms = now_ms();
    slow_calls--;
    return result;
}

// Between its polls a wait is not busy, so it holds up neither a fork nor a child's worker.
static int poll_while_asked(int result, int function, uintptr_t *args) {
    for (uint64_t start = now_ms() + 1; result == POLL_AGAIN;) {
        gate_sleep_ms(TICK_MS);
        waited_ms = now_ms() - start;
        result = run_guarded(function, args);
    }
    waited_ms = 0;
    return result;
}

__attribute__((noinline)) static int call_slowly(int function, uintptr_t *args) {
    if (own_slot) {
        mark_busy(0);
    } else {
        claim_slot();
    }
    return poll_while_asked(run_guarded(function, args), function, args);
}

__attribute__((noinline)) static int finish_slowly(int result, int function, uintptr_t *args) {
    last_active_ms = now_ms();
    mark_busy(0);
    return poll_while_asked(result, function, args);
}

int gate_call(int function, uintptr_t *args) {
    if (!own_slot) return call_slowly(function, args);
    mark_busy(1);
    if (current_flags()) return call_slowly(function, args);
    int result = call_go(function, args);
    if (current_flags() || result == POLL_AGAIN) return finish_slowly(result, function, args);
    mark_busy(0);
    return result;
}

static int any_busy(void) {
    for (unsigned i = 0; i < SLOTS; i++) {
        if (slots[i].busy) return 1;
    }
    return slow_calls > 0;
}

// interrupted is set if the fork went ahead in the middle of a call.
static int interrupted;

// prepared_for is what last_active_ms was at the last fork.
static uint64_t prepared_for;

// Waits until no call has been under way for quiet_ms, and reports whether the calls ended in time.
static int await_quiet(uint64_t quiet_ms, uint64_t end) {
    while (any_busy() || now_ms() < last_active_ms + quiet_ms) {
        if (now_ms() >= end) return !any_busy();
        gate_sleep_ms(1);
    }
    return 1;
}

static void before_fork(void) {
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&fork_lock);
    unsigned before = atomic_fetch_or(&flags, FORKING);
    if (!(before & (STALE | FORKED))) last_active_ms = now_ms();
    // The wait has a limit, since a signal handler may fork during its own thread's call.
    uint64_t end = now_ms() + PATIENCE_SECONDS * 1000;
    interrupted = !await_quiet(1, end);
    // A forked process has none of the runtime's own threads to wait for.
    if (!interrupted && !(before & FORKED)) {
        int others_have_called = slot_claims > (own_slot != NULL);
        if (others_have_called && last_active_ms != prepared_for) child_prepare();
        interrupted = !await_quiet(SETTLE_MS, end);
        prepared_for = last_active_ms;
    }
    pthread_setcancelstate(cancel_state, NULL);
}

static void after_fork_in_parent(void) {
    flags &= ~FORKING;
    pthread_mutex_unlock(&fork_lock);
}

static void after_fork_in_child(void) {
    child_reset(interrupted);
    for (unsigned i = 0; i < SLOTS; i++) {
        if (slots[i].busy) slots[i].busy = 0;
    }
    slow_calls = 0;
    flags = FORKED;
    pthread_mutex_unlock(&fork_lock);
}

void gate_open(void) {
    sem_init(&tick_wanted, 0, 0);
    pthread_key_create(&slot_key, free_slot);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

int gate_wait_seconds(sem_t *semaphore, int seconds) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += seconds;
    while (sem_timedwait(semaphore, &end) != 0) {
        if (errno != EINTR) return 0;
    }
    return 1;
}
