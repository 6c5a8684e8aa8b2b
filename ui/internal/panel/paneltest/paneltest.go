// Package paneltest runs a tab in a native test, with no browser.
package paneltest

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// Page is a [panel.Host] that shows one tab and records what the tab asks of it.
type Page struct {
	Jumped    finding.Span
	Focused   string
	Copied    string
	Downloads map[string][]byte
	Settings  map[string]string
	// Messages holds notices and errors in order.
	Messages []string
	// Timers holds the handlers given to After, for the test to call.
	Timers []func()
	// Choose answers the last file chooser.
	Choose func([]profile.Source)

	tb        testing.TB
	tab       panel.Tab
	shown     string
	workspace workspace.Workspace
	handlers  []func(panel.Event)
}

// New returns a page that has a profile and its MIG table, which may be empty, open.
func New(tb testing.TB, tab panel.Tab, text, table string) *Page {
	tb.Helper()
	p := &Page{tb: tb, tab: tab, shown: tab.Title(), Downloads: map[string][]byte{}, Settings: map[string]string{}}
	p.Open("", share.Workspace{Name: "board.yaml", Profile: share.Document{Text: text}, Table: share.Document{Text: table}})
	return p
}

// HTML renders the tab.
func (p *Page) HTML() string {
	p.handlers = nil
	return app.HTMLString(p.tab.Render(p))
}

// inTag matches what stands within a tag. go-app writes attributes in no fixed
// order and quotes them as Go does, so a value may hold a bare ">".
const inTag = `(?:[^>"]|"(?:[^"\\]|\\.)*")*`

var tags = regexp.MustCompile(`<` + inTag + `>`)

// Text renders the tab and returns its words with single spaces between them.
func (p *Page) Text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.HTML(), " "))), " ")
}

// Fire renders the tab and sends an event to the first element that handles
// it and has marker in its attributes or in the text that follows them.
func (p *Page) Fire(event, marker string, e panel.Event) {
	p.tb.Helper()
	handling := regexp.MustCompile(`<` + inTag + ` data-on-` + event + `="(\d+)"` + inTag + `>(?:\s*<(?:span|title)` + inTag + `>)?[^<]*`)
	for _, match := range handling.FindAllStringSubmatch(p.HTML(), -1) {
		if strings.Contains(html.UnescapeString(match[0]), marker) {
			index, _ := strconv.Atoi(match[1])
			p.handlers[index](e)
			return
		}
	}
	p.tb.Fatalf("nothing with %q handles %s in:\n%s", marker, event, p.HTML())
}

// Click fires a click.
func (p *Page) Click(marker string) {
	p.tb.Helper()
	p.Fire("click", marker, panel.Event{})
}

// On implements [panel.Host].
func (p *Page) On(event string, handle func(panel.Event)) (string, any) {
	p.handlers = append(p.handlers, handle)
	return "data-on-" + event, len(p.handlers) - 1
}

// Workspace implements [panel.Host].
func (p *Page) Workspace() *workspace.Workspace { return &p.workspace }

// After implements [panel.Host].
func (p *Page) After(_ time.Duration, handle func()) { p.Timers = append(p.Timers, handle) }

// Focus implements [panel.Host].
func (p *Page) Focus(selector string) { p.Focused = selector }

// Jump implements [panel.Host].
func (p *Page) Jump(span finding.Span) { p.Jumped = span }

// Show implements [panel.Host].
func (p *Page) Show(title string) { p.shown = title }

// Showing implements [panel.Host].
func (p *Page) Showing(title string) bool { return p.shown == title }

// Open implements [panel.Host].
func (p *Page) Open(_ string, state share.Workspace) { p.workspace.Replace(state) }

// ChooseFiles implements [panel.Host].
func (p *Page) ChooseFiles(take func([]profile.Source)) { p.Choose = take }

// Copy implements [panel.Host].
func (p *Page) Copy(_, text string) { p.Copied = text }

// Download implements [panel.Host].
func (p *Page) Download(name string, data []byte) { p.Downloads[name] = data }

// Notify implements [panel.Host].
func (p *Page) Notify(message string) { p.Messages = append(p.Messages, message) }

// Setting implements [panel.Host].
func (p *Page) Setting(name string) string { return p.Settings[name] }

// SetSetting implements [panel.Host].
func (p *Page) SetSetting(name, value string) { p.Settings[name] = value }

// Report implements [panel.Host].
func (p *Page) Report(err error) {
	if err != nil {
		p.Notify(err.Error())
	}
}
