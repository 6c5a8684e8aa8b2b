package engine

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// overrides is what a node knows of its store's document.
type overrides struct {
	// patches is the last good document, or nil.
	patches *profile.Patches
	// latest is the document as last read, good or not, and data its bytes.
	latest *profile.Patches
	data   []byte
	// latestError is what is wrong with latest. fault is the same, unless the
	// store could not be read since.
	latestError, fault error
}

func (n *Node) stale() bool { return n.revision.Load() != n.seen.Load() }

// refresh brings the node up to date with the changes that the store announced.
func (n *Node) refresh() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.stale() {
		n.reload()
	}
}

// reload reads the store. The caller holds n.mu.
func (n *Node) reload() {
	// A change that comes during the read leaves the node stale.
	revision := n.revision.Load()
	if source, err := n.options.Store.Load(); err != nil {
		n.setFault(fmt.Errorf("reading the overrides: %w", err))
	} else {
		n.adopt(source)
	}
	if n.options.Recheck >= 0 {
		n.seen.Store(revision)
	}
}

// adopt puts a document in force unless it is damaged. The caller holds n.mu.
func (n *Node) adopt(source profile.Source) {
	o := &n.overrides
	if o.latest == nil || !bytes.Equal(source.Data, o.data) {
		o.latest, o.data = profile.LoadOverrides(source), source.Data
		if o.latestError = refusal(o.latest); o.latestError == nil {
			o.patches = o.latest
			o.latestError = n.rebuild()
		}
	}
	n.setFault(o.latestError)
}

// refusal returns why an overrides document does not load, or nil.
func refusal(p *profile.Patches) error {
	if p.Doc.Loads() {
		return nil
	}
	return &LoadError{Name: p.Doc.Name, Findings: p.Doc.Findings}
}

// rebuild gives each GPU a new state, and returns why the overrides of any were dropped.
func (n *Node) rebuild() error {
	var dropped error
	for _, g := range n.gpus {
		device, err := n.overrides.patches.Apply(&g.base.Device, g.base.Index)
		dropped, g.dropped = errors.Join(dropped, err), err != nil
		g.advance(device)
	}
	n.enumerate()
	if dropped == nil {
		return nil
	}
	// The findings have positions, which the decoder's errors lack.
	if doc := n.overrides.patches.Doc; finding.Count(doc.Findings, finding.Error) > 0 {
		return &LoadError{Name: "part of " + doc.Name, Findings: doc.Findings}
	}
	return dropped
}

func (n *Node) setFault(fault error) {
	previous := n.overrides.fault
	n.overrides.fault = fault
	if fault != nil && (previous == nil || previous.Error() != fault.Error()) {
		n.report(fault)
	}
}

func (n *Node) report(fault error) {
	if n.options.OnFault != nil {
		n.options.OnFault(fault)
	}
}

// OverridesFault returns why the store's document is not wholly in force, or
// nil if it is. While it is damaged or unreadable, the last good one stays in
// force and setters answer ERROR_UNKNOWN rather than overwrite it.
func (n *Node) OverridesFault() error {
	n.refresh()
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.overrides.fault
}

// watch starts the background rechecks. Once stop returns under n.mu, no other
// one reads the store.
func (n *Node) watch() (stop func()) {
	if n.options.Recheck <= 0 {
		return func() {}
	}
	stopped := false
	var timer *time.Timer
	timer = time.AfterFunc(n.options.Recheck, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if !stopped {
			n.reload()
			timer.Reset(n.options.Recheck)
		}
	})
	return func() {
		stopped = true
		timer.Stop()
	}
}
