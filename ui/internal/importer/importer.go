// Package importer turns captures that are opened, dropped or pasted into a
// board, and shows the report beside it.
package importer

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Card is the import under way. The captures stay in memory only, since they
// hold the identifiers.
type Card struct {
	// Imported, if set, is told of each capture that has become a board.
	Imported func(name string, c *capture.Capture)

	// guiding is set while the card shows how to make a capture, and reporting while it shows the report.
	guiding, reporting bool
	job                job
	result             capture.Result
	// generation is the workspace's while it holds the imported board.
	generation int
	// before is what was open until the import.
	before share.Workspace
}

// job is what a board is imported from.
type job struct {
	files   []profile.Source
	capture *capture.Capture
	keep    bool
	// resumed is set if the first file is the open board's own output, in place of captures that are no longer at hand.
	resumed bool
}

// Begin implements [panel.Guide]: it shows how to make a capture.
func (c *Card) Begin() { c.guiding = true }

// Take is a [panel.Importer]. Listings join the import that is open, so that
// they can be pasted one at a time.
func (c *Card) Take(h panel.Host, files []profile.Source) (rest []profile.Source) {
	var captures []profile.Source
	for _, file := range files {
		if capture.Detect(file.Data) {
			captures = append(captures, profile.Source{Name: cmp.Or(file.Name, pasted), Data: file.Data})
		} else {
			rest = append(rest, file)
		}
	}
	if captures == nil {
		return rest
	}
	h.Report(c.take(h, captures))
	return rest
}

const (
	pasted = "The pasted text"
	// fileName is every imported board's. The capture's own may name the machine, and would travel in links.
	fileName = "imported.yaml"
)

func (c *Card) take(h panel.Host, captures []profile.Source) error {
	read, err := capture.Read(captures...)
	if err != nil {
		return err
	}
	if read.GPUs() == 0 && !c.isOpen(h) && h.Workspace().State().Name == fileName {
		if err := c.resume(h); err != nil {
			return err
		}
	}
	if c.isOpen(h) && (read.GPUs() == 0 || c.job.capture.GPUs() == 0) {
		return c.join(h, captures)
	}
	next := job{files: captures, capture: read}
	result, err := next.run()
	if err != nil {
		return err
	}
	c.before = h.Workspace().State()
	h.Open(cmp.Or(read.Reading(0, "product_name"), "Board")+", imported", share.Workspace{
		Name: fileName, Profile: share.Document{Text: result.Profile}, Table: share.Document{Text: result.Table},
	})
	c.finish(h, next, result)
	return nil
}

func (j job) run() (capture.Result, error) {
	return j.capture.Import(capture.Options{KeepIdentifiers: j.keep, KnownTable: profiles.TableFor})
}

func (c *Card) isOpen(h panel.Host) bool {
	return c.job.capture != nil && c.generation == h.Workspace().Generation()
}

// finish shows the report of a job whose board is now open.
func (c *Card) finish(h panel.Host, done job, result capture.Result) {
	c.job, c.result, c.generation, c.guiding, c.reporting = done, result, h.Workspace().Generation(), false, true
	if c.Imported != nil && done.capture.GPUs() > 0 && !done.resumed {
		c.Imported(path.Base(done.files[0].Name), done.capture)
	}
}

var errNotLoading = errors.New("the imported board does not load, so it was left as it is; fix the errors under Problems and try again")

// resume takes up an import whose captures are gone, as after a reload. What
// nvidia-smi prints of the open board stands in for them.
func (c *Card) resume(h panel.Host) (err error) {
	w := h.Workspace()
	if w.Stale() {
		return errNotLoading
	}
	node, err := engine.New(w.Served(), engine.Options{Clock: w.Time, IgnoreFailures: true})
	if err != nil {
		return err
	}
	output := profile.Source{Name: "The open board", Data: []byte(smi.Run(node, []string{"-q", "-x"}, smi.Options{}).Stdout)}
	resumed := job{files: []profile.Source{output}, keep: true, resumed: true}
	if resumed.capture, err = capture.Read(output); err != nil {
		return err
	}
	result, err := resumed.run()
	if err == nil {
		c.job, c.result, c.generation = resumed, result, w.Generation()
	}
	return err
}

// join adds captures to the open import. The board gets what they change, and keeps the user's edits.
func (c *Card) join(h panel.Host, captures []profile.Source) (err error) {
	next, w := c.job, h.Workspace()
	next.files = slices.Concat(next.files, captures)
	if next.capture, err = capture.Read(next.files...); err != nil {
		return err
	}
	result, err := next.run()
	if err != nil {
		return err
	}
	text, keptKeys, err := merge(w.Document(profile.KindProfile), c.result.Profile, result.Profile)
	if err != nil {
		return err
	}
	table, keptTableKeys, err := merge(w.Document(profile.KindMIG), c.result.Table, result.Table)
	if err != nil {
		return err
	}
	w.SetText(profile.KindProfile, text)
	w.SetText(profile.KindMIG, table)
	if kept := slices.Concat(keptKeys, keptTableKeys); len(kept) > 0 {
		h.Report(errors.New("the listing has other values for these keys, which keep yours: " + strings.Join(kept, ", ")))
	}
	c.finish(h, next, result)
	return nil
}

// keepIdentifiers swaps the identifiers where they stand, so that no other draft is left holding the real ones.
func (c *Card) keepIdentifiers(h panel.Host, keep bool) error {
	next, w := c.job, h.Workspace()
	next.keep = keep
	result, err := next.run()
	if err != nil {
		return err
	}
	text, err := swapValues(w.Document(profile.KindProfile), c.result.Profile, result.Profile)
	if err != nil {
		return err
	}
	w.SetText(profile.KindProfile, text)
	c.finish(h, next, result)
	return nil
}

// tableOnly reports whether the import is a MIG table that could go with the board that was open.
func (c *Card) tableOnly() bool {
	return c.job.capture.GPUs() == 0 && c.result.Table != "" && !c.before.Profile.Blank()
}

func (c *Card) useTable(h panel.Host) {
	state := c.before
	state.Table = share.Document{Text: c.result.Table}
	h.Open(state.FileName(profile.KindProfile)+" with an imported table", state)
}

// sources names what the board was imported from.
func (c *Card) sources() string {
	var names []string
	for _, command := range c.job.capture.Commands() {
		names = append(names, string(command))
	}
	if c.job.resumed {
		return "the open board and nvidia-smi " + strings.Join(names[1:], ", ")
	}
	return "nvidia-smi " + strings.Join(names, ", ")
}
