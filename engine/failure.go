package engine

import (
	"cmp"
	"reflect"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// fault is an injected failure in force. It lasts as long as its block is
// unchanged, so taking the block out of the overrides heals the GPU. Its queries
// accept a nil fault, which is a healthy GPU.
type fault struct {
	profile.Failure
	noise     noise
	calls     atomic.Int64
	triggered atomic.Bool
}

func (g *gpu) faultFor(failure *profile.Failure, previous *fault) *fault {
	if g.node.options.IgnoreFailures {
		return nil
	}
	switch block(failure).Mode {
	case profile.FailureLost, profile.FailureFallenOffBus, profile.FailureECCUncorrectable:
	default:
		return nil
	}
	if previous != nil && reflect.DeepEqual(&previous.Failure, failure) {
		return previous
	}
	f := &fault{Failure: *failure, noise: g.noise(cmp.Or(failure.Seed, g.node.options.Seed), streamFailure)}
	hasTrigger := failure.AfterCalls > 0 || failure.Probability > 0
	f.triggered.Store(!hasTrigger)
	return f
}

// stops counts a call if its class does, and reports whether it finds the GPU lost.
func (f *fault) stops(class class) bool {
	if class == counted {
		count := f.calls.Add(1)
		if f.AfterCalls > 0 && count >= f.AfterCalls || f.noise.fraction(count) < f.Probability {
			f.triggered.Store(true)
		}
	}
	return class != unaffected && f.lost()
}

// tripped reports whether the failure has begun.
func (f *fault) tripped() bool { return f != nil && f.triggered.Load() }

// lost reports whether the failure has taken the GPU off the bus.
func (f *fault) lost() bool { return f.tripped() && f.Mode != profile.FailureECCUncorrectable }

// eccErrors returns the uncorrectable errors that the failure has added: one
// for each counted call, so that every poll sees more, and at least one.
func (f *fault) eccErrors() uint64 {
	if !f.tripped() || f.Mode != profile.FailureECCUncorrectable {
		return 0
	}
	return uint64(max(f.calls.Load(), 1))
}
