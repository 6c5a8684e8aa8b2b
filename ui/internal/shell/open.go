package shell

import (
	"errors"
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// firstBoard is what a new visitor sees.
const firstBoard = "h100"

// begin opens the draft that was last worked on, and then the link that the page was opened with.
func (p *page) begin() {
	last := p.shelf.Current()
	if last != nil && !last.Unreadable {
		p.switchTo(last)
	}
	err := p.openFragment(glue().Get("location").Call("firstFragment").String())
	if p.draft == nil {
		board, _ := profiles.Lookup(firstBoard)
		p.openBoard(board)
	}
	if last != nil && last.Unreadable {
		p.Report(errors.New("your last draft is damaged or from a newer version; what it holds is kept under Drafts"))
	}
	p.Report(err)
}

func (p *page) openBoard(board profiles.Board) {
	p.switchTo(p.shelf.Begin(board.Title, stateOf(board), true))
}

func stateOf(board profiles.Board) share.Workspace {
	return share.Workspace{Name: board.Name + ".yaml", Profile: share.Document{Text: board.Profile}, Table: share.Document{Text: board.Table}}
}

// newProfile is about the least that loads and draws a table.
const newProfile = `# Ctrl+Space lists the keys that fit at the cursor.
# The MIG, Topology and GPUs tabs write here too.
version: "1.0"
system:
  driver_version: "550.163.01"
  nvml_version: "12.550.163.01"
  num_devices: 1
device_defaults:
  name: "New GPU"
  architecture: "ampere"
  compute_capability: {major: 8, minor: 0}
  memory:
    total_bytes: 17179869184
    free_bytes: 17179869184
`

func (p *page) openNewBoard() {
	p.switchTo(p.shelf.Begin("New board", share.Workspace{Profile: share.Document{Text: newProfile}}, true))
}

// openFragment opens the link in the address bar, if there is one.
func (p *page) openFragment(fragment string) error {
	// The user has changed the address, whatever was put there before.
	p.link = "?"
	p.setLink("")
	if len(fragment) <= len("#") {
		return nil
	}
	err := p.openLink(fragment)
	if err == nil {
		p.setLink(fragment)
	}
	return err
}

func (p *page) openLink(link string) error {
	state, err := share.Open(link)
	if err != nil {
		return fmt.Errorf("%w. Your draft is as you left it", err)
	}
	if p.draft == nil || state != p.workspace.State() {
		p.Open(state.FileName(profile.KindProfile)+" from a link", state)
	}
	return nil
}

// paste takes text that is a file or a link, and reports whether it did. In
// the editor, YAML is left to be pasted as text.
func (p *page) paste(text string, inEditor bool) bool {
	words := strings.Fields(text)
	if len(words) == 0 {
		return false
	}
	// YAML can start with a comment such as "#v2", but no link has a key in it.
	if _, err := share.Open(words[0]); !inEditor && !errors.Is(err, share.ErrNoLink) && !strings.Contains(text, ": ") {
		p.Report(p.openLink(text))
		return true
	}
	files := []profile.Source{{Data: []byte(text)}}
	if inEditor {
		return len(p.offerToImporters(files)) == 0
	}
	p.openFiles(files)
	return true
}

func (p *page) offerToImporters(files []profile.Source) (rest []profile.Source) {
	for _, importer := range p.importers {
		if len(files) > 0 {
			files = importer(p, files)
		}
	}
	return files
}

// openFiles routes opened, dropped or pasted files by their content.
func (p *page) openFiles(sources []profile.Source) {
	files, err := workspace.ReadFiles(p.offerToImporters(sources))
	if err != nil || len(files) == 0 {
		p.Report(err)
		return
	}
	current, title := p.workspace.State(), p.draft.Title
	if files.BelongTo(current, p.draft.BuiltIn && !p.draft.Edited()) {
		p.addTo(files.Onto(current))
		if _, table := files[profile.KindMIG]; table {
			// A table is seldom edited, so the profile stays in front.
			p.Notify("Added the MIG table to " + title + ".")
			return
		}
	} else {
		state := files.Onto(share.Workspace{})
		if !state.Profile.Blank() || state.Table.Blank() {
			p.Open(state.FileName(profile.KindProfile), state)
			return
		}
		p.Open(state.FileName(profile.KindMIG), state)
		if !current.Profile.Blank() {
			p.post(&notice{text: "The MIG table is open on its own.", offer: "Use it with " + title, accept: func() {
				p.Open(title, files.Onto(current))
			}}, offerTime)
		}
	}
	for _, kind := range share.Kinds() {
		if _, ok := files[kind]; ok {
			p.editor.shown = kind
			break
		}
	}
}
