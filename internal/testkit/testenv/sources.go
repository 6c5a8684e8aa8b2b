package testenv

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// DependOnSources makes "go test" forget a cached result when the product
// changes, for a test that builds it in another process. The go command counts
// each folder that a test lists, with the size and time of its files.
func DependOnSources(tb testing.TB) {
	tb.Helper()
	err := fs.WalkDir(os.DirFS(Root(tb)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
}
