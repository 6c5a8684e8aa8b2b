package docs

import (
	"bytes"
	"io/fs"
	"os"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// page is a Markdown file, read as GitHub reads it.
type page struct {
	name   string
	source []byte
	nodes  []ast.Node // in the order of the text
}

func parse(name string, source []byte) page {
	p := page{name: name, source: bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))}
	tree := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(p.source))
	p.nodes = descendants(tree)
	return p
}

func descendants(n ast.Node) (nodes []ast.Node) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(append(nodes, child), descendants(child)...)
	}
	return nodes
}

// line returns the number of a block's first line of content.
func (p page) line(block ast.Node) int {
	return 1 + bytes.Count(p.source[:block.Lines().At(0).Start], []byte("\n"))
}

func (p page) content(block ast.Node) string { return string(block.Lines().Value(p.source)) }

func manual(t *testing.T) (repository fs.FS, pages []page) {
	t.Helper()
	repository = os.DirFS(testenv.Root(t))
	top, _ := fs.Glob(repository, "*.md")
	below, _ := fs.Glob(repository, "docs/*.md")
	if len(below) == 0 {
		t.Fatal("there are no pages under docs/")
	}
	for _, name := range append(top, below...) {
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parse(name, source))
	}
	return repository, pages
}
