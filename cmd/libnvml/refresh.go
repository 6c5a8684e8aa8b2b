//go:build linux && cgo

package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Nothing in Go runs between the host's calls. What a Go program would do in the
// background is done here, on the caller's thread, when gate.c finds it due.

const (
	// minProcessors leaves a forked process a free one. Each generation of
	// children can lose two to threads that the next one lacks.
	minProcessors = 8
	// minGarbage is how far the heap grows, at least, between two collections.
	minGarbage = 4 << 20
	// maxLoadingHeap is where the collector starts by itself while a profile loads.
	maxLoadingHeap = 128 << 20
	// maxForkedHeap is where setters stop in a forked child, which cannot collect.
	maxForkedHeap = 512 << 20
)

func init() {
	// A collection that began by itself would hang a forked child.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(math.MaxInt64)
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), minProcessors))
}

var (
	// sensorMillis is the time that dynamic readings see.
	sensorMillis atomic.Int64
	// writers counts the setters that are changing the overrides.
	writers atomic.Int32

	upkeep struct {
		sync.Mutex
		// store is read again every interval, if that is not 0.
		store    engine.Store
		interval time.Duration
		lastRead time.Time
		// liveBytes is the size of the heap after the last collection.
		liveBytes uint64
		heap      [1]metrics.Sample
	}
)

// withoutTimers has refresh do the work for which a node would set timers.
func withoutTimers(options *engine.Options) {
	if options.Clock == nil {
		options.SensorMillis = &sensorMillis
	}
	if options.Store == nil {
		return
	}
	options.Store = guestStore{options.Store}
	if options.Recheck > 0 {
		upkeep.Lock()
		defer upkeep.Unlock()
		upkeep.store, upkeep.interval, upkeep.lastRead = options.Store, options.Recheck, time.Now()
		options.Recheck = 0
	}
}

// refresh runs before any call that comes more than 5 ms after the last refresh.
func refresh() {
	upkeep.Lock()
	defer upkeep.Unlock()
	if !forked() && heapBytes() > upkeep.liveBytes+max(upkeep.liveBytes, minGarbage) {
		// Free memory that is not given back at once would wake the runtime's
		// scavenger, which sets a timer.
		debug.FreeOSMemory()
		upkeep.liveBytes = heapBytes()
	}
	now := time.Now()
	sensorMillis.Store(now.UnixMilli())
	// A setter reads the overrides anyway, and may be waiting for another process's
	// lock. A getter that was told to read them too would wait with it.
	if upkeep.interval > 0 && writers.Load() == 0 && now.Sub(upkeep.lastRead) >= upkeep.interval {
		upkeep.lastRead = now
		upkeep.store.Revision().Add(1)
	}
}

// limitMemory lets the collector run within one call, until lift is called. Only a
// document near the size limit leaves enough garbage to start it.
func limitMemory() (lift func()) {
	if forked() {
		return func() {}
	}
	debug.SetMemoryLimit(maxLoadingHeap)
	return func() {
		debug.SetMemoryLimit(math.MaxInt64)
		// This waits for a collection that is under way.
		debug.SetGCPercent(-1)
	}
}

// heapBytes returns the size of the heap, garbage included. The caller holds upkeep's lock.
func heapBytes() uint64 {
	upkeep.heap[0].Name = "/memory/classes/heap/objects:bytes"
	metrics.Read(upkeep.heap[:])
	return upkeep.heap[0].Value.Uint64()
}

// guestStore counts the writers, and keeps a forked child's from using up the machine's memory.
type guestStore struct{ engine.Store }

func (s guestStore) Update(change func(profile.Source) ([]byte, error)) error {
	upkeep.Lock()
	full := forked() && heapBytes() > maxForkedHeap
	upkeep.Unlock()
	if full {
		return fmt.Errorf("this process was forked, so Go cannot free the %d MiB that its calls have used; call exec after fork",
			maxForkedHeap>>20)
	}
	writers.Add(1)
	defer writers.Add(-1)
	return s.Store.Update(change)
}
