//go:build linux

package clients

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestTheLibraryIsAGoodGuest(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("BOARDSMITH_PYTHON"), testenv.Tool(t, "python3"))
	// Each part of testdata/guest.py, and the one message that it should draw.
	for part, message := range map[string]string{
		"inherited": "", "broken_stderr": "", "descriptors": "", "garbage": "", "waiting_setter": "",
		"fork_overrides": "", "fork_setters": "", "fork_threads": "", "fork_after_threads": "",
		"fork_during_call": "forked in the middle of an NVML call",
		"fork_memory":      "this process was forked, so Go cannot free",
	} {
		t.Run(part, func(t *testing.T) {
			machine := testNode(t, "")
			machine.Setenv("MOCK_NVML_OVERRIDES_TTL", "10ms")
			result := machine.Run(python, "-W", "ignore", "testdata/guest.py", part)
			if message != "" && strings.Count(result.Stderr, "\n") == 1 {
				wantText(t, result.Stderr, message)
				result.Stderr = ""
			} else if message != "" {
				t.Errorf("want one message, got %q", result.Stderr)
			}
			succeed(t, result)
		})
	}
}
