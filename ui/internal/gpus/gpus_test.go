package gpus

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

const head = "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\"}\n"

const pair = head + `device_defaults:
  name: "Shared"  # kept
  compute_mode: "default"
  power:
    max_limit_mw: 300000
    current_draw_mw: 50000
devices:
  - index: 0
  - index: 1
    compute_mode: "prohibited"
    power: {current_draw_mw: 60000}
`

func open(t *testing.T, text string) *paneltest.Page {
	t.Helper()
	return paneltest.New(t, new(Tab), text, "")
}

func enter(p *paneltest.Page, path, typed string) {
	p.Fire("change", `data-key="`+path+`"`, panel.Event{Value: typed})
}

func choose(p *paneltest.Page, name string) { p.Click(`aria-label="` + name + `"`) }

func written(p *paneltest.Page) string { return p.Workspace().Text(profile.KindProfile) }

func TestEachValueIsMarkedAndLeadsToItsLine(t *testing.T) {
	p := open(t, pair)
	choose(p, "GPU 1")
	p.Workspace().SetText(profile.KindOverrides, "all:\n  serial: \"7\"\n")
	for label, line := range map[string]int{
		"name is inherited": 4, "power.current_draw_mw is set": 13, "power.max_limit_mw is zeroed": 13,
		"compute_mode is ignored": 12, "serial is overridden": 2,
	} {
		if p.Click(label); p.Jumped.Start.Line != line {
			t.Errorf("%s: jumped to line %d, want %d", label, p.Jumped.Start.Line, line)
		}
	}
	for _, note := range []string{"60 W", "the default was 300000", "prohibited has no effect", "overridden: 7"} {
		if !strings.Contains(p.Text(), note) {
			t.Errorf("no %q in %s", note, p.Text())
		}
	}
}

func TestAnEditGoesWhereItTakesEffect(t *testing.T) {
	for _, c := range []struct{ scope, path, typed, old, with string }{
		{"GPU 0", "name", "a: #b", "  - index: 0\n", "  - index: 0\n    name: \"a: #b\"\n"},
		{"GPU 0", "power.current_draw_mw", "70.5 W", "  - index: 0\n", "  - index: 0\n    power:\n      max_limit_mw: 300000\n      current_draw_mw: 70500\n"},
		{"GPU 0", "compute_mode", "exclusive_process", `"default"`, `"exclusive_process"`},
		{"GPU 1", "power.max_limit_mw", "0x1f", "60000}", "60000, max_limit_mw: 0x1F}"},
		{"GPU 1", "compute_mode", "", "    compute_mode: \"prohibited\"\n", ""},
		{"All GPUs", "name", "Other", `"Shared"`, `"Other"`},
		{"Node", "system.driver_version", "570.10", `"550.163.01"`, `"570.10"`},
	} {
		p := open(t, pair)
		choose(p, c.scope)
		enter(p, c.path, c.typed)
		if want := strings.Replace(pair, c.old, c.with, 1); written(p) != want {
			t.Errorf("%+v gives\n%s", c, written(p))
		}
	}
}

func TestGivingAGPUAnEntryKeepsTheCount(t *testing.T) {
	p := open(t, head)
	choose(p, "GPU 3")
	enter(p, "minor_number", "9")
	if gpus := p.Workspace().Checked().Board.Profile.GPUs(); len(gpus) != 8 || gpus[3].Minor != 9 {
		t.Errorf("got\n%s", written(p))
	}
}

func TestClearingAGPUsOnlyValueDropsItsEntry(t *testing.T) {
	const four = "version: \"1.0\"\nsystem: {driver_version: \"550.163.01\", num_devices: 4}\n"
	p := open(t, four)
	choose(p, "GPU 3")
	enter(p, "minor_number", "9")
	if enter(p, "minor_number", ""); written(p) != four {
		t.Errorf("got\n%s", written(p))
	}
}

func TestABlockIsAddedFilledInAndRemoved(t *testing.T) {
	p := open(t, pair)
	choose(p, "All GPUs")
	p.Fire("input", "Find a key", panel.Event{Value: "Memory"})
	p.Click("+ memory")
	enter(p, "memory.total_bytes", "24 GiB")
	if got := p.Workspace().Checked().Board.Profile.DeviceDefaults.Memory; got == nil || got.TotalBytes != 24<<30 {
		t.Fatalf("got\n%s", written(p))
	}
	if choose(p, "Remove memory"); written(p) != pair {
		t.Errorf("got\n%s", written(p))
	}
}

func TestInputThatDoesNotFitIsKeptAndExplained(t *testing.T) {
	for typed, want := range map[string]string{"lots": "165 W works too", "1.5": "not a whole number", "-1": "outside 0 to 4294967295", "1e999999999": "not a whole number"} {
		p := open(t, pair)
		enter(p, "power.max_limit_mw", typed)
		if written(p) != pair || !strings.Contains(p.Text(), want) || !strings.Contains(p.HTML(), `data-shows="=`+typed+`="`) {
			t.Errorf("%s: got %s", typed, p.Text())
		}
	}
}

func faults(p *paneltest.Page) (found []finding.Finding) {
	for _, f := range p.Workspace().Findings() {
		if f.Severity != finding.Hint {
			found = append(found, f)
		}
	}
	return found
}

func TestAnyBoardShrinksToOneGPUAndGrowsToEight(t *testing.T) {
	for _, board := range profiles.Boards() {
		p := paneltest.New(t, new(Tab), board.Profile, board.Table)
		count := func() int { return p.Workspace().Checked().Board.Profile.Count() }
		press := func(label string, change int) {
			want := count() + change
			if choose(p, label); count() != want || len(faults(p)) > 0 || len(p.Messages) > 0 {
				t.Fatalf("%s: %s leaves %d GPUs, want %d: %v %v", board.Name, label, count(), want, faults(p), p.Messages)
			}
		}
		for count() > 1 {
			press("Remove this GPU", -1)
		}
		for count() < profile.MaxGPUs {
			press("Add a GPU", 1)
		}
	}
}

func TestRemovingAGPURenumbersWhatRefersToTheOthers(t *testing.T) {
	p := open(t, head+`devices:
  - {index: 0, minor_number: 1}
  - {index: 1, minor_number: 0}
  - {index: 2}
nvlink:
  device_links:
    - {index: 0, links: [{link: 0, remote_index: 1}, {link: 1, remote_index: 2}]}
    - {index: 1, links: [{link: 0, remote_index: 0}]}
    - {index: 2, links: [{link: 0, remote_index: 0}]}
`)
	p.Workspace().SetText(profile.KindOverrides, "devices:\n  \"1\": {serial: \"gone\"}\n  \"2\": {serial: \"kept\"}\n")
	choose(p, "GPU 1")
	choose(p, "Remove this GPU")
	want := head + `devices:
  - {index: 0, minor_number: 1}
  - {index: 1, minor_number: 2}
nvlink:
  device_links:
    - {index: 0, links: [{link: 1, remote_index: 1}]}
    - {index: 1, links: [{link: 0, remote_index: 0}]}
`
	if overrides := p.Workspace().Text(profile.KindOverrides); written(p) != want || overrides != "devices:\n  \"1\": {serial: \"kept\"}\n" {
		t.Errorf("got\n%s\n%s", written(p), overrides)
	}
}

func TestAGPUsCopyOfADefaultBlockQuotesItsText(t *testing.T) {
	p := open(t, head+"device_defaults:\n  fan: {count: 1, speed_percent: 30}\ndevices:\n  - index: 0\n  - index: 1\n")
	choose(p, "GPU 1")
	enter(p, "fan.count", "2")
	if want := `fan: {count: 2, speed_percent: "30"}`; !strings.Contains(written(p), want) {
		t.Errorf("no %s in:\n%s", want, written(p))
	}
}

func TestFindAKeyTakesWordsAndLooksInAbsentBlocks(t *testing.T) {
	for query, path := range map[string]string{
		"power limit": "power.max_limit_mw", "Limit  POWER": "power.min_limit_mw", "max_limit": "power.max_limit_mw",
		"fan speed": "fan.speed_percent", "dram-encryption": "ecc.dram_encryption.mode_current",
	} {
		p := open(t, pair)
		if p.Fire("input", "Find a key", panel.Event{Value: query}); !strings.Contains(p.HTML(), `data-key="`+path+`"`) {
			t.Errorf("%q does not find %s: %s", query, path, p.Text())
		}
	}
	p := open(t, pair)
	p.Fire("input", "Find a key", panel.Event{Value: "fan count"})
	enter(p, "fan.count", "2")
	p.Fire("input", "Find a key", panel.Event{Value: "driver version"})
	p.Click("Show the keys under Node")
	enter(p, "system.driver_version", "570.10")
	want := strings.NewReplacer("  - index: 0\n", "  - index: 0\n    fan:\n      count: 2\n", "550.163.01", "570.10").Replace(pair)
	if written(p) != want {
		t.Errorf("got\n%s", written(p))
	}
}

func TestAGPUIsRemovedFromBothDocumentsOrFromNeither(t *testing.T) {
	p := open(t, pair)
	p.Workspace().SetText(profile.KindOverrides, "devices: {\"1\": [")
	if choose(p, "Remove this GPU"); written(p) != pair || len(p.Messages) != 1 {
		t.Errorf("got %v and\n%s", p.Messages, written(p))
	}
}
