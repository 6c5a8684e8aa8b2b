package shell

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

const (
	maxNotices = 3
	// How long a notice stays, and one that offers something.
	noticeTime, offerTime = 4 * time.Second, 12 * time.Second
)

// notice is a message at the foot of the page.
type notice struct {
	text  string
	fault bool
	// general is set if the notice is not about the open board.
	general bool
	// offer labels a button that calls accept.
	offer  string
	accept func()
}

func (p *page) Notify(message string) { p.post(&notice{text: message}, noticeTime) }

func (p *page) Report(err error) {
	if err != nil {
		p.post(&notice{text: sentence(err.Error()), fault: true}, 0)
	}
}

// post shows a notice for a while, or with 0 until it is dismissed.
func (p *page) post(n *notice, stay time.Duration) {
	// Two offers with the same words may be for different things, such as two drafts of one name.
	repeated := func(old *notice) bool { return old.text == n.text && (old.accept == nil || stay == 0) }
	p.notices = append(slices.DeleteFunc(p.notices, repeated), n)
	p.notices = p.notices[max(len(p.notices)-maxNotices, 0):]
	if stay > 0 {
		p.After(stay, func() { p.dismiss(n) })
	}
}

func (p *page) dismiss(n *notice) {
	p.notices = slices.DeleteFunc(p.notices, func(other *notice) bool { return other == n })
}

func (p *page) offerUpdate() {
	reload := func() { glue().Get("location").Call("reload") }
	p.post(&notice{text: "A new version of Boardsmith is ready. Your drafts carry over.", general: true, offer: "Reload", accept: reload}, 0)
}

func (p *page) renderNotices() app.UI {
	var items []app.UI
	for _, n := range p.notices {
		item, icon := app.Div().Class("notice").DataSet("testid", "notice"), panel.Info
		if n.fault {
			item, icon = item.Class("error").Role("alert"), panel.Error
		}
		parts := []app.UI{icon.Render(), app.P().Text(n.text)}
		if n.accept != nil {
			parts = append(parts, panel.Button(p, n.offer, func() {
				p.dismiss(n)
				n.accept()
			}).Class("small").DataSet("testid", "notice-offer"))
		}
		parts = append(parts, panel.IconButton(p, panel.Close, "Dismiss", func() { p.dismiss(n) }).Class("small"))
		items = append(items, item.Body(parts...))
	}
	return app.Div().Class("notices").Role("status").Body(items...)
}

// sentence gives a message its capital and its full stop.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	if !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
