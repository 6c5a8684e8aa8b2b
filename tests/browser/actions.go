//go:build !js

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// ID returns the CSS selector of a data-testid. The methods here take selectors.
func ID(testID string) string { return fmt.Sprintf("[data-testid=%q]", testID) }

// settled resolves once the page has drawn the result of the last event.
const settled = `() => boardsmith.widgets.settled()`

// Settle waits until the page has drawn the result of what was done to it.
// The methods that act do so themselves.
func (p *Page) Settle() {
	p.tb.Helper()
	Eval[chromedp.Void](p, settled)
}

// Text returns the text of the first element that a selector finds, or "".
func (p *Page) Text(selector string) string {
	p.tb.Helper()
	return Eval[string](p, `(s) => document.querySelector(s)?.textContent ?? ""`, selector)
}

// Value returns a form control's value, once it has one.
func (p *Page) Value(selector string) string {
	p.tb.Helper()
	p.Wait(`(s) => document.querySelector(s)?.value`, selector)
	return Eval[string](p, `(s) => document.querySelector(s).value`, selector)
}

// Count returns how many elements a selector finds.
func (p *Page) Count(selector string) int {
	p.tb.Helper()
	return Eval[int](p, `(s) => document.querySelectorAll(s).length`, selector)
}

// WaitCount waits until a selector finds this many elements.
func (p *Page) WaitCount(selector string, want int) {
	p.tb.Helper()
	p.Until(func() (bool, string) {
		got := p.Count(selector)
		return got == want, fmt.Sprintf("%s: %d elements, want %d; the first says %q", selector, got, want, p.Text(selector))
	})
}

// WaitText waits until one of the elements that a selector finds contains want.
func (p *Page) WaitText(selector, want string) {
	p.tb.Helper()
	p.Until(func() (bool, string) {
		got := Eval[string](p, `(s) => [...document.querySelectorAll(s)].map((e) => e.textContent).join("\n")`, selector)
		return strings.Contains(got, want), fmt.Sprintf("%s lacks %q:\n%s", selector, want, got)
	})
}

// Middle waits until the first element that a selector finds with this text
// in it can be reached by the mouse, and returns its middle.
func (p *Page) Middle(selector, text string) (x, y float64) {
	p.tb.Helper()
	var point []float64
	p.Until(func() (bool, string) {
		point = Eval[[]float64](p, `(selector, text) => {
			const found = [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text) && e.checkVisibility());
			if (!found) return [];
			found.scrollIntoView({ block: "nearest", inline: "nearest" });
			const box = found.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
			return found.contains(document.elementFromPoint(x, y)) ? [x, y] : [];
		}`, selector, text)
		return len(point) == 2, fmt.Sprintf("%s with %q is missing, hidden or covered", selector, text)
	})
	return point[0], point[1]
}

// Click clicks the first element that a selector finds, with the mouse.
func (p *Page) Click(selector string) {
	p.tb.Helper()
	p.ClickText(selector, "")
}

// ClickText clicks the first element that a selector finds with this text in it.
func (p *Page) ClickText(selector, text string) {
	p.tb.Helper()
	p.Do(chromedp.MouseClickXY(p.Middle(selector, text)))
	p.Settle()
}

// DoubleClick clicks twice where the first element that a selector finds is, and lets the page change in between.
func (p *Page) DoubleClick(selector string) {
	p.tb.Helper()
	x, y := p.Middle(selector, "")
	for count := range 2 {
		p.Do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(count+1)))
		p.Settle()
	}
}

// Hover moves the mouse over the first element that a selector finds with this text in it.
func (p *Page) Hover(selector, text string) {
	p.tb.Helper()
	x, y := p.Middle(selector, text)
	p.Do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// Press types keys where the focus is. Package chromedp/kb names the special ones.
func (p *Page) Press(keys string, modifiers ...chromedp.Modifier) {
	p.tb.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		// chromedp sends a key's character apart, so that it is typed even if the page has handled the key.
		down, up := events[0], events[len(events)-1]
		if !slices.ContainsFunc(modifiers, func(m chromedp.Modifier) bool { return m != chromedp.ModifierShift }) {
			down.Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			chromedp.KeyModifiers(modifiers...)(event)
			_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, *event)
			p.must(err)
		}
	}
	p.Settle()
}

// Insert puts text where the focus is, all at once.
func (p *Page) Insert(text string) {
	p.tb.Helper()
	_, err := chromedp.Call(p.Context, input.InsertText, input.InsertTextParams{Text: text})
	p.must(err)
	p.Settle()
}

// Fill replaces what a field holds. Follow it with Press(kb.Enter) where that is needed.
func (p *Page) Fill(selector, text string) {
	p.tb.Helper()
	p.Click(selector)
	Eval[chromedp.Void](p, `() => document.activeElement.select()`)
	p.Insert(text)
}

// Choose picks a select element's option, or sets a slider, by value.
func (p *Page) Choose(selector, value string) {
	p.tb.Helper()
	p.Middle(selector, "")
	Eval[chromedp.Void](p, `(selector, value) => {
		const control = document.querySelector(selector);
		control.value = value;
		for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
	}`, selector, value)
	p.Settle()
}

// Document returns a document as the editor holds it, with LF line ends.
func (p *Page) Document(kind profile.Kind) string {
	p.tb.Helper()
	return Eval[string](p, `(kind) => new Map(boardsmith.editor.texts()).get(kind)`, string(kind))
}

// WaitDocument waits until a document contains want.
func (p *Page) WaitDocument(kind profile.Kind, want string) {
	p.tb.Helper()
	p.Until(func() (bool, string) {
		got := p.Document(kind)
		return strings.Contains(got, want), fmt.Sprintf("the %s document lacks %q:\n%s", kind, want, got)
	})
}

// Select shows a document and selects the first occurrence of text in it, or with "" all of it.
func (p *Page) Select(kind profile.Kind, text string) {
	p.tb.Helper()
	p.WaitDocument(kind, text)
	p.Click(ID("document-" + string(kind)))
	Eval[chromedp.Void](p, `(kind, text) => {
		const all = new Map(boardsmith.editor.texts()).get(kind), from = all.indexOf(text);
		boardsmith.editor.select(from, from + (text || all).length);
	}`, string(kind), text)
}

// Replace types over the first occurrence of old in a document, or with "" over all of it.
func (p *Page) Replace(kind profile.Kind, old, text string) {
	p.tb.Helper()
	p.Select(kind, old)
	p.Insert(text)
}

// CursorLine returns the text of the editor's line that has the cursor.
func (p *Page) CursorLine() string {
	p.tb.Helper()
	p.Settle()
	return p.Text(".cm-activeLine")
}

// OpenFiles opens files through the page's file input.
func (p *Page) OpenFiles(paths ...string) {
	p.tb.Helper()
	Eval[chromedp.Void](p, `() => { window.chosen = false; addEventListener("change", () => (window.chosen = true), { once: true }) }`)
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(ID("open-file")), paths))
	// The page empties the input once it has read the files.
	p.Wait(`(s) => window.chosen && document.querySelector(s).value === ""`, ID("open-file"))
	p.Settle()
}

// File writes a file for the page to open, and returns its path.
func (p *Page) File(name, content string) string {
	p.tb.Helper()
	path := filepath.Join(p.tb.TempDir(), name)
	p.must(os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Drop drags files onto the editor.
func (p *Page) Drop(paths ...string) {
	p.tb.Helper()
	x, y := p.Middle(ID("editor"), "")
	for _, step := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(p.Context, input.DispatchDragEvent, input.DispatchDragEventParams{
			Type: step, X: x, Y: y, Data: &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1},
		})
		p.must(err)
	}
}

// Paste pastes text into the element that a selector finds: "body", or ".cm-content" for the editor.
func (p *Page) Paste(selector, text string) {
	p.tb.Helper()
	Eval[chromedp.Void](p, `(selector, text) => {
		const clipboardData = new DataTransfer();
		clipboardData.setData("text/plain", text);
		document.querySelector(selector).dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
	}`, selector, text)
	p.Settle()
}

// watchCopying lets Clipboard wait for a copy, which the notice of one is too brief for.
const watchCopying = `if (navigator.clipboard) {
	const write = navigator.clipboard.writeText.bind(navigator.clipboard);
	navigator.clipboard.writeText = (text) => (window.copying = write(text));
}`

// Clipboard returns what the page has copied.
func (p *Page) Clipboard() string {
	p.tb.Helper()
	p.Wait(`() => "copying" in window`)
	return Eval[string](p, `() => copying.then(() => navigator.clipboard.readText())`)
}

// Downloaded waits for a download with this name, and returns its content. The name is then free again.
func (p *Page) Downloaded(name string) []byte {
	p.tb.Helper()
	var data []byte
	path := filepath.Join(p.downloads, name)
	p.Until(func() (bool, string) {
		// Chromium holds the name with an empty file until the download is whole.
		data, _ = os.ReadFile(path)
		others, _ := os.ReadDir(p.downloads)
		return len(data) > 0, fmt.Sprintf("%s was not downloaded; there are %v", name, others)
	})
	p.must(os.Remove(path))
	return data
}

// Export chooses an entry of the export menu, such as "profile" or "zip", and returns the file of this name.
func (p *Page) Export(what, name string) []byte {
	p.tb.Helper()
	p.Click(ID("export"))
	p.Click(ID("export-" + what))
	return p.Downloaded(name)
}

// Share returns the page's link.
func (p *Page) Share() string {
	p.tb.Helper()
	p.Click(ID("share"))
	link := p.Value(ID("share-link"))
	p.Press(kb.Escape)
	return link
}
