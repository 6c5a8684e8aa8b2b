//go:build linux

package engines

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/simtime"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const (
	output   = "[data-testid=smi-output]"
	problems = "[data-testid=problems]"
)

func TestTheStoryInFirefox(t *testing.T) {
	b, downloads := firefox(t)
	want := walkStory(t, b)
	b.click("[data-testid=export]")
	b.click("[data-testid=export-profile]")
	until(t, func() error {
		if got, err := os.ReadFile(filepath.Join(downloads, "h100.yaml")); string(got) != want {
			return fmt.Errorf("exported %q (error: %w)", got, err)
		}
		return nil
	})
}

func TestTheStoryInWebKit(t *testing.T) { walkStory(t, webKit(t)) }

// walkStory edits the first board, makes a fault, fixes it and opens the board's link. It returns the profile.
func walkStory(t *testing.T, b tab) string {
	t.Helper()
	b.visit(serve(t))
	b.replace("80GB HBM3", "mine")
	b.waitText(output, "NVIDIA H100 mine")

	b.replace("architecture", "architecure")
	b.waitText(problems, "architecure")
	b.click("[data-testid=fix]")
	wait[bool](b, `(s) => !document.querySelector(s).textContent.includes("architecure")`, problems)
	b.press("z", keyControl)
	b.waitText(problems, "architecure")
	b.press("y", keyControl)

	b.click("[data-testid=share]")
	link := wait[string](b, `() => document.querySelector("[data-testid=share-link]")?.value`)
	b.press(keyEscape)
	b.replace("mine", "later")
	b.waitText(output, "NVIDIA H100 later")
	b.visit(link)

	h100, _ := profiles.Lookup("h100")
	text := strings.Replace(h100.Profile, "80GB HBM3", "mine", 1)
	board := profile.Load(profile.Source{Name: "h100.yaml", Data: []byte(text)}, profile.Source{Name: "table", Data: []byte(h100.Table)})
	node, err := engine.New(board, engine.Options{Clock: simtime.Start, Epoch: simtime.Start()})
	must(t, err)
	b.waitText(output, smi.Run(node, nil, smi.Options{}).Stdout)
	return text
}
