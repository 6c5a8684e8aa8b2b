package site

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestTheOptimizerCanBeSwitchedOff(t *testing.T) {
	for setting, want := range map[string]bool{"": true, "on": true, "off": false, "OFF": false} {
		t.Setenv("BOARDSMITH_WASMOPT", setting)
		if got := optimizes("go1.26.8"); got != want || optimizes("go1.99.0") {
			t.Errorf("BOARDSMITH_WASMOPT=%s: got %t", setting, got)
		}
	}
}

func TestThePageIsBuiltWithoutAnHTTPStack(t *testing.T) {
	root := testenv.Root(t)
	flags, err := withoutServer(t.Context(), root, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	list, err := goCommand(t.Context(), root, slices.Concat([]string{"list", "-deps"}, flags, []string{"./cmd/wasm"})...)
	packages := strings.Fields(list)
	if err != nil || !slices.Contains(packages, goApp+"/pkg/app") || slices.Contains(packages, "net/http") {
		t.Errorf("%v: %s", err, packages)
	}
}
