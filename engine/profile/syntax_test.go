package profile

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

const wellFormed = `# A node.
version: "1.0"
system:
  driver_version: "550.163.01"  # it's quoted
  cuda_version_major: 12

device_defaults:
  name: "NVIDIA A30"
  memory:
    # In bytes.
    total_bytes: 25769803776
    free_bytes: 25769803776
    used_bytes: 0
  compute_capability: {major: 8, minor: 0}
  supported_clocks:
    memory_clocks:
      - freq_mhz: 1215
        graphics_clocks: [1440, 930]
devices:
  - index: 0
    uuid: "GPU-0"
    pci:
      bus_id: "0000:17:00.0"
    minor_number: 0
  - index: 1
    pci: {bus_id: "0000:3B:00.0"}
    minor_number: 1
`

func TestASlipOnAnyLineIsReportedThereAndFixed(t *testing.T) {
	swap := func(old, with string) func(string) string {
		return func(line string) string { return strings.Replace(line, old, with, 1) }
	}
	dropLast := func(char string) func(string) string {
		return func(line string) string {
			if i := strings.LastIndex(line, char); i >= 0 {
				return line[:i] + line[i+1:]
			}
			return line
		}
	}
	for name, c := range map[string]struct {
		slip func(string) string
		says string
	}{
		"one space more":      {func(line string) string { return " " + line }, "indented by"},
		"one space less":      {func(line string) string { return strings.TrimPrefix(line, " ") }, "indented by"},
		"tab":                 {func(line string) string { return strings.Replace("\n"+line, "\n  ", "\n\t", 1)[1:] }, "tab"},
		"non-breaking spaces": {func(line string) string { return strings.ReplaceAll(line, "  ", "\u00A0\u00A0") }, "non-breaking"},
		"no colon":            {swap(":", ""), "colon"},
		"no space":            {swap(": ", ":"), "space is missing"},
		"equals sign":         {swap(": ", " = "), "colon"},
		"semicolon":           {swap(":", ";"), "colon"},
		"unlike quotes":       {func(line string) string { return swap(`0"`, "0'")(swap(`1"`, "1'")(line)) }, "make them alike"},
		"bare dash":           {swap("- ", "-"), "after the dash"},
		"no comma":            {swap(", minor", " minor"), "comma"},
		"open quote":          {dropLast(`"`), `a " is missing`},
		"open bracket":        {dropLast("]"), "a ] is missing"},
		"open brace":          {dropLast("}"), "a } is missing"},
	} {
		lines, broken := strings.Split(wellFormed, "\n"), 0
		for i, line := range lines {
			text := strings.Join(append(append(lines[:i:i], c.slip(line)), lines[i+1:]...), "\n")
			doc := parse(text)
			if doc.Root != nil {
				continue // the slip is still YAML
			}
			broken++
			f := doc.Findings[0]
			if len(doc.Findings) != 1 || f.Start.Line != i+1 || !strings.Contains(f.Message, c.says) || f.Fix == nil {
				t.Errorf("%s on line %d: got %v with the fix %v", name, i+1, doc.Findings, f.Fix)
				continue
			}
			if fixed, _ := finding.Apply(text, f.Fix.Edits); fixed != wellFormed {
				t.Errorf("%s on line %d: the fix gives %q", name, i+1, strings.Split(fixed, "\n")[i])
			}
		}
		if broken == 0 {
			t.Errorf("%s broke no line", name)
		}
	}
}

func TestSyntaxErrorsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		says string
	}{
		{"a: 1\nb: caf\xe9\n", 2, "0xE9 is not UTF-8"},
		{"a\x00:\x00", 1, "UTF-16 without a byte order mark"},
		{"\xff\xfea\x00:", 1, "cut off"},
		{"a: 1\nb: \x1b[0m\n", 2, "U+001B"},
		{"a: 1\nb: 2\nc: *nowhere\nd: 4\n", 3, `no anchor "&nowhere"`},
		{"%YAML 1.2\n---\na: 1\n", 1, "remove the %YAML line"},
		{"a: 1\nb: \"C:\\Windows\"\n", 2, "backslash"},
		{"a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n", 2, "merge conflict"},
		{"{\n  // why\n  \"a\": 1\n}\n", 2, "start it with #"},
		{"Try this:\n\n```yaml\na: 1\n```\n", 3, "code fence"},
		{"version: \"1.0\"\nsystem: [\n", 2, "a ] is missing"},
		{"version: \"1.0\"\nsystem: ]\n", 2, "not valid YAML"},
		{"a: 1\nb: &x [*x]\n", 2, "inside the value"},
		{"a: 1\nb: {{ .Values.b }}\n", 2, "template"},
		{"version: 1\nsystem:\n  cuda_version: CUDA: 12\n", 3, "put it in quotes"},
		{"version: \"1\",\nsystem: {}\n", 1, "comma"},
		{"version: 1\nsystem:\n  cuda_version: “a: b”\n", 3, "curly quotes"},
		{"system:\n\tnum_devices: 1\n\tcuda_version: a\n", 2, "tab"},
		{strings.NewReplacer("    used_bytes", "   used_bytes", "930]", "930").Replace(wellFormed), 13, "indent it by 4"},
	} {
		got := parse(c.text).Findings
		if len(got) != 1 || got[0].Rule != ruleid.Syntax || got[0].Start.Line != c.line || !strings.Contains(got[0].Message, c.says) {
			t.Errorf("%q: got %v, want %q on line %d", c.text, got, c.says, c.line)
		}
	}
}

func TestSlipsOfSeveralLinesAreFixed(t *testing.T) {
	const asJSON = "{\n  \"version\": \"1.0\",\n  \"system\": {\n    \"cuda_version\": \"12.4\",\n    \"num_devices\": 2,\n    \"driver_version\": \"550.54\"\n  }\n}\n"
	const twoBlocks = `device_defaults:
  ecc:
    errors:
      volatile:
        single_bit: {}
        double_bit: {}
      aggregate:
        single_bit: {}
  thermal:
    shutdown_threshold_c: 100
  dynamic_metrics:
    power:
      base_mw: 1
`
	const lists = `nvlink:
  switches:
    - {bdf: "0000:F0:00.0", device_id: 1}
    - {bdf: "0000:F1:00.0"}
  device_links:
    - index: 0
      links:
        - link: 0
          remote_index: 1
    - {index: 1}
`
	shift := func(first, last int, from, to string) string {
		lines := strings.Split(wellFormed, "\n")
		for i := first - 1; i < last; i++ {
			lines[i] = strings.Replace(lines[i], from, to, 1)
		}
		return strings.Join(lines, "\n")
	}
	for _, c := range []struct {
		text, fixed string
		line        int
		says        string
	}{
		{"```yaml\n" + wellFormed + "```\n", wellFormed, 1, "code fence"},
		{wellFormed + "```", wellFormed, 28, "code fence"},
		{strings.Replace(asJSON, "2,", "2", 1), asJSON, 5, "comma"},
		{strings.Replace(asJSON, `0",`, `0"`, 1), asJSON, 2, "comma"},
		{shift(25, 27, " ", "  "), wellFormed, 25, "indent it by 2, and move the 2 below it"},
		{shift(25, 27, " ", ""), wellFormed, 25, "indent it by 2, and move the 2 below it"},
		{shift(9, 9, "  ", ""), wellFormed, 9, "indent it by 2"},
		{shift(20, 20, "-", " "), wellFormed, 20, "without a dash"},
		{strings.Replace(twoBlocks, "volatile", " volatile", 1), twoBlocks, 4, "indent it by 6"},
		{strings.Replace(twoBlocks, " volatile", "volatile", 1), twoBlocks, 4, "indent it by 6"},
		{strings.Replace(twoBlocks, "volatile", "  volatile", 1), twoBlocks, 4, "indent it by 6"},
		{strings.Replace(twoBlocks, "  volatile", "volatile", 1), twoBlocks, 4, "indent it by 6"},
		{strings.Replace(lists, "- link", "  - link", 1), lists, 8, "indent it by 8"},
		{strings.Replace(lists, "  - link", "- link", 1), lists, 8, "indent it by 8"},
		{strings.Replace(lists, "  - {bdf", "- {bdf", 1), lists, 3, "indent it by 4"},
		{strings.Replace(lists, `0",`, "0,", 1), lists, 3, `a " is missing`},
		{strings.Replace(lists, "index: 1}", "index: 1", 1), lists, 10, "a } is missing"},
		{shift(21, 24, " ", "   "), wellFormed, 21, "indent it by 4, and move the 3 below it"},
	} {
		got := parse(c.text).Findings
		if len(got) != 1 || got[0].Start.Line != c.line || !strings.Contains(got[0].Message, c.says) || got[0].Fix == nil {
			t.Errorf("got %v, want %q on line %d with a fix", got, c.says, c.line)
		} else if fixed, _ := finding.Apply(c.text, got[0].Fix.Edits); fixed != c.fixed {
			t.Errorf("%v is fixed to:\n%s", got, fixed)
		}
	}
}

func TestAStrayLineIsNotJoinedToTheValueAbove(t *testing.T) {
	got := parse("system:\n  cuda_version: 12\n  ...\n  num_devices: 2\n").Findings
	if len(got) != 1 || got[0].Start.Line != 3 || got[0].Fix != nil {
		t.Errorf("got %v", got)
	}
}

func TestTooManyAliasesAreNotTakenForASlip(t *testing.T) {
	got := load(wellFormed + "a: &a [1" + strings.Repeat(", 1", 299) + "]\nb: [*a" + strings.Repeat(", *a", 299) + "]\n").Findings()
	if len(got) != 1 || got[0].Start.Line != 29 || !strings.Contains(got[0].Message, "comes from aliases") || got[0].Mokka != finding.Refuses || got[0].Fix != nil {
		t.Errorf("got %v", got)
	}
}
