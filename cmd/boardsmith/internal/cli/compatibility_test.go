package cli

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// The JSON files in testdata/compatibility are what the first version printed.
// Scripts depend on them, so they are added to and never written again.
func TestJSONOutputKeepsWhatTheFirstVersionPrinted(t *testing.T) {
	t.Chdir("testdata/compatibility")
	for fixture, args := range map[string]string{
		"validate.json":     "validate --format json faulty.yaml",
		"mig-fit.json":      "mig fit --format json -f board.yaml 2x1c.2g.12gb",
		"mig-conflict.json": "mig fit --format json -f board.yaml --used 2g.12gb@2 4g.24gb",
		"mig-layouts.json":  "mig layouts --format json -f board.yaml",
		"mig-check.json":    "mig check --format json -f board.yaml parted.yaml",
		"fingerprint.json":  "fingerprint board.yaml --mem 128GiB --chassis 41",
	} {
		got := run("", strings.Fields(args)...)
		if lost := lostFrom(decodeJSON(t, string(testenv.Read(t, fixture))), decodeJSON(t, got.stdout)); lost != "" {
			t.Errorf("%s has lost %s:\n%s", fixture, lost, got.stdout)
		}
	}
}

func TestAFingerprintOfTheFirstVersionIsStillRead(t *testing.T) {
	t.Chdir("testdata/compatibility")
	got := run("", "fingerprint", "fingerprint.json")
	if lost := lostFrom(decodeJSON(t, string(testenv.Read(t, "fingerprint.json"))), decodeJSON(t, got.stdout)); lost != "" {
		t.Errorf("reading it loses %s: %+v", lost, got)
	}
}

func TestOnlyAdditionsAndWordingCountAsCompatible(t *testing.T) {
	const old = `{"list": [{"line": 1, "message": "a"}, {"line": 2}]}`
	for now, compatible := range map[string]bool{
		`{"list": [{"line": 1, "message": "b"}, {"line": 9}, {"line": 2}], "more": 1}`: true,
		`{"list": [{"line": 1}, {"line": 2}]}`:                                         false,
		`{"list": [{"line": "1", "message": "a"}, {"line": 2}]}`:                       false,
		`{"list": [{"line": 2}, {"line": 1, "message": "a"}]}`:                         false,
	} {
		if lost := lostFrom(decodeJSON(t, old), decodeJSON(t, now)); (lost == "") != compatible {
			t.Errorf("%s has lost %q", now, lost)
		}
	}
}

func decodeJSON(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %q", err, text)
	}
	return value
}

// lostFrom returns the path of a value in old that now lacks, or "". Members
// and entries may be added, and sentences reworded.
func lostFrom(old, now any) string {
	if reflect.TypeOf(old) != reflect.TypeOf(now) {
		return fmt.Sprintf(" = %v", old)
	}
	switch old := old.(type) {
	case map[string]any:
		members, _ := now.(map[string]any)
		for key, value := range old {
			member, present := members[key]
			if _, text := member.(string); text && slices.Contains([]string{"message", "title", "reason"}, key) {
				continue
			}
			if lost := lostFrom(value, member); lost != "" || !present {
				return "." + key + lost
			}
		}
	case []any:
		entries, _ := now.([]any)
		for i, value := range old {
			at := slices.IndexFunc(entries, func(entry any) bool { return lostFrom(value, entry) == "" })
			if at < 0 {
				return fmt.Sprintf("[%d]", i)
			}
			entries = entries[at+1:]
		}
	default:
		if old != now {
			return fmt.Sprintf(" = %v", old)
		}
	}
	return ""
}
