package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark/ast"
)

var droppedFromAnchors = regexp.MustCompile(`[^\pL\pN\pM_ -]`)

// anchors returns the ids that GitHub gives to the page's headings.
func (p page) anchors() map[string]bool {
	ids := map[string]bool{}
	for _, n := range p.nodes {
		if n.Kind() != ast.KindHeading {
			continue
		}
		title := ""
		for _, part := range descendants(n) {
			if words, ok := part.(*ast.Text); ok {
				title += string(words.Value(p.source))
			}
		}
		first := strings.ReplaceAll(droppedFromAnchors.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
		id := first
		for repeat := 1; ids[id]; repeat++ {
			id = fmt.Sprintf("%s-%d", first, repeat)
		}
		ids[id] = true
	}
	return ids
}

func (p page) links() (targets []string) {
	for _, n := range p.nodes {
		switch n := n.(type) {
		case *ast.Link:
			targets = append(targets, string(n.Destination))
		case *ast.Image:
			targets = append(targets, string(n.Destination))
		}
	}
	return targets
}

// brokenLinks returns the page's relative links that lead to no file or heading.
func (p page) brokenLinks(repository fs.FS) (broken []string) {
	anchors := map[string]map[string]bool{p.name: p.anchors()}
	works := func(link *url.URL) bool {
		name := p.name
		if link.Path != "" {
			name = path.Join(path.Dir(p.name), link.Path)
		}
		if link.Fragment == "" || path.Ext(name) != ".md" {
			_, err := fs.Stat(repository, name)
			return err == nil
		}
		if anchors[name] == nil {
			source, _ := fs.ReadFile(repository, name) // A missing file has no headings.
			anchors[name] = parse(name, source).anchors()
		}
		return anchors[name][link.Fragment]
	}
	for _, target := range p.links() {
		if link, err := url.Parse(target); err != nil || !link.IsAbs() && !works(link) {
			broken = append(broken, target)
		}
	}
	return broken
}

func TestLinksLeadSomewhere(t *testing.T) {
	repository, pages := manual(t)
	for _, p := range pages {
		for _, link := range p.brokenLinks(repository) {
			t.Errorf("%s links to %s, which is not there", p.name, link)
		}
	}
}

func TestBrokenLinksAreNoticed(t *testing.T) {
	repository := fstest.MapFS{"LICENSE": {}, "docs/b.md": {Data: []byte("# The `a.b_c` key\n# Twice\n# Twice\n```\n# code\n```\n")}}
	p := parse("docs/a.md", []byte("# Here\n"+
		"[](../LICENSE) [](#here) [](b.md#the-ab_c-key) [](b.md#twice-1) [](https://example.org/) `[](code)`\n\n"+
		"| a |\n|---|\n| [x](#gone) ![x](gone.png) [x](b.md#code) [x](b.md#twice-2) [x](c.md#here) |\n"))
	if diff := cmp.Diff([]string{"#gone", "gone.png", "b.md#code", "b.md#twice-2", "c.md#here"}, p.brokenLinks(repository)); diff != "" {
		t.Error(diff)
	}
}
