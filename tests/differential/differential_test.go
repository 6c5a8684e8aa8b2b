package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/native"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const defaultSeeds = 100

var seeds = flag.Int("seeds", defaultSeeds, "how many random profiles to compare on")

var sections = strings.Fields(`MEMORY UTILIZATION ECC TEMPERATURE POWER CLOCK COMPUTE PIDS PERFORMANCE SUPPORTED_CLOCKS PAGE_RETIREMENT
	ACCOUNTING ENCODER_STATS SUPPORTED_GPU_TARGET_TEMP VOLTAGE FBC_STATS ROW_REMAPPER RESET_STATUS GSP_FIRMWARE_VERSION`)

var tableNames = []string{"gpu", "compute-apps", "supported-clocks", "remapped-rows", "accounted-apps", "retired-pages"}

var fieldCache sync.Map

// fields returns every field and alias that NVIDIA's help lists for a --query-* option.
func (p *pair) fields(table string) []string {
	p.t.Helper()
	if cached, found := fieldCache.Load(table); found {
		return slices.Clone(cached.([]string))
	}
	var names []string
	help := p.runTheirs([]string{"--help-query-" + table}).Stdout
	for _, line := range regexp.MustCompile(`(?m)^"[\w.]+"( or "[\w.]+")*$`).FindAllString(help, -1) {
		names = append(names, strings.Split(strings.ReplaceAll(line, `"`, ""), " or ")...)
	}
	if len(names) < 8 {
		p.t.Fatalf("found only %q in the help for %s", names, table)
	}
	fieldCache.Store(table, names)
	return slices.Clone(names)
}

func (p *pair) queryAll(table, format string) string {
	return "--query-" + table + "=" + strings.Join(p.fields(table), ",") + " --format=" + format
}

// views are the commands that run on every profile. Each start of NVIDIA's
// program loads the profile again, so the list is kept short.
func (p *pair) views() []string {
	return []string{"", "-q", "-q -x", "-q -d " + strings.Join(sections, ","), p.queryAll("gpu", "csv")}
}

// furtherViews all run on the built-in boards, and in turns on the random profiles.
func (p *pair) furtherViews() []string {
	commands := []string{"-L", "--version"}
	for _, table := range tableNames[1:] {
		commands = append(commands, p.queryAll(table, "csv"))
	}
	return commands
}

// randomView draws a query of some fields or sections, for some GPUs.
func (p *pair) randomView(r *rand.Rand, gpus []profile.GPU) []string {
	some := func(words []string) string {
		words = slices.Clone(words)
		r.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		return strings.Join(words[:1+r.IntN(min(len(words), 12))], ",")
	}
	var ids []string
	for range 1 + r.IntN(2) {
		gpu := oneOf(r, gpus...)
		ids = append(ids, oneOf(r, fmt.Sprint(gpu.Index), gpu.UUID, gpu.BusID, strings.ToLower(gpu.BusID), gpu.Serial, "9"))
	}
	table := oneOf(r, tableNames...)
	format := "--format=" + oneOf(r, "csv", "csv,noheader", "nounits,csv", "csv,noheader,nounits")
	return append(oneOf(r, nil,
		[]string{"-q", "-d", some(sections)},
		[]string{"--query-gpu=" + some(p.fields("gpu")), format},
		[]string{"--query-" + table, some(p.fields(table)), format},
	), "-i", strings.Join(ids, ","))
}

func TestBuiltInBoards(t *testing.T) {
	t.Parallel()
	for _, board := range append(profiles.Boards(), profiles.Scenarios()...) {
		t.Run(board.Name, func(t *testing.T) {
			t.Parallel()
			p := newPair(t, nativetest.Files{Profile: board.Profile, Table: board.Table})
			p.agree(p.views()...)
			p.agree(p.furtherViews()...)
		})
	}
}

func TestMokkaProfiles(t *testing.T) {
	t.Parallel()
	for _, path := range testenv.CorpusGlob(t, "mokka/*.yaml") {
		if strings.HasSuffix(path, ".mig.yaml") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			table, err := native.ReadOptional(profile.SiblingTable(path))
			if err != nil {
				t.Fatal(err)
			}
			p := newPair(t, nativetest.Files{Profile: string(testenv.Read(t, path)), Table: string(table.Data)})
			p.agree(p.views()...)
			p.agree("topo -m", "nvlink -s -c -p -e", "mig -lgipp")
		})
	}
}

func TestRandomProfiles(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			node := drawNode(t, seed)
			p := newPair(t, node.Files)
			further := p.furtherViews()
			p.agree(p.views()...)
			p.agree(further[seed%len(further)], oneOf(node.rand, further...))
			p.agreeOn(p.randomView(node.rand, node.profile.GPUs())...)
		})
	}
}

// A failure that begins at a given call shows in the same place only if both
// programs make the calls that count in the same order.
func TestFailuresThatCountCalls(t *testing.T) {
	t.Parallel()
	for i, failure := range []string{
		"mode: lost", "mode: lost, after_calls: 2", "mode: lost, after_calls: 5", "mode: fallen_off_bus, after_calls: 9",
		"mode: lost, after_calls: 14", "mode: lost, after_calls: 30", "mode: lost, probability: 0.1, seed: 3",
		"mode: ecc_uncorrectable", "mode: ecc_uncorrectable, after_calls: 4, xid: {code: 48}", "mode: lost, after_calls: 1",
	} {
		t.Run(failure, func(t *testing.T) {
			t.Parallel()
			files := recordedFiles(t)
			files.Overrides = fmt.Sprintf("version: 1\ndevices:\n  \"%d\": {failure: {%s}}\n", i%3, failure)
			p := newPair(t, files)
			p.agree(p.views()...)
		})
	}
}

func TestArgumentsAndTheirErrors(t *testing.T) {
	t.Parallel()
	p := newPair(t, recordedFiles(t))
	const query = " --query-gpu=index --format=csv"
	p.agree(
		"-i", "--id", "--id=", "-i ,", "-i 3", "-i -1", "-i0", "-i x", "-i=1"+query, "--id 1"+query, "-i 2,0,2,7"+query,
		"-i 0x1,02"+query, "-i 1a:00.0"+query, "-i 00000000:2B:00.0,0"+query, "-i 2b:00.1", "-i zz:1", "-i GPU-0", "-i MIG-0",
		"-i 0 -i 1", "-q -i 0 -i 0", "--bogus", "bogus", "-q bogus", "-Q", "-i 0 topo", "-x", "-d MEMORY", "-q -d", "-q -d BOGUS", "-q -x -d MEMORY",
		"--query --display=compute,", "-q -d COMPUTE -d VOLTAGE", "-q --display=", "-q --format=csv", "--format=csv",
		"-L -i 0", "-q -L", "-L -L", "-L -h", "--bogus -h", "--version -L", "--list-gpus", "--list-gpus=1", "-L -l 1",
		"--query-gpu", "--query-gpu=name", "--query-gpu=bogus", "--query-gpu= --format=csv", "--query-gpu=NAME --format=csv",
		"--query-gpu=name,,index, --format csv,", "--query-gpu=name --format=noheader", "--query-gpu=name --format=csv,xml",
		"--query-gpu=bogus --format=xml", "--query-gpu=name --format", "--query-gpu=hostname --format=csv", "-q"+query,
		query+" --query-compute-apps=pid", query+" --query-gpu=uuid", query+" --format=nounits", query+" -L", query+" bogus",
		"--query-supported-clocks=mem --format=csv", "--query-supported-clocks=gr --format=csv", "--query-supported-clocks=gpu_name --format=csv",
	)
	p.agreeOn("")
	p.agreeOn("--query-gpu=name, index", "--format=csv")
	p.agreeOn("-i", "-0,\n1", "--query-gpu=index", "--format=csv")
	p.agreeOn("-i", "0, 1", "--query-gpu=index", "--format=csv")
}

func TestLongListsOfClocks(t *testing.T) {
	t.Parallel()
	clocks := func(memory, graphics int) string {
		entry := "{freq_mhz: 877, graphics_clocks: [" + strings.Repeat("1410, ", graphics) + "]}, "
		return "{supported_clocks: {memory_clocks: [" + strings.Repeat(entry, memory) + "]}}"
	}
	files := recordedFiles(t)
	files.Overrides = fmt.Sprintf("version: 1\ndevices: {\"0\": %s, \"1\": %s, \"2\": %s}\n", clocks(32, 256), clocks(33, 1), clocks(1, 257))
	p := newPair(t, files)
	p.agree("-q -x", p.queryAll("supported-clocks", "csv"))
	if got := p.agreeOn("-q", "-d", "SUPPORTED_CLOCKS").Stdout; strings.Count(got, "Unknown Error") != 2 {
		t.Errorf("two lists should be too long:\n%.2000s", got)
	}
}

func TestNodeWithoutGPUs(t *testing.T) {
	t.Parallel()
	files := recordedFiles(t)
	files.Overrides = "version: 1\nall: {excluded: true}\n"
	p := newPair(t, files)
	p.agree("-L", "-q", "--query-gpu=name --format=csv")
	if got := p.agreeOn(); got.Status != 6 {
		t.Errorf("the node still has GPUs: %+v", got)
	}
}
