package engine

import (
	"cmp"
	"reflect"
	"sync/atomic"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// fault is a failure block at work. It lasts as long as the block is unchanged,
// so taking the block out of the overrides heals the GPU. Its queries accept a
// nil fault, which is a healthy GPU.
type fault struct {
	profile.Failure
	noise      noise
	calls      atomic.Int64
	triggered  atomic.Bool
	xidClaimed atomic.Bool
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
	return &fault{Failure: *failure, noise: g.noise(cmp.Or(failure.Seed, g.node.options.Seed), streamFailure)}
}

// stops counts a call if its class does, and reports whether it finds the GPU lost.
func (f *fault) stops(class class) bool {
	if class == trips {
		count := f.calls.Add(1)
		if f.unconditional() || f.AfterCalls > 0 && count >= f.AfterCalls || f.noise.fraction(count) < f.Probability {
			f.triggered.Store(true)
		}
	}
	return class != answers && f.lost()
}

func (f *fault) unconditional() bool { return f.AfterCalls <= 0 && f.Probability <= 0 }

// tripped reports whether the failure has begun.
func (f *fault) tripped() bool { return f != nil && f.triggered.Load() }

// lost reports whether the failure has taken the GPU off the bus.
func (f *fault) lost() bool { return f.tripped() && f.Mode != profile.FailureECCUncorrectable }

// certain is tripped, but also true of a failure that waits for no trigger. A
// client that only asks for events or records makes no counted call to trip it.
func (f *fault) certain() bool { return f != nil && (f.tripped() || f.unconditional()) }

// doomed reports whether the GPU is lost, or certain to be.
func (f *fault) doomed() bool { return f.certain() && f.Mode != profile.FailureECCUncorrectable }

// eccErrors returns the uncorrectable errors that the failure has added: one
// for each counted call, so that every poll sees more.
func (f *fault) eccErrors() uint64 {
	if !f.tripped() || f.Mode != profile.FailureECCUncorrectable {
		return 0
	}
	return uint64(f.calls.Load())
}

// claimXid returns the Xid of a failure that has begun, to one caller only.
func (f *fault) claimXid() (code uint64, ok bool) {
	if !f.tripped() || block(f.Xid).Code == 0 || f.xidClaimed.Swap(true) {
		return 0, false
	}
	return f.Xid.Code, true
}
