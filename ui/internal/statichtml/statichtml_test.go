package statichtml

import (
	"testing"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

func TestTheHTMLHoldsWhatTheElementsDo(t *testing.T) {
	got := Render(app.Div().Title(`a "b" <c>`+"\n\\é").Aria("selected", true).Hidden(false).Body(
		app.Pre().Body(app.Span().Text("\n  one <\n"), app.Span().Text(" two\n")),
		app.Label().Body(app.Text("Name "), app.Input().Disabled(true)),
	))
	want := `<div aria-selected="true" title="a &#34;b&#34; &lt;c&gt;` + "\n\\é" + `">` +
		"<pre><span>\n  one &lt;\n</span><span> two\n</span></pre>" +
		`<label>Name <input disabled=""></label></div>`
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
