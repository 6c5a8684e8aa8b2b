package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func moduleWith(t *testing.T, texts map[string]string) component {
	t.Helper()
	tree, root := fstest.MapFS{"used/deep/code.go": {}}, t.TempDir()
	for name, text := range texts {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	return component{root, []string{filepath.Join(root, "used", "deep")}}
}

func TestTermsAreThoseOfTheLinkedPackages(t *testing.T) {
	got, err := moduleWith(t, map[string]string{
		"License.txt": "ours", "NOTICE": "credit", "license.go": "code",
		"used/COPYING": "borrowed", "used/deep/LICENSE": "ours", "unused/LICENSE": "other",
	}).terms()
	if want := "--- License.txt ---\n\nours\n--- NOTICE ---\n\ncredit\n--- used/COPYING ---\n\nborrowed\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAModuleWithoutALicenceStopsTheRelease(t *testing.T) {
	if _, err := moduleWith(t, map[string]string{"NOTICE": "credit"}).terms(); err == nil {
		t.Error("a notice passed for a licence")
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, c := range []struct{ version, platform, want string }{
		{"release/1", "linux/arm64", `"release/1"`},
		{"", "linux/arm64", `version ""`},
		{"v1.0.0", "windows", `"windows" is not a platform`},
	} {
		if err := run(c.version, t.TempDir(), []string{c.platform}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
