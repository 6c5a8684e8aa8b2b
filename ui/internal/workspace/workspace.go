// Package workspace is the page's state as plain Go: the documents, what was
// found in them, and the node that they describe. What follows from the text
// is worked out when first asked for, and kept until the text changes.
package workspace

import (
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/simtime"
)

// Start is when the simulated driver loaded, and the time until one is set. It
// is fixed so that a link shows everyone the same readings.
func Start() time.Time { return simtime.Start() }

// Workspace is one board being worked on. The zero value is empty and ready for use.
type Workspace struct {
	state                share.Workspace
	revision, generation int

	result *check.Result
	node   *engine.Node
	// served and servedOverrides are the latest that loaded.
	served          *profile.Board
	servedOverrides profile.Source
	// loaded is set if Load has found those two to be the documents as they stand.
	loaded bool
}

// Replace starts on another board.
func (w *Workspace) Replace(state share.Workspace) {
	*w = Workspace{state: state, revision: w.revision + 1, generation: w.generation + 1}
}

// State returns what a link or a draft keeps.
func (w *Workspace) State() share.Workspace { return w.state }

// Revision changes whenever a document does. With Time, it is a key
// under which to keep anything worked out from the workspace.
func (w *Workspace) Revision() int { return w.revision }

// Generation changes when another board is opened, which is when a tab should
// forget its selection.
func (w *Workspace) Generation() int { return w.generation }

func (w *Workspace) changed() {
	w.revision++
	w.result, w.node, w.loaded = nil, nil, false
}

// Text returns a document's exact text, which the offsets of spans and edits refer to.
func (w *Workspace) Text(kind profile.Kind) string { return w.state.Document(kind).Text }

// SetText replaces a document's text.
func (w *Workspace) SetText(kind profile.Kind, text string) {
	w.SetDocument(kind, share.Document{Text: text, Encoding: w.state.Document(kind).Encoding})
}

// SetDocument replaces a document.
func (w *Workspace) SetDocument(kind profile.Kind, doc share.Document) {
	if current := w.state.Document(kind); *current != doc {
		*current = doc
		w.changed()
	}
}

// FileName returns what findings and spans call a document.
func (w *Workspace) FileName(kind profile.Kind) string { return w.state.FileName(kind) }

// SetName sets the name that the documents' file names are made from.
func (w *Workspace) SetName(name string) {
	w.state.Name = name
	w.changed()
}

// KindOf returns which document a span's File names. It is the profile unless it is another.
func (w *Workspace) KindOf(file string) profile.Kind {
	for _, kind := range share.Kinds() {
		if w.FileName(kind) == file {
			return kind
		}
	}
	return profile.KindProfile
}

// Checked returns the documents as they stand, loaded and checked. Its board
// may not load, and has no profile if there is only a MIG table.
func (w *Workspace) Checked() *check.Result {
	if w.result != nil {
		return w.result
	}
	result := check.Rerun(w.served, w.input())
	w.result = &result
	if result.Board.Doc != nil && result.Board.Loads() {
		w.served = result.Board
	}
	if result.Overrides == nil || result.Overrides.Doc.Loads() {
		w.servedOverrides = w.source(profile.KindOverrides)
	}
	return w.result
}

// Load reports whether the documents load. If so, they are served without
// waiting for the rules, which run once something asks for findings.
func (w *Workspace) Load() bool {
	input := w.input()
	if input.Profile.Name == "" || input.Overrides.Name != "" && !profile.LoadOverrides(input.Overrides).Doc.Loads() {
		return false
	}
	board := profile.Reload(w.served, input.Profile, input.Table)
	if w.loaded = board.Loads(); w.loaded {
		w.served, w.servedOverrides = board, w.source(profile.KindOverrides)
	}
	return w.loaded
}

func (w *Workspace) input() check.Input {
	var input check.Input
	for _, kind := range share.Kinds() {
		*input.Source(kind) = w.state.Source(kind)
	}
	if input.Profile.Name == "" && input.Table.Name == "" {
		input.Profile = w.source(profile.KindProfile)
	}
	return input
}

// FixAll applies the safe fixes of all errors and warnings, and returns how many it made.
func (w *Workspace) FixAll() int {
	fixed, count := check.Mend(w.input())
	for _, kind := range share.Kinds() {
		if source := *fixed.Source(kind); source.Name != "" {
			if doc, err := share.ReadDocument(source); err == nil {
				w.SetDocument(kind, doc)
			}
		}
	}
	return count
}

// source returns a document even if it is blank.
func (w *Workspace) source(kind profile.Kind) profile.Source {
	return profile.Source{Name: w.FileName(kind), Data: w.state.Document(kind).Bytes()}
}

// Document returns a document as it stands, with positions. It is never nil.
func (w *Workspace) Document(kind profile.Kind) *profile.Document {
	for _, doc := range w.Checked().Documents {
		if doc.Kind == kind {
			return doc
		}
	}
	return profile.Parse(kind, w.source(kind))
}

// Findings returns the findings of all the documents.
func (w *Workspace) Findings() []finding.Finding { return w.Checked().Findings }

// Served returns the latest board that loaded, or nil if none has. While it is
// Stale, its spans refer to an earlier text.
func (w *Workspace) Served() *profile.Board {
	if !w.loaded {
		w.Checked()
	}
	return w.served
}

// ServedOverrides returns the latest overrides that loaded.
func (w *Workspace) ServedOverrides() profile.Source {
	w.Served()
	return w.servedOverrides
}

// Stale reports whether the profile and table as they stand cannot be served.
func (w *Workspace) Stale() bool { return !w.loaded && w.Served() != w.Checked().Board }

// Node returns the initialized node of the Served board, or nil if there is
// none. Its setters write to the overrides document. Ask for it anew each
// time: after every change there is a new one, so that what it answers follows
// from the workspace and not from the way there.
func (w *Workspace) Node() *engine.Node {
	if w.node == nil {
		w.node = w.NewNode()
	}
	return w.node
}

// NewNode returns a node like Node that no one has called yet, as a new process
// would have. That matters to a failure that begins at a given call.
func (w *Workspace) NewNode() *engine.Node { return w.NewNodeOn(w.Time) }

// NewNodeOn is NewNode with a clock of the caller's.
func (w *Workspace) NewNodeOn(clock func() time.Time) *engine.Node {
	if w.Served() == nil {
		return nil
	}
	// The node first reads the last good overrides, which it keeps in force if
	// those that it reads next are damaged.
	store := &overrideStore{workspace: w, earlier: &w.servedOverrides}
	node, err := engine.New(w.served, engine.Options{Clock: clock, Epoch: Start(), Seed: w.state.Seed, Store: store})
	if err != nil {
		return nil
	}
	store.earlier = nil
	node.Init()
	return node
}

// Time returns the simulated time.
func (w *Workspace) Time() time.Time {
	if w.state.Time.IsZero() {
		return Start()
	}
	return w.state.Time
}

// SetTime sets the simulated time.
func (w *Workspace) SetTime(t time.Time) {
	if !t.Equal(w.Time()) {
		// A node that lived through the move would add it to its throttle counters.
		w.node = nil
	}
	if w.state.Time = t.UTC(); t.Equal(Start()) {
		w.state.Time = time.Time{}
	}
}

// SetCommand sets the nvidia-smi command line that links and drafts keep.
func (w *Workspace) SetCommand(command string) { w.state.Command = command }

// SetLayout sets nvidia-smi's layout, or with "" leaves it to the driver.
func (w *Workspace) SetLayout(layout string) { w.state.Layout = layout }

// SetKubernetes sets the Kubernetes tab's settings, which links and drafts keep.
func (w *Workspace) SetKubernetes(settings share.Kubernetes) { w.state.Kubernetes = settings }
