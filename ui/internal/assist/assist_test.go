package assist

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// cutCursor takes the | out of text and returns its offset.
func cutCursor(text string) (string, int) {
	return strings.Replace(text, "|", "", 1), strings.Index(text, "|")
}

func TestCompletionWritesWhatFitsThePlace(t *testing.T) {
	for _, c := range []struct{ text, pick, want, absent string }{
		{"|", "system", "system:\n  ", "nics"},
		{"\uFEFFsys|", "system", "\uFEFFsystem:\n  ", "name"},
		{"system:\r\n  dri|\r\n  num_devices: 2\r\n", "driver_version", "system:\r\n  driver_version: \r\n  num_devices: 2\r\n", "num_devices"},
		{"system:\n  dri|ver: x\n", "driver_branch", "system:\n  driver_branch: x\n", "version"},
		{"system:\n  hic: []\n\n# c\n|", "devices", "system:\n  hic: []\n\n# c\ndevices:\n  - ", "system"},
		{"devices:\n- index: 0\n  uuid: a\n- |", "uuid", "devices:\n- index: 0\n  uuid: a\n- uuid: ", "compute_mode"},
		{"devices:\n- index: 0\nnvlink:\n  |", "version", "devices:\n- index: 0\nnvlink:\n  version: ", "switch_count"},
		{"devices:\n  - pci:\n      b|", "bus_id", "devices:\n  - pci:\n      bus_id: ", "uuid"},
		{"devices:\n  - {name: \"a, {b\", pci: {device_id: 1, |}}", "bus_id", "devices:\n  - {name: \"a, {b\", pci: {device_id: 1, bus_id: }}", "device_id"},
		{"device_defaults: &d\n  architecture: ho|", "hopper", "device_defaults: &d\n  architecture: \"hopper\"", "name"},
		{"device_defaults:\n  architecture: \"ho|\" # c", "hopper", "device_defaults:\n  architecture: \"hopper\" # c", "name"},
		{"device_defaults:\n  brand: '|", "tesla", "device_defaults:\n  brand: 'tesla'", "name"},
		{"device_defaults:\n  brand: |\"a, b\" # c", "tesla", "device_defaults:\n  brand: \"tesla\" # c", "name"},
		{"device_defaults:\n  brand: te|'nvidia'\r\n", "tesla", "device_defaults:\n  brand: \"tesla\"\r\n", "name"},
		{"device_defaults:\n  brand:| \"nvidia\"", "tesla", "device_defaults:\n  brand: \"tesla\"", "name"},
		{"device_defaults:\n  brand: \"|not-one\"", "tesla", "device_defaults:\n  brand: \"tesla\"", "name"},
		{"device_defaults: {brand: |not-one, name: a}", "tesla", "device_defaults: {brand: \"tesla\", name: a}", "name"},
		{"nvlink:\n  c2c_enabled:|", "true", "nvlink:\n  c2c_enabled: true", "version"},
	} {
		text, offset := cutCursor(c.text)
		got := Complete(profile.KindProfile, text, offset)
		i := slices.IndexFunc(got.Options, func(o Option) bool { return o.Label == c.pick })
		if i < 0 || slices.ContainsFunc(got.Options, func(o Option) bool { return o.Label == c.absent }) {
			t.Errorf("%q: want %s and not %s among %d options", c.text, c.pick, c.absent, len(got.Options))
			continue
		}
		if after := text[:got.From] + got.Options[i].Insert + text[got.To:]; after != c.want {
			t.Errorf("%q: got %q, want %q", c.text, after, c.want)
		}
	}
}

func TestOverridesOfferKeysThatEntriesIgnore(t *testing.T) {
	text, offset := cutCursor("devices:\n  \"3\":\n    |")
	var labels []string
	for _, option := range Complete(profile.KindOverrides, text, offset).Options {
		labels = append(labels, option.Label)
	}
	if !slices.Contains(labels, "compute_mode") || slices.Contains(labels, "uuid") || slices.Contains(labels, "egm") {
		t.Errorf("got %v", labels)
	}
}

func TestNothingIsOfferedWhereNothingFits(t *testing.T) {
	for _, marked := range []string{
		"# sys|", "system: # |", "unknown:\n  |", "version: |", "devices:\n  |", "system: |",
		"nvlink:\n  c2c_enabled: true|", "device_defaults:\n  brand: \"Tesla|\"", "device_defaults:\n  brand: \"tesla\"|",
	} {
		text, offset := cutCursor(marked)
		if got := Complete(profile.KindProfile, text, offset).Options; len(got) > 0 {
			t.Errorf("%q: got %d options", marked, len(got))
		}
	}
}

func TestCompletionRangesHoldAtEveryOffset(t *testing.T) {
	text := "\uFEFF} : [é\r\n- - {a: ]]]: '\n\t:\n  devices: [{pci: {\n&\n{}:\n#"
	for offset := range len(text) + 1 {
		if got := Complete(profile.KindProfile, text, offset); got.From > offset || got.To < offset || got.To > len(text) {
			t.Errorf("at %d: got %d to %d", offset, got.From, got.To)
		}
	}
}

func TestHover(t *testing.T) {
	for marked, want := range map[string]string{
		"device_defaults:\n  memory: {total_bytes: 8589|9345920}":         "= 80 GiB (81920 MiB)",
		"device_defaults:\n  power:\n    max_li|mit_mw: 72_500":           "= 72.5 W",
		"device_defaults:\n  pci: {device_id: 0x|20B010DE}":               "id 0x20B0, vendor 0x10DE",
		"device_defaults:\n  arch|itecture: x":                            "One of: kepler",
		"devices:\n  - pow|er: {}":                                        "replaces the default whole",
		"nvlink: {bw_mode: {supported: [0, |1]}}":                         "From 0 to 4",
		"nvlink:\n  switch_c|ount: 1":                                     "retired",
		"device_defaults:\n  name: a\n  |\n  brand: b":                    "",
		"device_defaults:\n  unkn|own: a":                                 "",
		"device_defaults: [\n  memory: {total_bytes: 8589|9345920}\n{{{{": "",
	} {
		text, offset := cutCursor(marked)
		tip, ok := Hover(profile.Parse(profile.KindProfile, profile.Source{Name: "a", Data: []byte(text)}), offset)
		if got := strings.Join(tip.Lines, "\n"); ok != (want != "") || !strings.Contains(got, want) || ok && (tip.From > offset || tip.To < offset) {
			t.Errorf("%q: got %+v, want %q", marked, tip, want)
		}
	}
}

func TestCompletionsOfHalfTypedTextLieAroundTheCursor(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", ": ", ":", "- ", "-", "\n", "\r\n", "  ", "\t", ",", "#", `"`, "'", "&a", "é", "\uFEFF", "devices", "system", "all", "."}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text string
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		for offset := range text + " " {
			if got := Complete(profile.KindProfile, text, offset); got.From < 0 || got.From > offset || got.To < offset || got.To > len(text) {
				t.Fatalf("%q at %d: got %d to %d", text, offset, got.From, got.To)
			}
		}
	}
}
