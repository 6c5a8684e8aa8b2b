package terminal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

const (
	inputID  = "smi-input"
	offersID = "smi-offers"

	historySetting = "smi-history"
	// The history shares the browser's storage with the drafts, so both its lines and their number are bounded.
	mostHistory       = 200
	longestRemembered = 2000
	// mostOffers is how many completions show at once. The list moves with the choice.
	mostOffers = 10
)

// prompt is the command line with its history and completions.
type prompt struct {
	// line is what the field was last made to show, or held when it lost the
	// focus. It does not follow each key, so a late render cannot undo one.
	line string

	// back is how many steps back in the history the line is. draft is what was typed before the first.
	back  int
	draft string

	// offers are the ways to finish the line offered.
	offers  []smi.Completion
	offered string
	// chosen counts the offers from 1, and is 0 until an arrow key picks one.
	chosen int
}

// put replaces the line, and closes the completions.
func (p *prompt) put(line string) {
	p.line, p.offers, p.chosen = line, nil, 0
	// Rendering leaves the field alone if the line is the same as before the typing.
	withElement(inputID, func(field app.Value) { field.Set("value", line) })
}

// history returns the earlier commands, oldest first. All of the browser's tabs share them.
func history(h panel.Host) []string {
	return strings.FieldsFunc(h.Setting(historySetting), func(r rune) bool { return r == '\n' })
}

func (p *prompt) remember(h panel.Host, commands ...string) {
	p.back = 0
	lines := history(h)
	for _, line := range commands {
		if line != "" && len(line) <= longestRemembered {
			lines = append(slices.DeleteFunc(lines, func(old string) bool { return old == line }), line)
		}
	}
	h.SetSetting(historySetting, strings.Join(lines[max(len(lines)-mostHistory, 0):], "\n"))
}

// recall moves through the history, to older commands for a positive step.
func (p *prompt) recall(h panel.Host, typed string, step int) {
	if p.back == 0 {
		p.draft = typed
	}
	lines := history(h)
	// The last command stays in the field, so the first step goes past it.
	if len(lines) == 0 || lines[len(lines)-1] != p.draft {
		lines = append(lines, p.draft)
	}
	p.back = min(max(p.back+step, 0), len(lines)-1)
	p.put(lines[len(lines)-1-p.back])
}

// suggest lists the ways to finish the last word.
func (p *prompt) suggest(h panel.Host, typed string) {
	if p.offers, p.offered, p.chosen = nil, typed, 0; typed == "" {
		return
	}
	all := split(typed).all
	before, last := all[:len(all)-1], all[len(all)-1]
	args := withoutProgram(before)
	p.offers = smi.Complete(h.Workspace().Node(), append(slices.Clone(args), last))
	if !strings.HasPrefix(last, "--") {
		p.offers = oneSpellingEach(p.offers)
	}
	if len(args) == 0 && !slices.Contains(before, program) && last != "" && strings.HasPrefix(program, last) {
		p.offers = slices.Insert(p.offers, 0, smi.Completion{Text: program, Help: "The summary table. The name can be left out"})
	}
	if len(p.offers) == 1 && p.offers[0].Text == last {
		p.offers = nil
	}
}

// oneSpellingEach keeps each option's short name, or else its long one after those.
func oneSpellingEach(offers []smi.Completion) (kept []smi.Completion) {
	for _, long := range []bool{false, true} {
		for _, offer := range offers {
			repeats := long && offer.Help != "" && slices.ContainsFunc(kept, func(c smi.Completion) bool { return c.Help == offer.Help })
			if strings.HasPrefix(offer.Text, "--") == long && !repeats {
				kept = append(kept, offer)
			}
		}
	}
	return kept
}

// accept finishes the last word, and offers values if the word awaits one.
func (p *prompt) accept(h panel.Host, typed string, offer smi.Completion) {
	line := typed[:split(typed).lastStart] + quoted(offer.Text)
	// A value gets no space, since a comma may follow it.
	isName := offer.Help != ""
	if isName && !strings.HasSuffix(line, "=") {
		line += " "
	}
	if p.put(line); isName {
		p.suggest(h, line)
		p.offers = slices.DeleteFunc(p.offers, func(c smi.Completion) bool { return c.Help != "" })
	}
}

// tab accepts the chosen or only offer, or else types as much as all have in
// common, or else chooses the first.
func (p *prompt) tab(h panel.Host, typed string) {
	if p.chosen > 0 || len(p.offers) == 1 {
		p.accept(h, typed, p.offers[max(p.chosen-1, 0)])
		return
	}
	shared := p.offers[0].Text
	for _, offer := range p.offers {
		for !strings.HasPrefix(offer.Text, shared) {
			shared = strings.ToValidUTF8(shared[:len(shared)-1], "")
		}
	}
	if w := split(typed); len(shared) > len(w.all[len(w.all)-1]) {
		p.put(typed[:w.lastStart] + quoted(shared))
		p.suggest(h, p.line)
	} else {
		p.chosen = 1
	}
}

// press handles a key, and returns false to leave it to the browser.
func (p *prompt) press(h panel.Host, key, typed string, run func(line string)) bool {
	open := len(p.offers) > 0
	switch step := map[string]int{"ArrowUp": 1, "ArrowDown": -1}[key]; {
	case key == "Enter" && p.chosen > 0, key == "Tab" && open:
		p.tab(h, typed)
	case key == "Enter":
		run(typed)
	case key == "Escape" && open:
		p.offers, p.chosen = nil, 0
	case step != 0 && open:
		p.chosen = (p.chosen - step + len(p.offers) + 1) % (len(p.offers) + 1)
	case step != 0:
		p.recall(h, typed, step)
	default:
		return false
	}
	return true
}

// modified says whether a key is part of a shortcut, or of composing a character.
func modified(e panel.Event) bool {
	return e.DOM != nil && (e.Key == "Tab" && e.DOM.Get("shiftKey").Truthy() ||
		slices.ContainsFunc([]string{"ctrlKey", "metaKey", "altKey", "isComposing"}, func(name string) bool { return e.DOM.Get(name).Truthy() }))
}

// pastedText returns what a paste event carries. In native tests that is its value.
func pastedText(e panel.Event) string {
	if e.DOM == nil {
		return e.Value
	}
	return e.DOM.Get("clipboardData").Call("getData", "text/plain").String()
}

func (p *prompt) render(h panel.Host, run func(line string), paste func(text string) bool) app.UI {
	input := app.Input().ID(inputID).DataSet("testid", inputID).Placeholder(program).Attr(panel.Shows(p.line)).
		Attr("spellcheck", "false").Attr("autocomplete", "off").Attr("autocapitalize", "off").
		Attr("autocorrect", "off").Attr("enterkeyhint", "go").
		Role("combobox").Aria("label", "nvidia-smi command").Aria("autocomplete", "list").Aria("controls", offersID).
		Aria("expanded", strconv.FormatBool(len(p.offers) > 0)).
		Attr(h.On("input", func(e panel.Event) { p.back = 0; p.suggest(h, e.Value) })).
		Attr(h.On("change", func(e panel.Event) { p.line = e.Value })).
		Attr(h.On("paste", func(e panel.Event) {
			if paste(pastedText(e)) {
				e.PreventDefault()
			}
		})).
		Attr(h.On("focusout", func(panel.Event) { p.offers, p.chosen = nil, 0 })).
		Attr(h.On("keydown", func(e panel.Event) {
			if !modified(e) && p.press(h, e.Key, e.Value, run) {
				e.PreventDefault()
			}
		}))
	if p.chosen > 0 {
		input.Aria("activedescendant", offersID+"-chosen")
	}
	return app.Div().Class("terminal-prompt").Body(
		app.Label().Class("terminal-line").Body(app.Span().Aria("hidden", true).Text("$"), input),
		p.renderOffers(h),
	)
}

func (p *prompt) renderOffers(h panel.Host) app.UI {
	first := max(p.chosen-mostOffers, 0)
	shown := p.offers[first:min(first+mostOffers, len(p.offers))]
	hint := "Tab completes · ↑↓ choose · Esc closes"
	if len(shown) < len(p.offers) {
		hint = strconv.Itoa(len(shown)) + " of " + strconv.Itoa(len(p.offers)) + " · " + hint
	}
	return app.Div().Class("terminal-offers").Hidden(len(shown) == 0).Body(
		app.Div().ID(offersID).Role("listbox").Aria("label", "Completions").Body(app.Range(shown).Slice(func(i int) app.UI {
			offer := shown[i]
			// A click would come too late: by then the field has lost the focus, and the list is gone.
			item := app.Div().Role("option").Attr(h.On("mousedown", func(e panel.Event) {
				e.PreventDefault()
				p.accept(h, p.offered, offer)
			}))
			if first+i+1 == p.chosen {
				item.ID(offersID+"-chosen").Aria("selected", "true")
			}
			// In a list of values, only the last one is being completed.
			word := offer.Text[strings.LastIndexByte(offer.Text, ',')+1:]
			return item.Body(app.Span().Class("mono").Text(word), app.Span().Class("muted").Text(offer.Help))
		})),
		app.P().Class("muted small").Text(hint),
	)
}
