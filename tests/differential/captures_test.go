package differential

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// No binary of a later layout than 550 is at hand, so those are held to captures.

func capture(t *testing.T, path string) string {
	t.Helper()
	return strings.ReplaceAll(string(testenv.Read(t, path)), "\r\n", "\n")
}

func boardFiles(name, overrides string) nativetest.Files {
	board, _ := profiles.Lookup(name)
	return nativetest.Files{Profile: board.Profile, Table: board.Table, Overrides: "version: 1\nall: {" + overrides + "}\n"}
}

// withDriver gives a board the driver of a capture, which picks the layout.
func withDriver(t *testing.T, files nativetest.Files, text string) nativetest.Files {
	t.Helper()
	version := regexp.MustCompile(`\b[56]\d\d\.\d+(\.\d+)?\b`).FindString(text)
	if version == "" {
		t.Fatal("the capture names no driver")
	}
	files.Profile = regexp.MustCompile(`(driver_version: "|nvml_version: "\d+\.)[^"]*`).ReplaceAllString(files.Profile, "${1}"+version)
	return files
}

func sameLines(t *testing.T, want, got []string) {
	t.Helper()
	if len(want) < 10 {
		t.Fatalf("only %q is left of the capture", want)
	}
	if !slices.Equal(want, got) {
		t.Error(difference(strings.Join(want, "\n"), strings.Join(got, "\n")))
	}
}

// outline returns the lines up to the end of the first GPU without their
// values, less those that match skipped.
func outline(text, end string, value, skipped *regexp.Regexp) (lines []string) {
	text, _, _ = strings.Cut(text, end)
	for line := range strings.SplitSeq(text, "\n") {
		if !skipped.MatchString(line) {
			lines = append(lines, value.ReplaceAllString(line, "$1"))
		}
	}
	return lines
}

// sameDeprecations compares the lines that say of something that it is deprecated.
func sameDeprecations(t *testing.T, want, got string) {
	t.Helper()
	pattern := regexp.MustCompile(`(?m)^.*[Dd]eprecated.*$`)
	if want, got := pattern.FindAllString(want, -1), pattern.FindAllString(got, -1); !slices.Equal(want, got) {
		t.Errorf("deprecated are %q, want %q", got, want)
	}
}

func TestXMLHasTheCapturedElements(t *testing.T) {
	t.Parallel()
	value := regexp.MustCompile(`(<gpu|<\w+>)(?: id=.*|.*</\w+>)$`)
	// These list what a board happens to have. The rest of each group is compared.
	const lists = `supported_(mem|graphics)_clock|<value>|</retired_pagelist>$|<retired_pagelist>`
	var paths []string
	for _, pattern := range []string{"xml/node-*_580_*.xml", "mokka/smi580_*.xml", "xml/rtx-pro-*_590_*.xml", "xml/node-l40s_595_*.xml"} {
		paths = append(paths, testenv.CorpusGlob(t, pattern)...)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := capture(t, path)
			files, layout, skipped := boardFiles("h100", ""), smi.LayoutAuto, lists
			if strings.Contains(path, "a100") {
				files = boardFiles("a100", "")
			}
			if strings.Contains(path, "smi580_") {
				// That is nvidia-smi 580 over Mokka, whatever the driver.
				// Mokka answered none of these calls, so they are one line each.
				layout = smi.Layout580
				skipped += `|row_remapper_histogram|supported_clocks>|accounted_processes>`
			}
			if strings.Contains(path, "rtx-pro") {
				// That board ran a process.
				files = boardFiles("h100", oneProcess)
			}
			skip, got := regexp.MustCompile(skipped), render(t, withDriver(t, files, text), layout, "-q -x -i 0").Stdout
			sameLines(t, outline(text, "</gpu>", value, skip), outline(got, "</gpu>", value, skip))
			firstGPU, _, _ := strings.Cut(text, "</gpu>")
			sameDeprecations(t, firstGPU, got)
		})
	}
}

// migOverrides are the layout and processes of the captures of an H100 with MIG on.
const migOverrides = `mig: {mode_current: enabled, mode_pending: enabled, instances: [{id: 2, profile: 3g.40gb, placement_start: 4},
  {id: 3, profile: 2g.20gb, placement_start: 0}, {id: 9, profile: 1g.10gb, placement_start: 2}, {id: 10, profile: 1g.10gb, placement_start: 3}]}, `

const oneProcess = "processes: [{pid: 21180, name: ./gpu_burn, used_memory_mib: 2296}]"

func TestReportHasTheCapturedLabels(t *testing.T) {
	t.Parallel()
	value := regexp.MustCompile(`(?m)^(GPU|.*? :) [^ ].*`)
	// How many processes there are, and whether rows are reported, is the board's business.
	laterProcesses := regexp.MustCompile(`(?s)(Used GPU Memory[^\n]*\n).*?(    Capabilities)`)
	turing := boardFiles("t4", oneProcess)
	turing.Profile = strings.Replace(turing.Profile, "cuda_version_minor: ", "cuda_version_minor: 3 # ", 1)
	for name, files := range map[string]nativetest.Files{
		"q_590_h100.txt": boardFiles("h100", oneProcess), "q_590_h200.txt": boardFiles("h100", oneProcess),
		"q_590_h100-mig.txt": boardFiles("h100", migOverrides+oneProcess), "q_595_l40s.txt": boardFiles("l40s", oneProcess),
		"q_610_rtx-2080-super.txt": turing,
	} {
		t.Run(name, func(t *testing.T) {
			want := capture(t, testenv.Corpus(t, "text/"+name))
			got := render(t, withDriver(t, files, want), smi.LayoutAuto, "-q -i 0").Stdout
			sameDeprecations(t, want, got)
			if remapped := regexp.MustCompile(`(?s) +Remapped Rows.*?\n(    Temperature)`); strings.Contains(name, "mig") || strings.Contains(name, "2080") {
				want, got = remapped.ReplaceAllString(want, "$1"), remapped.ReplaceAllString(got, "$1")
			}
			labels := func(text string) []string {
				text = laterProcesses.ReplaceAllString(strings.ReplaceAll(text, " : \n", " : x\n"), "$1$2")
				return strings.Split(value.ReplaceAllString(text, "$1"), "\n")
			}
			sameLines(t, labels(want), labels(got))
		})
	}
}

// With a capture's values in the profile, the table has to be the capture.
func TestTableIsTheCapture(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"table_580_gb10.txt", "table_590_h100.txt", "table_590_h200.txt", "table_595_l40s.txt", "table_595_rtx-4080-super.txt",
		"table_610_rtx-2080-super.txt",
	} {
		t.Run(name, func(t *testing.T) {
			want := capture(t, testenv.Corpus(t, "text/"+name))
			got := render(t, nativetest.Files{Profile: profileOfTable(t, want)}, smi.LayoutAuto, "").Stdout
			// No profile has a GPU without ECC or memory of its own, or a draw without a limit.
			want = strings.NewReplacer(" N/A  | Not Supported          |", "   1W |       0MiB /      1MiB |",
				"On |                  N/A |", "On |                    0 |",
				"Off |                  N/A |", "Off |                    0 |").Replace(want)
			// These have no MIG table, and so no MIG mode.
			want = strings.Replace(want, "Disabled |", "     N/A |", 1)
			sameLines(t, strings.Split(want, "\n")[1:], strings.Split(got, "\n")[1:])
		})
	}
}

// profileOfTable writes the values of a one-GPU table as a profile.
func profileOfTable(t *testing.T, table string) string {
	t.Helper()
	find := func(pattern string) []string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(table)
		if match == nil {
			t.Fatalf("the capture lacks %s", pattern)
		}
		return match
	}
	banner := find(`(?:Driver|KMD) Version: (\S+) +CUDA (?:UMD )?Version: (\d+)\.(\d+)`)
	first := find(`\|   0  (.*?) +(On|Off) +\| +(\S+) +(On|Off) \|`)
	second := find(`\| +(\S+) +(\d+)C +(P\d+) +(\d+)W / +(?:(\d+)W|N/A) +\|(?: +(\d+)MiB / +(\d+)MiB)?.*?(\d+)%`)
	mode := map[string]string{"On": "enabled", "Off": "disabled"}
	scaled := func(text string, otherwise, factor uint64) uint64 {
		n, _ := strconv.ParseUint(text, 10, 64)
		return cmp.Or(n, otherwise) * factor
	}
	text := fmt.Sprintf(`version: "1.0"
system: {driver_version: %q, cuda_version_major: %s, cuda_version_minor: %s}
devices: [{index: 0, pci: {bus_id: %q}}]
device_defaults:
  name: %q
  persistence_mode: %s
  display: {active: %s}
  fan: {count: %d, speed_percent: %q}
  thermal: {temperature_gpu_c: %s}
  ecc: {mode_current: enabled, mode_pending: enabled}
  performance_state: %s
  power: {current_draw_mw: %s000, enforced_limit_mw: %d}
  memory: {used_bytes: %d, total_bytes: %d}
  utilization: {gpu: %s}
`, banner[1], banner[2], banner[3], first[3], strings.Replace(first[1], "...", "SUPER", 1), mode[first[2]], mode[first[4]],
		strings.Count(second[1], "%"), second[1], second[2], second[3], second[4],
		scaled(second[5], 1, 1000), scaled(second[6], 0, 1<<20), scaled(second[7], 1, 1<<20), second[8])
	text += "  processes:\n"
	for _, p := range regexp.MustCompile(`(\d+) +([CG+]+)   (\S+) +(\d+)MiB`).FindAllStringSubmatch(table, -1) {
		for kind := range strings.SplitSeq(p[2], "+") {
			text += fmt.Sprintf("    - {pid: %s, type: %s, name: %q, used_memory_mib: %s}\n", p[1], kind, strings.Replace(p[3], "...", "/snap/firefox", 1), p[4])
		}
	}
	return text
}

// The MIG box holds numbers that no profile sets, so its digits are not compared.
func TestMIGTableOf580HasTheCapturedGeometry(t *testing.T) {
	t.Parallel()
	box := func(table string) []string {
		_, rest, _ := strings.Cut(table, "| MIG devices:")
		rest, _, _ = strings.Cut(rest, "\n\n")
		sizes := regexp.MustCompile(`[ \d]{5}MiB`)
		return strings.Split(sizes.ReplaceAllString(rest, "#####MiB"), "\n")
	}
	files := boardFiles("h100", migOverrides+oneProcess)
	// A MIG device reports its GPU's whole BAR1, which has a digit more than the captured share.
	files.Profile = strings.Replace(files.Profile, "total_bytes: 137438953472", "total_bytes: 68719476736", 1)
	sameLines(t, box(capture(t, testenv.Corpus(t, "text/table_590_h100-mig.txt"))), box(render(t, files, smi.Layout580, "-i 0").Stdout))

	shape := func(list string) []string {
		return strings.SplitAfter(regexp.MustCompile(`-[\da-f-]{36}`).ReplaceAllString(list, ""), "\n")[:5]
	}
	if want, got := shape(capture(t, testenv.Corpus(t, "text/L_590_h100-mig.txt"))), shape(render(t, files, smi.Layout580, "-L").Stdout); !slices.Equal(want, got) {
		t.Errorf("-L: got %q, want %q", got, want)
	}
}

func TestCSVHasTheCapturedFields(t *testing.T) {
	t.Parallel()
	unit := regexp.MustCompile(` \[.*?\]`)
	for _, path := range testenv.CorpusGlob(t, "text/csv_*.csv") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			header, row, _ := strings.Cut(capture(t, path), "\n")
			fields := unit.ReplaceAllString(strings.ReplaceAll(header, ", ", ","), "")
			result := render(t, withDriver(t, boardFiles("h100", ""), row), smi.LayoutAuto, "-i 0 --format=csv --query-gpu="+fields)
			gotHeader, gotRow, _ := strings.Cut(result.Stdout, "\n")
			sameLines(t, strings.Split(header, ", "), strings.Split(gotHeader, ", "))
			sameDeprecations(t, strings.ReplaceAll(row, ", ", "\n"), strings.ReplaceAll(gotRow, ", ", "\n"))
		})
	}
}

// CSV puts brackets round most missing values, but not all, and scripts compare the text.
func TestCSVHasTheCapturedWordsForAMissingFabric(t *testing.T) {
	t.Parallel()
	for name, board := range map[string]string{"csv_595_l40s.csv": "l40s", "csv_610_rtx-2080-super.csv": "t4"} {
		header, row, _ := strings.Cut(capture(t, testenv.Corpus(t, "text/"+name)), "\n")
		var fields, want []string
		cells := strings.Split(row, ", ")
		for i, field := range strings.Split(header, ", ") {
			if strings.HasPrefix(field, "fabric.") {
				fields, want = append(fields, field), append(want, cells[i])
			}
		}
		query := "-i 0 --format=csv,noheader --query-gpu=" + strings.Join(fields, ",")
		got := render(t, withDriver(t, boardFiles(board, ""), row), smi.LayoutAuto, query).Stdout
		sameLines(t, want, strings.Split(strings.TrimSuffix(got, "\n"), ", "))
	}
}

func TestPlatformInfoIsTheCapture(t *testing.T) {
	t.Parallel()
	block := regexp.MustCompile(`(?s)<platformInfo>.*?</platformInfo>|Platform Info.*?GUID[^\n]*`)
	const workstation = `platform: {host_id: 1, module_id: 1}`
	for name, files := range map[string]nativetest.Files{
		"xml/node-a100_570_v12.xml": boardFiles("a100", ""), "xml/node-h100_580_v13.xml": boardFiles("h100", ""),
		"xml/node-t4_595_v13.xml": boardFiles("t4", ""), "xml/rtx-pro-6000-maxq_590_v13.xml": boardFiles("rtx-pro-6000", workstation),
		"text/q_590_h200.txt": boardFiles("h200", ""), "text/q_595_l40s.txt": boardFiles("l40s", ""),
	} {
		text, command := capture(t, testenv.Corpus(t, name)), "-q -i 0"
		if strings.HasSuffix(name, ".xml") {
			command += " -x"
		}
		got := render(t, withDriver(t, files, text), smi.LayoutAuto, command).Stdout
		if want, got := block.FindString(text), block.FindString(got); want == "" || got != want {
			t.Errorf("%s: %s", name, difference(want, got))
		}
	}
}

func TestVersionIsTheCapture(t *testing.T) {
	t.Parallel()
	for name, board := range map[string]string{"version_590_h100.txt": "h200", "version_610_rtx-2080-super.txt": "rtx-pro-6000"} {
		want := capture(t, testenv.Corpus(t, "text/"+name))
		if got := render(t, withDriver(t, boardFiles(board, ""), want), smi.LayoutAuto, "--version").Stdout; got != want {
			t.Errorf("%s: %s", name, difference(want, got))
		}
	}
}

// The monitors and the retired pages have kept their form since 550.
func TestLaterMonitorsAndRetiredPagesHaveTheCapturedHeadings(t *testing.T) {
	t.Parallel()
	const pages = "timestamp,gpu_name,gpu_bus_id,gpu_serial,gpu_uuid,retired_pages.address,retired_pages.timestamp,retired_pages.cause"
	for name, command := range map[string]string{"dmon": "dmon", "pmon": "pmon", "retired-pages": "--format=csv --query-retired-pages=" + pages} {
		for _, path := range testenv.CorpusGlob(t, "text/"+name+"_*.txt") {
			want, _, _ := strings.Cut(capture(t, path), "\n")
			if got := render(t, boardFiles("rtx-pro-6000", ""), smi.LayoutAuto, command).Stdout; !strings.HasPrefix(got, want+"\n") {
				t.Errorf("%s: %s", path, difference(want, got))
			}
		}
	}
}

// The capture is of a board that is not built in, so the frame and the counts of free instances are compared.
func TestProfilesAreListedWhileMIGIsOff(t *testing.T) {
	t.Parallel()
	shape := func(table string) []string {
		for _, counts := range regexp.MustCompile(`(\d)/(\d)`).FindAllStringSubmatch(table, -1) {
			if counts[1] != counts[2] {
				t.Errorf("only %s instances are free", counts[0])
			}
		}
		return strings.Split(regexp.MustCompile(`MIG .{15}|[\d.]`).ReplaceAllStringFunc(table, func(text string) string {
			return strings.Repeat(" ", len(text))
		}), "\n")[:20]
	}
	sameLines(t, shape(capture(t, testenv.Corpus(t, "mig/vr-nvl72_615_lgip-mig-off.txt"))),
		shape(render(t, boardFiles("h100", ""), smi.Layout610, "mig -lgip").Stdout))
}
