package terminal

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

const board = `version: "1.0"
system: {driver_version: "550.54.15", num_devices: 2}
device_defaults:
  name: "Board 🜂 é"
  architecture: "volta"
  thermal: {temperature_gpu_c: 41}
  power: {enforced_limit_mw: 250000, min_limit_mw: 100000, max_limit_mw: 300000}
`

type rig struct {
	*paneltest.Page
	t   *testing.T
	tab *Tab
}

func newRig(t *testing.T, text string) rig {
	t.Helper()
	tab := new(Tab)
	return rig{paneltest.New(t, tab, text, ""), t, tab}
}

// press presses keys in the field, which holds typed at first, and returns what it holds after.
func (r rig) press(typed string, keys ...string) string {
	r.t.Helper()
	r.Fire("input", inputID, panel.Event{Value: typed})
	r.tab.prompt.line = typed
	for _, key := range keys {
		r.Fire("keydown", inputID, panel.Event{Key: key, Value: r.tab.prompt.line})
	}
	return r.tab.prompt.line
}

func (r rig) edit(old, text string) {
	w := r.Workspace()
	w.SetText(profile.KindProfile, strings.Replace(w.Text(profile.KindProfile), old, text, 1))
}

func (r rig) shows(want string) {
	r.t.Helper()
	if got := r.Text(); !strings.Contains(got, want) {
		r.t.Errorf("%q is not in %.2000s", want, got)
	}
}

// clickAfter clicks just past some text of the output.
func (r rig) clickAfter(pattern string) {
	r.t.Helper()
	r.HTML()
	text := r.tab.screen().text
	at := regexp.MustCompile(pattern).FindStringIndex(text)
	if at == nil {
		r.t.Fatalf("%q is not in %s", pattern, text)
	}
	r.tab.pick(r, len(utf16.Encode([]rune(text[:at[1]]))))
}

func (r rig) jumpedTo() string {
	return r.Workspace().Text(r.Workspace().KindOf(r.Jumped.File))[r.Jumped.Start.Offset:r.Jumped.End.Offset]
}

func (r rig) flashing() (texts []string) {
	for _, match := range regexp.MustCompile(`class="changed[^>]*>([^<]*)`).FindAllStringSubmatch(r.HTML(), -1) {
		texts = append(texts, strings.TrimSpace(match[1]))
	}
	return texts
}

func TestArguments(t *testing.T) {
	for line, want := range map[string][]string{
		"":                                nil,
		" nvidia-smi ":                    nil,
		"$ sudo nvidia-smi\u00a0-pm\t1":   {"-pm", "1"},
		`mig -cgi "MIG 1g.5gb",'a "b'\ c`: {"mig", "-cgi", `MIG 1g.5gb,a "b c`},
		`-i "" '\' "\"\x" "a|b" $HOME`:    {"-i", "", `\`, `"\x`, "a|b", "$HOME"},
		"nvidia-smi-x":                    {"nvidia-smi-x"},
	} {
		if got, err := arguments(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", line, got, err)
		}
		for _, word := range want {
			if got, _ := arguments("-i " + quoted(word)); word != "" && got[1] != word {
				t.Errorf("%q comes back as %q", word, got)
			}
		}
	}
	for line, want := range map[string]string{`-i "0`: "not closed", `-q|less`: "no shell", "-q > f": "no shell", `-q \`: "backslash"} {
		r := newRig(t, board)
		r.press(line, "Enter")
		if r.shows(want); r.Workspace().State().Command != "" {
			t.Errorf("%q became the command", line)
		}
	}
}

func TestEveryViewRuns(t *testing.T) {
	h100, _ := profiles.Lookup("h100")
	r := newRig(t, h100.Profile)
	r.Workspace().SetText(profile.KindMIG, h100.Table)
	r.Click(">MIG profiles")
	r.shows("MIG 1g.10gb")
	r.Workspace().SetLayout("550")
	for _, view := range []string{">MIG profiles", ">GPU instances"} {
		r.Click(view)
		r.shows("This needs MIG mode")
	}
	r.press("-mig 1", "Enter")
	r.press("mig -cgi 19 -C", "Enter")
	for _, v := range slices.Concat(commonViews, furtherViews) {
		r.Click(">" + v.label)
		r.HTML()
		if got := r.tab.screen(); r.Workspace().State().Command != v.line() || got.result.Status != 0 || got.text == "" {
			t.Errorf("%s: %+v", v.label, got.result)
		}
	}
}

func TestAViewRunsAgainAndWhatChangedFlashes(t *testing.T) {
	r := newRig(t, board)
	r.edit("41}", "41}\n  processes: [{pid: 9}]")
	r.press("nvidia-smi -q", "Enter")
	if got := r.flashing(); got != nil {
		t.Errorf("a new command flashes %q", got)
	}
	// The new rows come ahead of the second GPU's, which have to be paired all the same.
	r.edit("41}\n  processes: [{pid: 9}", "57}\n  processes: [{pid: 9}, {pid: 10}")
	if got := r.flashing(); !slices.Equal(got, []string{"57 C", "57 C"}) {
		t.Errorf("flashing %q", got)
	}
	r.edit("57}", "58}")
	r.HTML()
	if r.Timers[0](); len(r.flashing()) != 2 {
		t.Error("the first edit's timer ended the second's flash")
	}
	if r.Timers[1](); r.flashing() != nil {
		t.Error("the flash does not end")
	}
}

func TestASetterRunsOnceAndCanBeReset(t *testing.T) {
	r := newRig(t, board)
	w := r.Workspace()
	r.press("-i 1 -pl 200", "Enter")
	r.shows("was set to 200.00 W from 250.00 W")
	if !strings.Contains(w.Text(profile.KindOverrides), "200000") || w.State().Command != "" {
		t.Errorf("got %+v", w.State())
	}
	r.Click("Back to the view")
	if got := r.flashing(); !slices.Equal(got, []string{"200W"}) {
		t.Errorf("flashing %q", got)
	}
	if r.Click("Show overrides"); w.KindOf(r.Jumped.File) != profile.KindOverrides {
		t.Errorf("jumped to %+v", r.Jumped)
	}
	r.press("-pl 150", "Enter")
	r.Click("smi-reset")
	r.edit("41", "42")
	if r.shows("42C"); w.Text(profile.KindOverrides) != "" {
		t.Errorf("the setter ran again: %s", w.Text(profile.KindOverrides))
	}
}

func TestASetterInALinkWaitsForEnter(t *testing.T) {
	r := newRig(t, board)
	r.Open("", share.Workspace{Profile: share.Document{Text: board}, Command: "-pl 200"})
	if r.shows("waits for Enter"); r.Workspace().Text(profile.KindOverrides) != "" || r.tab.prompt.line != "-pl 200" {
		t.Errorf("got %+v", r.Workspace().State())
	}
}

func TestEachCommandCountsCallsFromTheStart(t *testing.T) {
	r := newRig(t, board+"  failure: {mode: lost, after_calls: 40}\n")
	first := r.Text()
	for range 40 {
		r.Click("Summary")
	}
	if r.tab.prompt.put(""); r.Text() != first {
		t.Errorf("got %s", r.Text())
	}
}

func TestAValueLeadsToItsKey(t *testing.T) {
	r := newRig(t, board)
	r.clickAfter(`(?s)🜂.*🜂.*? 4`)
	if r.shows("41C Set by device_defaults.thermal.temperature_gpu_c."); r.jumpedTo() != "41" {
		t.Errorf("jumped to %q", r.jumpedTo())
	}
	r.clickAfter("Persist")
	r.shows("Click a value")

	r.press("-pl 200", "Enter")
	r.Click("Summary")
	if r.clickAfter("200W"); r.jumpedTo() != "200000" {
		t.Errorf("jumped to %q", r.jumpedTo())
	}
	r.edit("version", "[")
	before := r.Jumped
	if r.clickAfter("41C"); r.Jumped != before {
		t.Error("jumped by a position in an earlier text")
	}
	r.shows("Fix the errors")
}

func TestTheKeyboardPicksValues(t *testing.T) {
	r := newRig(t, board)
	r.press("-L", "Enter")
	for _, key := range []string{"p", "p", "n", "n", "Enter"} {
		r.Fire("keydown", outputID, panel.Event{Key: key})
	}
	if r.jumpedTo() != `"Board 🜂 é"` {
		t.Errorf("jumped to %q", r.jumpedTo())
	}
}

func TestAnNASaysWhy(t *testing.T) {
	r := newRig(t, board)
	r.press("-q", "Enter")
	for label, why := range map[string]string{"Fan Speed": "key not set", "Addressing Mode": "driver too old", "T.Limit Temp": "not on this architecture"} {
		r.clickAfter(label + " +: N")
		r.shows("N/A " + why)
	}
}

func TestHistory(t *testing.T) {
	r := newRig(t, board)
	for _, line := range []string{"-L", "-q", "-L", "topo -m"} {
		r.press(line, "Enter")
	}
	const up, down = "ArrowUp", "ArrowDown"
	for _, c := range []struct {
		typed string
		keys  []string
		want  string
	}{
		{"topo -m", []string{"Escape", up}, "-L"},
		{"", []string{up}, "topo -m"},
		{"draft", []string{up, up, up, up, up}, "-q"},
		{"draft", []string{up, up, down, down, down}, "draft"},
	} {
		if got := r.press(c.typed, c.keys...); got != c.want {
			t.Errorf("%q and %v: got %q, want %q", c.typed, c.keys, got, c.want)
		}
	}
}

func TestCompletion(t *testing.T) {
	r := newRig(t, board)
	for _, c := range []struct{ typed, keys, want string }{
		{"nvi", "Tab", "nvidia-smi "},
		{"nvidia-smi nv", "Tab", "nvidia-smi nvlink "},
		{"--query-g", "Tab", "--query-gpu="},
		{"--query-gpu=name,memo", "Tab", "--query-gpu=name,memory."},
		{"-q -d 'ECC,PO", "Tab", "-q -d ECC,POWER"},
		{"-q -i", "Escape Tab", "-q -i"},
		{"-q --di", "Tab Tab Enter", "-q --display=ACCOUNTING"},
		{"topo -", "ArrowDown ArrowDown Tab", "topo -M "},
		{"--query-gpu=name -", "ArrowDown ArrowDown ArrowDown ArrowDown ArrowDown Tab", "--query-gpu=name --format="},
		{"-i ", "ArrowUp Enter", "-i 1"},
		{"mig -lg", "ArrowDown ArrowDown Tab", "mig -lgip "},
	} {
		if got := r.press(c.typed, strings.Fields(c.keys)...); got != c.want {
			t.Errorf("%q and %s: got %q, want %q", c.typed, c.keys, got, c.want)
		}
	}
	r.press("topo --matrix_")
	if r.Fire("mousedown", "--matrix_pci", panel.Event{}); r.tab.prompt.line != "topo --matrix_pci " {
		t.Errorf("a click gives %q", r.tab.prompt.line)
	}
	if command := r.Workspace().State().Command; command != "" {
		t.Errorf("completing ran %q", command)
	}
}

func TestLayoutChoice(t *testing.T) {
	r := newRig(t, board)
	r.shows("By driver (550)")
	r.Fire("change", "smi-layout", panel.Event{Value: "580"})
	r.shows("NVIDIA-SMI 550.54.15")
	r.Fire("change", "smi-layout", panel.Event{Value: "auto"})
	if r.shows("NVIDIA-SMI 550.163.01"); r.Workspace().State().Layout != "" {
		t.Errorf("the layout is %q", r.Workspace().State().Layout)
	}
}

func TestEscapesAreDrawnOrDefusedAndTheDownloadIsExact(t *testing.T) {
	r := newRig(t, strings.Replace(board, "Board", `<b>\e[4mx\e[0m\u202e`, 1))
	r.press("topo -m", "Enter")
	if page := r.HTML(); strings.Contains(page, "[4m") || !strings.Contains(page, `class="underlined">GPU0`) {
		t.Errorf("got %s", page)
	}
	r.Click("Copy the output")
	r.Click("Download the output")
	if file := string(r.Downloads["nvidia-smi.txt"]); !strings.HasPrefix(r.Copied, "\tGPU0\tGPU1") || !strings.HasPrefix(file, "\t\x1b[4mGPU0") {
		t.Errorf("copied %q and downloaded %q", r.Copied, file)
	}
	r.Click(">List")
	if r.shows("GPU 0: <b>?[4mx?[0m? 🜂"); strings.Contains(r.HTML(), "<b>") {
		t.Error("a name became markup")
	}
	for view, name := range map[string]string{">XML": "nvidia-smi.xml", ">CSV": "nvidia-smi.csv"} {
		r.Click(view)
		if r.Click("Download the output"); len(r.Downloads[name]) == 0 {
			t.Errorf("%s is not downloaded", name)
		}
	}
}

func BenchmarkEditUnderALongReport(b *testing.B) {
	h100, _ := profiles.Lookup("h100")
	tab := new(Tab)
	page := paneltest.New(b, tab, h100.Profile, h100.Table)
	w := page.Workspace()
	w.SetCommand("-q")
	for i := 0; b.Loop(); i++ {
		w.SetText(profile.KindOverrides, "all: {thermal: {temperature_gpu_c: 4"+string(rune('0'+i%10))+"}}")
		tab.Render(page)
	}
}
