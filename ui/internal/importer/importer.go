// Package importer turns captures that are opened, dropped or pasted into a
// board, and shows the report beside it.
package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Card is the import under way. The captures stay in memory only, since they
// hold the identifiers.
type Card struct {
	// Imported, if set, is told of each capture that has become a board.
	Imported func(name string, c *capture.Capture)

	// guiding and reporting say which of its two faces the card shows, if any.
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
	read, err := capture.Read(captures...)
	next, continues := job{files: captures, capture: read, keep: c.job.keep}, false
	if c.isOpen(h) && err == nil && (read.GPUs() == 0 || c.job.capture.GPUs() == 0) {
		next, continues = job{files: slices.Concat(c.job.files, captures), keep: c.job.keep}, true
		next.capture, err = capture.Read(next.files...)
	}
	if err == nil {
		err = c.run(h, next, continues)
	}
	h.Report(err)
	return rest
}

const pasted = "The pasted text"

func (c *Card) isOpen(h panel.Host) bool {
	return c.job.capture != nil && c.generation == h.Workspace().Generation()
}

// run imports a job. It replaces the last result only if that is unedited, and
// otherwise starts a new draft.
func (c *Card) run(h panel.Host, next job, continues bool) error {
	result, err := next.capture.Import(capture.Options{KeepIdentifiers: next.keep, KnownTable: profiles.TableFor})
	if err != nil {
		return err
	}
	w := h.Workspace()
	if !continues {
		c.before = w.State()
	}
	if continues && w.Text(profile.KindProfile) == c.result.Profile && w.Text(profile.KindMIG) == c.result.Table {
		w.SetText(profile.KindProfile, result.Profile)
		w.SetText(profile.KindMIG, result.Table)
	} else {
		// The file's name may be the machine's, and would travel in links.
		h.Open(cmp.Or(next.capture.Reading(0, "product_name"), "Board")+", imported", share.Workspace{
			Name: "imported.yaml", Profile: share.Document{Text: result.Profile}, Table: share.Document{Text: result.Table},
		})
	}
	c.job, c.result, c.generation, c.guiding, c.reporting = next, result, w.Generation(), false, true
	if c.Imported != nil && next.capture.GPUs() > 0 {
		c.Imported(path.Base(next.files[0].Name), next.capture)
	}
	return nil
}

func (c *Card) keepIdentifiers(h panel.Host, keep bool) {
	next := c.job
	next.keep = keep
	h.Report(c.run(h, next, true))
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

func (c *Card) commands() string {
	var names []string
	for _, command := range c.job.capture.Commands() {
		names = append(names, string(command))
	}
	return "nvidia-smi " + strings.Join(names, ", ")
}
