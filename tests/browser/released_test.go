//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// The files in testdata/released were written by commit 648f407, and never
// change. They hold one board as a browser's storage, as a link and as a zip.
func TestADraftAndALinkOfTheFirstReleaseOpenWhole(t *testing.T) {
	read := func(name string) string { return string(testenv.Read(t, "testdata/released/"+name)) }
	files, err := share.ReadBundle(profile.Source{Data: []byte(read("rack.zip"))})
	if err != nil || len(files) != len(share.Kinds()) {
		t.Fatalf("%d files: %v", len(files), err)
	}
	check := func(t *testing.T, p *Page) {
		t.Helper()
		p.WaitText(output, "Released")
		p.WaitText(output, "87 C")
		for i, kind := range share.Kinds() {
			if diff := cmp.Diff(files[i].Data, p.Export(string(kind), files[i].Name)); diff != "" {
				t.Errorf("%s: %s", files[i].Name, diff)
			}
		}
		state, err := share.Open(p.Share())
		if err != nil || state.Command != "nvidia-smi -q" || state.Layout != "550" || state.Seed != 7 || state.Time.Second() != 45 {
			t.Errorf("%v: %+v", err, state)
		}
	}
	t.Run("link", func(t *testing.T) {
		p := Blank(t)
		p.Visit(p.URL + strings.TrimSpace(read("link.txt")))
		check(t, p)
	})
	t.Run("draft", func(t *testing.T) {
		p := Blank(t)
		p.BeforeLoad(`if (location.protocol === "http:") Object.assign(localStorage, ` + read("storage.json") + `)`)
		p.Visit(p.URL)
		check(t, p)
		p.Click(ID("changes"))
		p.WaitText(".cm-deletedChunk", "NVIDIA A30")
		if got := p.Value(ID("draft-name")); got != "Rack 7" {
			t.Errorf("the draft is called %q", got)
		}
	})
}
