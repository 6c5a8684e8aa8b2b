// Package captures tests import and the built-in boards against the output of
// real machines. It reads XML in its own way, so that a fault in the importer's
// reader cannot hide itself.
package captures

import (
	"encoding/xml"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// element is any element of nvidia-smi's XML.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// newest gives older drivers' paths the names that the renderer uses.
var newest = strings.NewReplacer(
	"throttle_reason", "event_reason", "/gpu_module_id", "/platformInfo/module_id", "/display_mode", "/display_attached",
	"/power_readings/power_draw", "/gpu_power_readings/instant_power_draw", "/gpu_power_readings/power_draw", "/gpu_power_readings/instant_power_draw",
	"/power_readings/power_limit", "/gpu_power_readings/requested_power_limit", "/power_readings/enforced_power_limit", "/gpu_power_readings/current_power_limit",
	"/power_readings/", "/gpu_power_readings/",
)

var noValue = regexp.MustCompile(`^(|N/A|Not Found|Requested functionality has been deprecated|\[?REDACTED\]?|Insufficient Permissions)$`)

// readings returns each GPU's values by path, with those of a repeated path in order.
func readings(t *testing.T, text string) (gpus []map[string][]string) {
	t.Helper()
	var root element
	if err := xml.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	var flatten func(e element, path string, into map[string][]string)
	flatten = func(e element, path string, into map[string][]string) {
		for _, child := range e.Children {
			flatten(child, path+"/"+child.XMLName.Local, into)
		}
		value := strings.TrimSpace(e.Text)
		if len(e.Children) > 0 || noValue.MatchString(value) {
			return
		}
		switch {
		case path == "/display_mode":
			value = map[string]string{"Enabled": "Yes", "Disabled": "No"}[value]
		case path == "/gpu_part_number" && strings.Count(value, "-") == 3:
			path = "/board_part_number"
		case path == "/pci/pci_bus_id":
			value = value[len(value)-len("0000:00:00.0"):]
		}
		path = newest.Replace(path)[1:]
		into[path] = append(into[path], value)
	}
	for _, gpu := range root.Children {
		if gpu.XMLName.Local == "gpu" {
			gpus = append(gpus, map[string][]string{})
			flatten(gpu, "", gpus[len(gpus)-1])
		}
	}
	return gpus
}

func load(t *testing.T, text, table string) *profile.Board {
	t.Helper()
	input := check.Input{Profile: profile.Source{Name: "a.yaml", Data: []byte(text)}}
	if table != "" {
		input.Table = profile.Source{Name: "a.mig.yaml", Data: []byte(table)}
	}
	checked := check.Run(input)
	for _, f := range checked.Findings {
		if f.Severity == finding.Error {
			t.Fatal(f)
		}
	}
	return checked.Board
}

func importFiles(t *testing.T, paths ...string) (*profile.Board, string) {
	t.Helper()
	var files []profile.Source
	for _, path := range paths {
		files = append(files, profile.Source{Name: path, Data: testenv.Read(t, path)})
	}
	c, err := capture.Read(files...)
	if err != nil {
		t.Fatal(err)
	}
	result, err := c.Import(capture.Options{KeepIdentifiers: true})
	if err != nil {
		t.Fatal(err)
	}
	return load(t, result.Profile, result.Table), fmt.Sprint(result.Report)
}

func run(t *testing.T, board *profile.Board, command string) string {
	t.Helper()
	node, err := engine.New(board, engine.Options{Clock: func() time.Time { return time.Unix(1e9, 0) }})
	if err != nil {
		t.Fatal(err)
	}
	return smi.Run(node, strings.Fields(command), smi.Options{Layout: smi.Layout580}).Stdout
}

// lost returns the paths whose captured values the board does not give back.
func lost(t *testing.T, path string, board *profile.Board) []string {
	t.Helper()
	want, got := readings(t, string(testenv.Read(t, path))), readings(t, run(t, board, "-q -x"))
	if len(got) != len(want) {
		t.Fatalf("%s: %d GPUs, want %d", path, len(got), len(want))
	}
	paths := map[string]bool{}
	for i := range want {
		for path, values := range want[i] {
			if !slices.Equal(got[i][path], values) {
				paths[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// documented returns the paths in the first column of the table under a heading
// of the docs. One that ends in * stands for all that start so.
func documented(t *testing.T, page, heading string) (paths []string) {
	t.Helper()
	_, section, _ := strings.Cut(string(testenv.Read(t, filepath.Join(testenv.Root(t), "docs", page))), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[1], -1) {
				paths = append(paths, match[1])
			}
		}
	}
	return paths
}

// pins is a list of paths, of which each has to be needed.
type pins map[string]bool

func pinned(paths ...string) pins {
	p := pins{}
	for _, path := range paths {
		p[path] = false
	}
	return p
}

func (p pins) cover(path string) (covered bool) {
	for pin := range p {
		if prefix, open := strings.CutSuffix(pin, "*"); pin == path || open && strings.HasPrefix(path, prefix) {
			p[pin], covered = true, true
		}
	}
	return covered
}

func (p pins) checkAllNeeded(t *testing.T) {
	t.Helper()
	for pin, needed := range p {
		if !needed {
			t.Errorf("%s is listed as not held, but no capture shows that", pin)
		}
	}
}

const notHeld = "Readings that the format cannot hold"

// moving matches what changes from one run of nvidia-smi to the next, and what is made up.
var moving = regexp.MustCompile(`^(uuid|serial|platformInfo/chassis_serial_number|fabric/clusterUuid|inforom_bbx_flush/.*|pci/(.x_util|replay_counter)|` +
	`clocks_event_reasons_counters/.*|ecc_errors/.*|remapped_rows/.*_inactive|temperature/(gpu_temp|gpu_temp_tlimit|memory_temp)|.*_power_draw)$`)

func TestBoardsMatchTheirMachines(t *testing.T) {
	allowed := pinned(documented(t, "boards.md", notHeld)...)
	for _, path := range testenv.CorpusGlob(t, "xml/node-*.xml") {
		name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(path), "node-"), "_")
		b, _ := profiles.Lookup(name)
		board := load(t, b.Profile, b.Table)
		for _, reading := range lost(t, path, board) {
			if !moving.MatchString(reading) && !allowed.cover(reading) {
				t.Errorf("%s differs from its machine in %s", name, reading)
			}
		}
		compareWithMachine(t, board, path)
	}
	allowed.checkAllNeeded(t)
}

func TestTheH100NVLMatchesItsMachine(t *testing.T) {
	b, _ := profiles.Lookup("h100-nvl")
	compareWithMachine(t, load(t, b.Profile, b.Table), testenv.Corpus(t, "text/q_550_h100-nvl-x2.txt"))
}

func compareWithMachine(t *testing.T, board *profile.Board, path string) {
	t.Helper()
	machine, err := capture.Read(profile.Source{Name: path, Data: testenv.Read(t, path)})
	if err != nil {
		t.Fatal(err)
	}
	served, err := capture.Render(board, profile.Source{})
	if err != nil {
		t.Fatal(err)
	}
	if c := capture.Compare(served, machine); len(c.Differences) > 0 || c.Matched < 40 {
		t.Errorf("%s: compare gives %+v", filepath.Base(path), c)
	}
}

// ignoredPerGPU matches the readings whose keys Mokka ignores under devices.
var ignoredPerGPU = regexp.MustCompile(`^(pci/(.x_util|replay_counter|.*current_link_gen)|performance_state|gpu_power_readings/power_state|retired_pages/.*)$`)

func TestEveryCaptureComesBack(t *testing.T) {
	allowed := pinned(slices.Concat(documented(t, "boards.md", notHeld), documented(t, "import.md", "What does not come back"))...)
	for _, path := range testenv.CorpusGlob(t, "xml/*.xml") {
		board, report := importFiles(t, path)
		gpus := readings(t, string(testenv.Read(t, path)))
		for _, reading := range lost(t, path, board) {
			uneven := slices.ContainsFunc(gpus, func(gpu map[string][]string) bool { return !slices.Equal(gpu[reading], gpus[0][reading]) })
			if !allowed.cover(reading) && (!uneven || !ignoredPerGPU.MatchString(reading) || !strings.Contains(report, "differs between GPUs")) {
				t.Errorf("%s loses %s", filepath.Base(path), reading)
			}
		}
	}
	allowed.checkAllNeeded(t)
}

func TestPlainQueriesAndAMocksCapturesImport(t *testing.T) {
	for _, path := range slices.Concat(testenv.CorpusGlob(t, "text/q_*"), testenv.CorpusGlob(t, "mokka/*.xml")) {
		board, report := importFiles(t, path)
		gpu := board.Profile.GPUs()[0]
		if text := string(testenv.Read(t, path)); gpu.Name == "" || !strings.Contains(text, fmt.Sprint(gpu.Memory.TotalBytes>>20, " MiB")) ||
			!strings.Contains(text, fmt.Sprint(gpu.Power.MaxLimitMW/1000, ".00 W")) || gpu.Clocks.SMMax == 0 || strings.Contains(report, "is left out") {
			t.Errorf("%s: got %+v and %s", filepath.Base(path), gpu, report)
		}
	}
}

func TestListingsImport(t *testing.T) {
	for _, test := range []struct{ files, command, shown, reported string }{
		{"text/q_590_h200-mig.txt text/nvlink_590_h200-mig.txt", "-L", `1c\.3g\.71gb.*\n.*2c\.3g\.71gb.*\n.*2g\.35gb.*\n.*1g\.18gb.*\n.*1g\.18gb`, "2g.35gb really has 33280"},
		{"text/lgi_rtx-pro-6000-mixed.txt mig/rtx-pro-6000_lgipp.txt mig/rtx-pro-6000_lgip.txt", "-L", `2g\.48gb.*\n.*1g\.24gb.*\n.*1g\.24gb`, "grid of 12"},
		{"text/lgi_rtx-pro-6000-4x1g.txt text/lci_rtx-pro-6000.txt mig/rtx-pro-6000_lgip.txt", "-L", `1g\.24gb +Device  3`, "placements"},
		{"text/q_550_h100-nvl-x2.txt mig/h100-nvl-full_lgip.txt text/lgi_h100-nvl.txt", "-L", `3g\.47gb +Device  1`, "1g.12gb really has 10880 MiB; 11264"},
	} {
		var paths []string
		for name := range strings.FieldsSeq(test.files) {
			paths = append(paths, testenv.Corpus(t, name))
		}
		board, report := importFiles(t, paths...)
		if shown := run(t, board, test.command); !regexp.MustCompile(test.shown).MatchString(shown) || !strings.Contains(report, test.reported) {
			t.Errorf("%s: got\n%s%s", test.files, shown, report)
		}
	}
}

func TestBuiltInTablesAreThoseOfTheListings(t *testing.T) {
	listings := map[string]string{"a100": "a100-40gb", "h100": "h100-80gb-x4", "h100-nvl": "h100-nvl-full", "rtx-pro-6000": "rtx-pro-6000"}
	for name, listing := range listings {
		board, _ := importFiles(t, testenv.CorpusGlob(t, "mig/"+listing+"_*")...)
		b, _ := profiles.Lookup(name)
		rows := func(board *profile.Board) string {
			return profile.ValueOf(board.Profile.DeviceDefaults.MIG.SupportedProfiles).String()
		}
		if got, want := rows(load(t, b.Profile, b.Table)), rows(board); got != want {
			t.Errorf("%s has\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestAListingAloneGetsMemoryThatAgreesWithItsNames(t *testing.T) {
	for _, path := range testenv.CorpusGlob(t, "mig/*_lgip*.txt") {
		if strings.HasSuffix(path, "_lgipp.txt") {
			continue
		}
		board, _ := importFiles(t, path)
		gpu := board.Profile.GPUs()[0]
		for _, row := range mig.NewTable(gpu.MIG).Rows {
			if name := migtext.ComputedName(row, row.Slices, gpu.Memory.TotalBytes); name != row.Name {
				t.Errorf("%s: %s is computed as %s", filepath.Base(path), row, name)
			}
		}
	}
}

func TestOtherOutputIsTurnedDownByName(t *testing.T) {
	for pattern, want := range map[string]string{"text/table_5[5-9]*": "summary table", "text/csv_*": "CSV", "text/L_*": "-L", "mokka/*.yaml": "no output of nvidia-smi"} {
		for _, path := range testenv.CorpusGlob(t, pattern) {
			if _, err := capture.Read(profile.Source{Name: "file", Data: testenv.Read(t, path)}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", filepath.Base(path), err, want)
			}
		}
	}
}

func TestLinksAndAffinityImport(t *testing.T) {
	for files, want := range map[string]string{
		"text/nvlink_a100-x8.txt": "8 GPUs, 12 links, CPUs []",
		"text/q_590_h100.txt text/topo_590_h100.txt text/nvlink_590_h100.txt":       "1 GPUs, 18 links, CPUs [{0 19}]",
		"xml/node-l40s_595_v13.xml text/topo_595_l40s.txt text/nvlink_595_l40s.txt": "1 GPUs, 0 links, CPUs [{0 7}]",
	} {
		var paths []string
		for name := range strings.FieldsSeq(files) {
			paths = append(paths, testenv.Corpus(t, name))
		}
		board, _ := importFiles(t, paths...)
		model := wiring.Resolve(board.Profile)
		last := len(model.GPUs) - 1
		if got := fmt.Sprintf("%d GPUs, %d links, CPUs %v", last+1, model.GPUs[last].SwitchLinks(), model.RootOf(last).CPUs); got != want {
			t.Errorf("%s: got %s, want %s", files, got, want)
		}
	}
}
