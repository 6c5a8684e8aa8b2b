package browser

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestMain(m *testing.M) { Main(m) }

func TestThePageFitsEveryScreenInBothThemes(t *testing.T) {
	p := Open(t)
	p.Replace(profile.KindProfile, "architecture:", "architecure:")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		p.Scheme(scheme)
		backgrounds[Eval[string](p, `() => getComputedStyle(document.body).backgroundColor`)] = true
		for name, size := range map[string][2]int64{"wide": {1440, 900}, "laptop": {900, 640}, "phone": {390, 844}} {
			p.Resize(size[0], size[1])
			p.Settle()
			if Eval[bool](p, `() => document.documentElement.scrollWidth > document.documentElement.clientWidth`) {
				t.Errorf("%s: the page scrolls sideways", name)
			}
			for _, control := range []string{"editor", "smi-output", "export", "share"} {
				p.Middle(ID(control), "")
			}
			p.Screenshot(scheme + "-" + name)
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("both themes have the background %v", backgrounds)
	}
}
