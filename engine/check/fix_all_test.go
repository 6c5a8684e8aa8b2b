package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestFixingChangesWhatWasMeantAndNothingElse(t *testing.T) {
	texts := files(t, "fixes/*.yaml")
	// Each file's pairs of old and new text, and then how many fixes that takes.
	for name, c := range map[string]struct {
		changes []string
		count   int
	}{
		"fix-typo-moves-nvswitch":              {[]string{"busId", "bus_id"}, 1},
		"fix-inverts-meaning":                  {},
		"fix-renames-unit-keeps-number":        {[]string{"burst_period_min: 2", "burst_period_sec: 120"}, 1},
		"fix-moves-one-gpus-key-to-all":        {},
		"fix-buries-keys-after-dedented-block": {[]string{"\ndisplay:\n  mode: \"enabled\"\n  active", "\n  display:\n    mode: \"enabled\"\n    active"}, 1},
		"fix-thousands-comma-in-braces":        {[]string{"70,000", "70000"}, 1},
		"fix-says-fixable-but-is-not":          {[]string{"&p 300", "&p 300000"}, 1},
		"domain-width-fix":                     {[]string{"00000000:21", "0000:21"}, 1},
	} {
		in := Example{Profile: texts[name+".yaml"], Table: texts[name+".mig.yaml"]}.Input()
		found := Run(in).Findings
		fixed, count := Mend(in)
		if want := strings.NewReplacer(c.changes...).Replace(allText(in)); allText(fixed) != want || count != c.count || want == "" {
			t.Errorf("%s: %d fixes, and %s", name, count, changedLines(allText(in), allText(fixed)))
		}
		if safe := slices.DeleteFunc(found, func(f finding.Finding) bool { return !f.Automatic() }); len(safe) != c.count {
			t.Errorf("%s: these are called safe:%s", name, listed(safe))
		}
	}
}

func TestSuggestionsKeepTheMeaningToo(t *testing.T) {
	texts := files(t, "fixes/*.yaml")
	for name, want := range map[string][]string{
		"fix-moves-one-gpus-key-to-all": {"  - index: 1\n    failure:"},
		"fix-renames-unit-keeps-number": {"temperature_gpu_c: 35}", "tx_throughput_kbps: 100000}", "burst_period_sec: 120}"},
	} {
		in := profileInput(texts[name+".yaml"])
		found := grave(Run(in).Findings)
		if len(found) != len(want) {
			t.Fatalf("%s draws:%s", name, listed(found))
		}
		for i, f := range found {
			if f.Fix == nil || !holds(withFix(t, in, f), want[i]) {
				t.Errorf("%v has the fix %v", f, f.Fix)
			}
		}
	}
}

func TestAUnitThatCannotBeConvertedIsNotEvenSuggested(t *testing.T) {
	found := grave(Run(profileInput(head + "\ndevice_defaults: {thermal: {temperature_gpu_k: 300}}")).Findings)
	if len(found) != 1 || found[0].Fix != nil || !strings.Contains(found[0].Message, "temperature_gpu_c") {
		t.Errorf("got:%s", listed(found))
	}
}

func TestACollisionsFixNamesTheDeviceThatItChanges(t *testing.T) {
	titles := map[string]string{
		"a minor number that is another GPU's own":           "Give GPU 1 the free minor number 1",
		"an address that breaks the order":                   "Give GPU 1 the free address 0000:18:00.0",
		"a UUID that breaks the order":                       "Give GPU 0 a new UUID",
		"an index that is a later entry's":                   "Give devices[0] the free index 0",
		"a collision that a key with no fix may have caused": "Give NVSwitch 0 the free address 0000:08:00.0",
	}
	for _, s := range slips(t) {
		if slices.ContainsFunc(Run(s.input).Findings, func(f finding.Finding) bool { return f.Fix != nil && f.Fix.Title == titles[s.name] }) {
			delete(titles, s.name)
		}
	}
	if len(titles) > 0 {
		t.Errorf("no fix has these titles: %q", titles)
	}
}

// longBoard returns a valid profile of nearly a size, whose lines are those of one list.
func longBoard(size int) string {
	var text strings.Builder
	text.WriteString(head + "\ndevice_defaults:\n  processes:\n")
	for pid := 1; text.Len() < size-200; pid++ {
		fmt.Fprintf(&text, "    - pid: %d\n      name: \"python train.py\"\n      used_memory_mib: 1\n      sm_util: 1\n", pid)
	}
	return text.String()
}

// longSlips each change the first line that has some text, at or after a place in a long board.
var longSlips = map[string][2]string{
	"one space less": {" used_memory_mib", "used_memory_mib"},
	"one space more": {"- pid", " - pid"},
	"lost colon":     {"sm_util:", "sm_util"},
	"lost quote":     {`.py"`, ".py"},
	"tab":            {"      name", "\tname"},
}

// slipAt returns text with a slip after an offset, and that slip's line.
func slipAt(text string, offset int, slip [2]string) (string, int) {
	offset += strings.Index(text[offset:], slip[0])
	return text[:offset] + slip[1] + text[offset+len(slip[0]):], strings.Count(text[:offset], "\n") + 1
}

func TestASyntaxSlipInALargeFileIsFoundOnItsLine(t *testing.T) {
	for _, size := range []int{230_000, profile.MaxDocumentBytes} {
		board := longBoard(size)
		for name, slip := range longSlips {
			text, line := slipAt(board, len(board)-1000, slip)
			found := Run(profileInput(text)).Findings
			if len(found) != 1 || found[0].Start.Line != line || !found[0].Automatic() {
				t.Errorf("%s on line %d of %d bytes draws:%s", name, line, size, listed(found))
			} else if fixed, _ := finding.Apply(text, found[0].Fix.Edits); fixed != board {
				t.Errorf("%s in %d bytes: %s", name, size, changedLines(board, fixed))
			}
		}
	}
}
