package api

import (
	"flag"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

const module = "github.com/boardsmith-dev/boardsmith/"

var update = flag.Bool("update", false, "add new exported names to the listings")

func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName, Dir: testenv.Root(t)}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading %v: %v", patterns, err)
	}
	return loaded
}

// exported returns the API of each public package, by the name of its listing.
func exported(t *testing.T) map[string][]string {
	t.Helper()
	var public []string
	for _, p := range load(t, 0, "./...") {
		folders := strings.Split(strings.TrimPrefix(p.PkgPath, module), "/")
		if p.Name != "main" && folders[0] != "tests" && !slices.Contains(folders, "internal") {
			public = append(public, p.PkgPath)
		}
	}
	api := map[string][]string{}
	for _, p := range load(t, packages.NeedTypes, public...) {
		api[strings.ReplaceAll(strings.TrimPrefix(p.PkgPath, module), "/", ".")+".txt"] = list(p.Types)
	}
	return api
}

// released returns the lines of each listing, by its name.
func released(t *testing.T) map[string][]string {
	t.Helper()
	entries, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	api := map[string][]string{}
	for _, entry := range entries {
		text := string(testenv.Read(t, filepath.Join("testdata", entry.Name())))
		api[entry.Name()] = strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	}
	if !build.Default.CgoEnabled {
		delete(api, "native.gonvml.txt")
	}
	return api
}

// without returns the lines of a that b lacks.
func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
}

func TestReleasedNamesStayAsTheyAre(t *testing.T) {
	testenv.DependOnSources(t)
	was, now := released(t), exported(t)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if gone := without(was[name], now[name]); len(gone) > 0 {
			t.Errorf("%s: these are removed or changed, which breaks their users; keep them, and give what is new another name:\n%s", name, strings.Join(gone, "\n"))
		}
	}
	broken := t.Failed()
	for _, name := range slices.Sorted(maps.Keys(now)) {
		switch added := without(now[name], was[name]); {
		case len(added) == 0:
		case *update && !broken:
			if err := os.WriteFile(filepath.Join("testdata", name), []byte(strings.Join(now[name], "\n")+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		default:
			t.Errorf("%s: these are new; unexport them, or record them for good with 'go test ./tests/api -update':\n%s", name, strings.Join(added, "\n"))
		}
	}
}
