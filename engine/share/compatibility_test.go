package share

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

//go:embed testdata/v1.link
var linkV1 string

func TestALinkOfTheFirstVersionStillOpens(t *testing.T) {
	want := Workspace{
		Name:      "rack.yaml",
		Profile:   Document{Text: "version: \"1.0\"\r\nsystem:\r\n  driver_version: \"550.163.01\"\r\n"},
		Table:     Document{"\uFEFFversion: 1\nsupported_profiles: []\n", profile.UTF16LE},
		Overrides: Document{Text: "all:\n  thermal:\n    temperature_gpu_c: 85\n"},
		Command:   "nvidia-smi -q -d TEMPERATURE", Layout: "550", Seed: -7, Time: time.Date(2026, 1, 1, 0, 1, 30, 0, time.UTC),
	}
	if got, err := Open(linkV1); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTheFirstDictionaryIsFrozen(t *testing.T) {
	const want = "28355a1e48940dbd10aa49ff2e532a94a90e290e5b97d444359f538ab9cf1282"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(dictionaryV1))); got != want {
		t.Errorf("v1.dictionary now has the SHA-256 %s, so links that were shared no longer open; add a version instead", got)
	}
}
