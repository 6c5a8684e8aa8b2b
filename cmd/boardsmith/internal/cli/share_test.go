package cli

import (
	"os"
	"strings"
	"testing"
)

func TestOpenWritesWhatShareRead(t *testing.T) {
	files := map[string]string{
		"in/a.yaml":     "\uFEFFversion: \"1.0\"\r\n# no driver, so it does not load\n",
		"in/a.mig.yaml": "\xff\xfev\x00\r\x00\n\x00",
		"in/set.yaml":   "all: {}\n",
	}
	inFolder(t, files)
	shared := run("", "share", "-f", "in/a.yaml", "--overrides", "in/set.yaml", "--base", "https://example.org/b/")
	if shared.status != 0 || !strings.HasPrefix(shared.stdout, "https://example.org/b/#v1.") {
		t.Fatalf("%+v", shared)
	}
	if got := run(shared.stdout, "open", "-", "-o", "out/b.yaml"); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	for out, in := range map[string]string{"out/b.yaml": "in/a.yaml", "out/b.mig.yaml": "in/a.mig.yaml", "out/b.overrides.yaml": "in/set.yaml"} {
		if got, err := os.ReadFile(out); err != nil || string(got) != files[in] {
			t.Errorf("%s: %q, %v", out, got, err)
		}
	}
	if got := run("", "open", shared.stdout, "-o", "out/b.yaml"); got.status != 2 || !strings.Contains(got.stderr, "--force") {
		t.Errorf("overwriting: %+v", got)
	}
}

func TestShareAndOpenNameWhatIsWrong(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": "a: 1\n", "big.yaml": strings.Repeat("#", 1<<20+1)})
	for args, want := range map[string]string{
		"share":                          "-f FILE",
		"share -f none.yaml":             "none.yaml",
		"share -f big.yaml":              "1 MiB",
		"share -f a.yaml --base example": "not a page's address",
		"share -f - --overrides -":       "only one file",
		"open -o b.yaml":                 "one link",
		"open #v1.eP -o b.yaml":          "cut off",
		"open #v7.eP -o b.yaml":          "newer version",
		"open a.yaml -o b.yaml":          "not a Boardsmith link",
	} {
		if got := run("", strings.Fields(args)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", args, got, want)
		}
	}
	if _, err := os.Stat("b.yaml"); err == nil {
		t.Error("a bad link left a file behind")
	}
}
