package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestNewWritesEveryListedBoard(t *testing.T) {
	inFolder(t, nil)
	names := strings.Fields(run("", "new").stdout)
	if len(names) != len(profiles.Boards()) {
		t.Fatalf("listed %q", names)
	}
	for _, name := range names {
		board, _ := profiles.Lookup(name)
		if got := run("", "new", name, "-o", "out/"+name+".yaml"); got.status != 0 {
			t.Fatalf("%s: %+v", name, got)
		}
		table, err := os.ReadFile("out/" + name + ".mig.yaml")
		if string(testenv.Read(t, "out/"+name+".yaml")) != board.Profile || string(table) != board.Table || (err == nil) != (board.Table != "") {
			t.Errorf("%s: the files differ from the board", name)
		}
	}
}

func TestNewOverwritesNothingWithoutForce(t *testing.T) {
	inFolder(t, map[string]string{"a.mig.yaml": "mine"})
	if got := run("", "new", "a100", "-o", "a.yaml"); got.status != 2 || !strings.Contains(got.stderr, "a.mig.yaml exists") {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat("a.yaml"); err == nil || string(testenv.Read(t, "a.mig.yaml")) != "mine" {
		t.Error("a refused command wrote a file")
	}
	if got := run("", "new", "t4", "-o", "a.yaml"); got.status != 0 || !strings.Contains(got.stderr, "a.mig.yaml is left as it is") {
		t.Errorf("a stale table went unmentioned: %+v", got)
	}
	if got := run("", "new", "a100", "-o", "a.yaml", "--force"); got.status != 0 || string(testenv.Read(t, "a.mig.yaml")) == "mine" {
		t.Errorf("--force: %+v", got)
	}
}

func TestNewNamesItsUsageErrors(t *testing.T) {
	inFolder(t, map[string]string{"dir/file": ""})
	for args, want := range map[string]string{
		"new v100 -o a.yaml":    "choose from a100",
		"new t4":                "-o FILE",
		"new t4 -o out/":        "such as out/node.yaml",
		"new --gpus 2":          "name the board",
		"new t4 --gpus 0 -o -":  "1 to 8 GPUs, not 0",
		"new t4 --gpus 9 -o -":  "1 to 8 GPUs, not 9",
		"new -o a.yaml":         "name the board",
		"new t4 -o dir --force": "not a regular file",
	} {
		if got := run("", strings.Fields(args)...); got.status != 2 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", args, got, want)
		}
	}
}

func TestNewMakesNodesOfAnySizeThatShareNoIdentifier(t *testing.T) {
	inFolder(t, nil)
	seen := map[string]bool{}
	for _, file := range []string{"a.yaml", "b.yaml"} {
		if got := run("", "new", "a100", "--gpus", "8", "--unique", "-o", file); got.status != 0 {
			t.Fatalf("%+v", got)
		}
		if got := run("", "validate", "--strict", file); got.status != 0 {
			t.Errorf("%+v", got)
		}
		for _, gpu := range profile.Load(profile.Source{Name: file, Data: testenv.Read(t, file)}, profile.Source{}).Profile.GPUs() {
			seen[gpu.UUID], seen[gpu.Serial] = true, true
		}
	}
	if len(seen) != 2*8*2 {
		t.Errorf("two nodes of eight GPUs have %d different UUIDs and serials", len(seen))
	}
}
