//go:build !js

package browser

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// inked counts the pixels of an element that have about the colour of its tone.
// Only pixels tell how a selection is painted; computed styles do not.
func inked(p *Page, selector string) (count int) {
	p.tb.Helper()
	p.Middle(selector, "")
	p.Settle()
	found := Eval[struct{ Box, Tone []int }](p, `(selector) => {
		const mark = document.querySelector(selector), box = mark.getBoundingClientRect(), probe = document.createElement("i");
		probe.style.color = getComputedStyle(mark).getPropertyValue("--tone");
		const tone = getComputedStyle(document.body.appendChild(probe)).color.match(/\d+/g).map(Number);
		probe.remove();
		return { Box: [box.left, box.bottom - 2, box.right, box.bottom + 4].map(Math.round), Tone: tone };
	}`, selector)
	shot, err := chromedp.Run(p.Context, chromedp.CaptureScreenshot())
	p.must(err)
	picture, err := png.Decode(bytes.NewReader(shot))
	p.must(err)
	box := image.Rect(found.Box[0], found.Box[1], found.Box[2], found.Box[3])
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			r, g, b, _ := picture.At(x, y).RGBA()
			distance := 0
			for i, channel := range []uint32{r, g, b} {
				apart := int(channel>>8) - found.Tone[i]
				distance += apart * apart
			}
			if distance < 90*90 {
				count++
			}
		}
	}
	return count
}

func TestASquiggleKeepsItsColourWhenSelected(t *testing.T) {
	p := Open(t)
	p.OpenFiles(p.File("a.yaml", strings.Replace(small, "devices: 1", `devices: "several"`, 1)+"  architecture: \"unheard-of\"\n"))
	for _, scheme := range []string{"light", "dark"} {
		p.Scheme(scheme)
		for severity, text := range map[string]string{"error": `"several"`, "warning": `"unheard-of"`} {
			p.Select(profile.KindProfile, "version")
			plain := inked(p, ".cm-lintRange-"+severity)
			p.Select(profile.KindProfile, text)
			if selected := inked(p, ".cm-lintRange-"+severity); plain < 10 || selected < plain/2 {
				t.Errorf("%s, %s: %d pixels have its colour, and %d once it is selected", scheme, severity, plain, selected)
			}
			p.Screenshot(scheme + "-" + severity)
		}
	}
}
