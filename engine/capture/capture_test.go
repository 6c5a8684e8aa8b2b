package capture

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var (
	//go:embed testdata/old-driver.xml
	oldDriver string
	//go:embed testdata/mig.txt
	migListings string
	//go:embed testdata/bridged.txt
	bridged string
)

func source(name, text string) profile.Source {
	if text == "" && name != "capture" {
		return profile.Source{}
	}
	return profile.Source{Name: name, Data: []byte(text)}
}

func read(t *testing.T, texts ...string) *Capture {
	t.Helper()
	var files []profile.Source
	for _, text := range texts {
		files = append(files, source("capture", text))
	}
	c, err := Read(files...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// imported is a Result that has been loaded, and found to have no error and
// every note of its report in a comment.
type imported struct {
	Result
	*profile.Board
}

func verified(t *testing.T, result Result) imported {
	t.Helper()
	checked := check.Run(check.Input{Profile: source("a.yaml", result.Profile), Table: source("a.mig.yaml", result.Table)})
	for _, f := range checked.Findings {
		if f.Severity == finding.Error {
			t.Fatalf("%v in\n%s%s", f, result.Profile, result.Table)
		}
	}
	bare := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, "#", "")), " ") }
	comments := bare(result.Profile + result.Table)
	for _, note := range result.Report {
		if !strings.Contains(comments, bare(note.String())) {
			t.Errorf("no comment says %q", note)
		}
	}
	return imported{result, checked.Board}
}

func importOf(t *testing.T, options Options, texts ...string) imported {
	t.Helper()
	result, err := read(t, texts...).Import(options)
	if err != nil {
		t.Fatal(err)
	}
	return verified(t, result)
}

func (im imported) gpus() []profile.GPU { return im.Board.Profile.GPUs() }

func (im imported) reports(t *testing.T, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !slices.ContainsFunc(im.Report, func(n Note) bool { return strings.Contains(n.String(), want) }) {
			t.Errorf("the report lacks %q: %v", want, im.Report)
		}
	}
}

// builtIn loads a built-in board after replacing pairs of texts in it.
func builtIn(tb testing.TB, name string, replacements ...string) *profile.Board {
	tb.Helper()
	b, _ := profiles.Lookup(name)
	board := profile.Load(source("a.yaml", strings.NewReplacer(replacements...).Replace(b.Profile)), source("a.mig.yaml", b.Table))
	if !board.Loads() {
		tb.Fatal(board.Findings())
	}
	return board
}

// output returns what nvidia-smi prints on a board.
func output(tb testing.TB, board *profile.Board, command Command) string {
	tb.Helper()
	node, err := engine.New(board, engine.Options{Clock: func() time.Time { return time.Unix(1e9, 0) }})
	if err != nil {
		tb.Fatal(err)
	}
	return smi.Run(node, strings.Fields(string(command)), smi.Options{}).Stdout
}

func TestFormsOfAFileGiveOneResult(t *testing.T) {
	utf16 := func(e profile.Encoding, mark string) func(string) string {
		return func(s string) string { return string(e.Bytes(mark + strings.ReplaceAll(s, "\n", "\r\n"))) }
	}
	forms := map[string]func(string) string{
		"CRLF":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":                func(s string) string { return "\uFEFF" + s },
		"UTF-16":             utf16(profile.UTF16LE, "\uFEFF"),
		"UTF-16 big-endian":  utf16(profile.UTF16BE, "\uFEFF"),
		"UTF-16 with no BOM": utf16(profile.UTF16LE, ""),
		"prompts":            func(s string) string { return "\x1b[32mme@box\x1b[0m:~$ nvidia-smi\n" + s + "PS C:\\Users\\me> " },
		"trimmed": func(s string) string {
			return strings.TrimSpace(regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(s, ""))
		},
		"tabs as spaces":  func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "\t", "    "), "\x1b", "") },
		"indented":        func(s string) string { return "    " + strings.ReplaceAll(s, "\n", "\n    ") },
		"double-spaced":   func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
		"no-break spaces": func(s string) string { return strings.ReplaceAll(s, " ", "\u00A0") },
	}
	for _, text := range []string{oldDriver, migListings, bridged, output(t, builtIn(t, "t4"), commandQueryText)} {
		want := importOf(t, Options{}, text)
		for name, form := range forms {
			if got := importOf(t, Options{}, form(text)); got.Result.Profile != want.Result.Profile || got.Result.Table != want.Result.Table || !Detect([]byte(form(text))) {
				t.Errorf("%s changes the import of %.40q", name, text)
			}
		}
	}
}

func TestOrderAndGroupingDoNotMatter(t *testing.T) {
	want := importOf(t, Options{}, oldDriver, migListings, bridged).Result
	for _, texts := range [][]string{{bridged, migListings, oldDriver}, {migListings + oldDriver + bridged}, {bridged + oldDriver, migListings, "No MIG-enabled devices found.\n"}} {
		if got := importOf(t, Options{}, texts...).Result; got.Profile != want.Profile || got.Table != want.Table {
			t.Errorf("got\n%s\nwant\n%s", got.Profile, want.Profile)
		}
	}
}

func TestBadFilesGetTheirCause(t *testing.T) {
	upTo := func(text, end string) string { return strings.Split(text, end)[0] }
	t4 := builtIn(t, "t4")
	for _, test := range []struct{ text, want string }{
		{"", "is empty"},
		{"version: 1\n", `starts with "version: 1"`},
		{"\x1f\x8b\x08\x00\x00", "binary"},
		{"\xFF\xFEa\x00b", "UTF-16, but cut off"},
		{upTo(oldDriver, "<fan_speed>"), "cut off in GPU 0"},
		{upTo(oldDriver, "_speed>"), "line 21: the XML is cut off"},
		{upTo(oldDriver, "<nvidia_smi_log>"), "cut off before"},
		{strings.Split(oldDriver, "<pci>")[1], "start of the XML is cut off"},
		{strings.Replace(oldDriver, "</pci>", "", 1), "damaged"},
		{oldDriver + oldDriver, "one machine at a time"},
		{"<nvidia_smi_log></nvidia_smi_log>", "lists no GPU"},
		{"<nvidia_smi_log>" + strings.Repeat("<a>", 100), "nested"},
		{"<nvidia_smi_log>" + strings.Repeat("<gpu/>", 300), "limit, 256"},
		{"<nvidia_smi_log><gpu>" + strings.Repeat("<a/>", maxValues+1), "more readings"},
		{"<nvidia_smi_log" + strings.Repeat(" a=b", maxElementBytes), "longer than the limit"},
		{upTo(migListings, "3     4     0"), "mig -lgip is cut off"},
		{upTo(migListings, ",6,9}"), "mig -lgipp is cut off"},
		{strings.Replace(migListings, "10.62", "lots", 1), "not one of nvidia-smi mig -lgip"},
		{upTo(strings.Split(migListings, "=|")[1], "root@"), "heading is cut off"},
		{oldDriver + upTo(strings.Split(migListings, "=|")[1], "root@"), "heading is cut off"},
		{strings.Split(oldDriver, "<pci>")[1] + bridged, "capture: the start of the XML is cut off"},
		{migListings + strings.Split(output(t, t4, commandQueryText), "Product Brand")[1], "start of the nvidia-smi -q output is cut off"},
		{"GPU0\tCPU Affinity\tNUMA Affinity\nGPU0\t X \t0-1", `row of "GPU0"`},
		{upTo(bridged, "GPU3\tSYS"), `row of "GPU3"`},
		{upTo(bridged, "062 GB/s"), "cut off, or not from nvidia-smi nvlink -s"},
		{upTo(output(t, t4, commandQueryText), "Max Clocks"), "-q is cut off"},
		{output(t, t4, "-q -d MEMORY"), "without -d"},
		{output(t, t4, ""), "summary table"},
		{output(t, t4, "-L"), "nvidia-smi -L"},
		{output(t, t4, "--query-gpu=name,memory.total --format=csv"), "CSV"},
		{"NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.", "nvidia-smi failed"},
		{"No MIG-enabled devices found.", "printed only"},
		{oldDriver + strings.Repeat(" ", MaxBytes), "16 MiB"},
	} {
		if _, err := Read(source("capture", test.text)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.60q: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestWhatIsNotImportedMayStandBetweenOutputs(t *testing.T) {
	want := importOf(t, Options{}, oldDriver).Result.Profile
	summary := output(t, builtIn(t, "mixed-mig"), "")
	equal(t, importOf(t, Options{}, summary+"Product Name          : a server\n"+oldDriver).Result.Profile, want)
}

func TestDetectLeavesYAMLAlone(t *testing.T) {
	for _, text := range []string{importOf(t, Options{}, oldDriver).Result.Profile, "# <nvidia_smi_log>\n# GPU 0: x (UUID: y)\nversion: 1\n", ""} {
		if Detect([]byte(text)) {
			t.Errorf("%q passes for a capture", text)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, seed := range []string{oldDriver, migListings, bridged, oldDriver + migListings + bridged, output(f, builtIn(f, "mixed-mig"), "-q -x -i 2"), output(f, builtIn(f, "t4"), commandQueryText)} {
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, keep bool) {
		c, err := Read(profile.Source{Name: "capture", Data: data})
		if err != nil {
			return
		}
		if !Detect(data) {
			t.Error("Detect misses what Read takes")
		}
		result, err := c.Import(Options{KeepIdentifiers: keep, KnownTable: profiles.TableFor})
		if err != nil {
			t.Fatal(err)
		}
		verified(t, result)
	})
}

func BenchmarkImport(b *testing.B) {
	file := source("capture", output(b, builtIn(b, "b200"), commandQueryXML))
	b.SetBytes(int64(len(file.Data)))
	for b.Loop() {
		c, err := Read(file)
		if err == nil {
			_, err = c.Import(Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
