package smi_test

import (
	"encoding/xml"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// The bytes themselves are tested in tests/differential, against the real program.

const sample = `version: "1.0"
system: {driver_version: "550.54.15", cuda_version_major: 12, cuda_version_minor: 4}
device_defaults:
  name: "R&D <board>"
  architecture: "ampere"
  memory: {total_bytes: 4294967296, used_bytes: 1048576}
  power: {current_draw_mw: 55000, enforced_limit_mw: 250000, max_limit_mw: 300000}
  thermal: {temperature_gpu_c: 41, shutdown_threshold_c: 95}
  remapped_rows: {correctable: 2, uncorrectable: 1}
  clocks: {sm_max: 1410}
  utilization: {gpu: 87, memory: 35}
  ecc: {mode_current: "enabled", mode_pending: "disabled"}
devices:
  - {index: 0}
  - index: 1
    name: "Second"
    processes: [{pid: 4242, name: "train", used_memory_mib: 7}]
`

func newNode(tb testing.TB, text, table, overrides string) *engine.Node {
	tb.Helper()
	var tableSource profile.Source
	if table != "" {
		tableSource = profile.Source{Name: "board.mig.yaml", Data: []byte(table)}
	}
	node, err := engine.New(profile.Load(profile.Source{Name: "board.yaml", Data: []byte(text)}, tableSource), engine.Options{
		Clock: func() time.Time { return time.Date(2026, 3, 4, 5, 6, 7, 0, time.FixedZone("", 3600)) },
		Store: engine.NewMemoryStore("overrides.yaml", overrides),
	})
	if err != nil {
		tb.Fatal(err)
	}
	return node
}

// busyH100 has processes, and MIG devices on its first GPU.
func busyH100(tb testing.TB) *engine.Node {
	tb.Helper()
	board, _ := profiles.Lookup("h100")
	return newNode(tb, board.Profile, board.Table, `version: 1
all: {processes: [{pid: 7, name: "train", used_memory_mib: 70}]}
devices: {"0": {mig: {mode_current: "enabled", gpu_instances: [{profile: "3g.40gb", compute_instances: [{profile: "1c", count: 2}]}]}}}
`)
}

func run(node *engine.Node, layout smi.Layout, command string) smi.Result {
	return smi.Run(node, strings.Fields(command), smi.Options{Layout: layout})
}

func completions(node *engine.Node, args ...string) (texts []string) {
	for _, c := range smi.Complete(node, args) {
		texts = append(texts, c.Text)
	}
	return texts
}

func TestTheDriverChoosesTheLayout(t *testing.T) {
	for driver, want := range map[string]smi.Layout{
		"510.47": smi.Layout550, "565.57": smi.Layout550, "570": smi.Layout580, "580.173.02": smi.Layout580, "590.44.01": smi.Layout590,
		"591.86": smi.Layout590, "595.58.03": smi.Layout595, "610.1.2": smi.Layout610, "615.3": smi.Layout610,
	} {
		node := newNode(t, strings.Replace(sample, "550.54.15", driver, 1), "", "")
		got := run(node, smi.LayoutAuto, "")
		if got.Layout != want || got.Stdout != run(node, want, "").Stdout {
			t.Errorf("driver %s got layout %q, want %q", driver, got.Layout, want)
		}
	}
}

func TestAnOldDriverGetsOlderCallsUnless550IsAskedFor(t *testing.T) {
	node := newNode(t, strings.Replace(sample, "550.54.15", "418.87", 1), "", "")
	const query = "-i 0 --query-gpu=memory.total,memory.reserved --format=csv,noheader"
	for layout, want := range map[smi.Layout]string{
		smi.LayoutAuto: "4096 MiB, [N/A]\n", smi.Layout580: "4096 MiB, [N/A]\n", smi.Layout550: "[Function Not Found], [Function Not Found]\n",
	} {
		if got := run(node, layout, query).Stdout; got != want {
			t.Errorf("layout %q: got %q, want %q", layout, got, want)
		}
		if got := strings.Contains(run(node, layout, "-q -d ECC").Stdout, "ECC Errors"); got == (layout == smi.Layout550) {
			t.Errorf("layout %q: has ECC errors: %t", layout, got)
		}
	}
	if got := node.Explain(run(node, smi.LayoutAuto, query).Spans[0].Reading); got.Key != "memory.total_bytes" {
		t.Errorf("the total is explained by %+v", got)
	}
}

func TestWhereTheLayoutsDiffer(t *testing.T) {
	const gap = `nvlink:
  bandwidth_per_link_mbps: 25000
  device_links: [{index: 0, links: [{link: 0, state: "active", remote_index: 1}, {link: 2, state: "active", remote_index: 1}]}]
`
	node := newNode(t, sample+gap, "", `version: 1
devices: {"0": {power: {current_draw_mw: 1150000, enforced_limit_mw: 1200000}, inforom: {image_version: "G1"}}}
`)
	const later = "--format=csv,noheader --query-gpu=inforom.checksum_validation,edpp_multiplier,power_smoothing.window_multiplier"
	for _, test := range []struct{ command, in550, in580 string }{
		{"-i 0", "P0            1... / 1200W |", "P0           1150W / 1200W |"},
		{"nvlink -s -i 0", "speed for link 1: Success\n", "Link 1: <inactive>\n"},
		{later, "is not a valid field", "valid, [N/A], [N/A]\n[N/A], [N/A], [N/A]\n"},
		{"-a -d PIDS", "Process ID                        : 4242", "Process ID                                     : 4242"},
	} {
		for layout, want := range map[smi.Layout]string{smi.Layout550: test.in550, smi.Layout580: test.in580} {
			if got := run(node, layout, test.command).Stdout; !strings.Contains(got, want) {
				t.Errorf("%s in layout %s lacks %q:\n%s", test.command, layout, want, got)
			}
		}
	}
}

func TestTimesAreTheNodesInItsZone(t *testing.T) {
	node := newNode(t, sample, "", "")
	for command, want := range map[string]string{
		"": "Wed Mar  4 05:06:07 2026       \n",
		"--query-gpu=timestamp --format=csv,noheader": "2026/03/04 05:06:07.000\n",
	} {
		if got := run(node, smi.LayoutAuto, command).Stdout; !strings.HasPrefix(got, want) {
			t.Errorf("%q begins %.40q, want %q", command, got, want)
		}
	}
}

func TestRunLeavesTheNodeAsItFoundIt(t *testing.T) {
	node := newNode(t, sample, "", "")
	run(node, smi.LayoutAuto, "-L")
	if _, ret := node.DeviceGetCount(); ret != nvml.ERROR_UNINITIALIZED {
		t.Errorf("after a run, a call answers %v", ret)
	}
}

func TestValuesLeadToTheirKeys(t *testing.T) {
	for _, c := range []struct {
		layout              smi.Layout
		command, line, text string
		cause               engine.Cause
		key                 string
	}{
		{smi.Layout550, "", "Driver Version", "550.54.15", engine.FromProfile, "system.driver_version"},
		{smi.Layout550, "", "41C", "41C", engine.FromProfile, "thermal.temperature_gpu_c"},
		{smi.Layout550, "", "41C", "55W", engine.FromProfile, "power.current_draw_mw"},
		{smi.Layout550, "", "41C", "250W", engine.FromProfile, "power.enforced_limit_mw"},
		{smi.Layout550, "", "41C", "1MiB", engine.FromProfile, "memory.used_bytes"},
		{smi.Layout550, "", "41C", "4096MiB", engine.FromProfile, "memory.total_bytes"},
		{smi.Layout550, "", "41C", "87%", engine.FromProfile, "utilization.gpu"},
		{smi.Layout550, "", "41C", "N/A", engine.KeyNotSet, "fan.count"},
		{smi.Layout550, "", "4242", "train", engine.FromProfile, "processes"},
		{smi.Layout550, "-q", "Pending", "Disabled", engine.FromProfile, "ecc.mode_pending"},
		{smi.Layout550, "-q", "Memory", "35 %", engine.FromProfile, "utilization.memory"},
		{smi.Layout550, "-q", "Max Power Limit", "300.00 W", engine.FromProfile, "power.max_limit_mw"},
		{smi.Layout550, "-q", "Shutdown", "95 C", engine.FromProfile, "thermal.shutdown_threshold_c"},
		{smi.Layout550, "-q", "SM", "1410 MHz", engine.FromProfile, "clocks.sm_max"},
		{smi.Layout550, "-q", "Serial Number", "N/A", engine.KeyNotSet, "serial"},
		{smi.Layout550, "-q", "T.Limit", "N/A", engine.WrongArchitecture, "architecture"},
		{smi.Layout550, "-q", "Correctable Error", "2", engine.FromProfile, "remapped_rows.correctable"},
		{smi.Layout550, "-q", "FRU", "N/A", engine.NoKey, ""},
		{smi.Layout580, "-q", "GPU PDI", "N/A", engine.DriverTooOld, "system.driver_version"},
		{smi.Layout580, "-q -x", "gpu_temp", "41 C", engine.FromProfile, "thermal.temperature_gpu_c"},
		{smi.Layout580, "--query-gpu=memory.used --format=csv", "MiB", "1 MiB", engine.FromProfile, "memory.used_bytes"},
	} {
		node := newNode(t, sample, "", "")
		result := run(node, c.layout, c.command)
		i := slices.IndexFunc(result.Spans, func(s smi.Span) bool {
			line, _, _ := strings.Cut(result.Stdout[strings.LastIndexByte(result.Stdout[:s.Start], '\n')+1:], "\n")
			return result.Stdout[s.Start:s.End] == c.text && strings.Contains(line, c.line)
		})
		if i < 0 {
			t.Errorf("%q has no span %q beside %q", c.command, c.text, c.line)
		} else if got := node.Explain(result.Spans[i].Reading); got.Cause != c.cause || got.Key != c.key {
			t.Errorf("%q beside %q: got %s, %s; want %s, %s", c.text, c.line, got.Cause, got.Key, c.cause, c.key)
		}
	}
}

func TestSpansNameThePhysicalGPU(t *testing.T) {
	node := newNode(t, sample, "", "version: 1\ndevices: {\"0\": {excluded: true}}\n")
	result := run(node, smi.LayoutAuto, "-L")
	if !strings.HasPrefix(result.Stdout, "GPU 0: Second") || node.Explain(result.Spans[0].Reading).Site.Path() != "devices[1].name" {
		t.Errorf("got %q with spans %+v", result.Stdout, result.Spans)
	}
}

func TestSpansAreOrderedAndNameRealCalls(t *testing.T) {
	node := busyH100(t)
	commands := []string{"", "-L", "--version", "-q", "-q -x", "-q -d " + strings.Join(completions(node, "-q", "-d", ""), ",")}
	commands = append(commands, "topo -m -mp -p2p r", "nvlink -s -c -e -p", "mig -lgip -i 0", "mig -lgipp", "mig -lgi", "mig -lci", "mig -lcip")
	commands = append(commands, "nvlink -R -gt dr", "mig -lcipp", "dmon -s pucvmet", "pmon -s um", "topo -C -i 0", "conf-compute -f", "-q -u")
	for _, layout := range smi.Layouts() {
		for _, command := range commands {
			result := run(node, layout, command)
			if result.Status != 0 || len(result.Spans) == 0 {
				t.Fatalf("%q: status %d and %d spans", command, result.Status, len(result.Spans))
			}
			end := 0
			for _, span := range result.Spans {
				text := result.Stdout[span.Start:span.End]
				if span.Start < end || text == "" || text != strings.TrimSpace(text) {
					t.Fatalf("%q: span %+v holds %q, and the one before ends at %d", command, span, text, end)
				}
				end = span.End
				isCall := strings.Contains(span.Reading.Call, "Get")
				if isCall && !hasMethod(span.Reading.Call) || !isCall && text != "N/A" {
					t.Errorf("%q: %q is said to come from %q", command, text, span.Reading.Call)
				}
			}
		}
	}
}

// The CLI cleans only the spans before it writes to a terminal.
func TestTheProfilesTextIsPrintedOnlyInSpans(t *testing.T) {
	node := newNode(t, `version: "1.0"
system: {driver_version: "610.43.02"}
device_defaults: {name: "N\a", serial: "S\a", architecture: hopper, processes: [{pid: 7, name: "p\a"}]}
devices: [{index: 0, uuid: "GPU-\a0"}, {index: 1, uuid: "GPU-\a1", excluded: true}]
nvlink: {links_per_gpu: 1, c2c_enabled: true}
`, "", "")
	for _, command := range []string{
		"", "-L", "-B", "-q", "pmon", "nvlink -s", "c2c -s", "--query-gpu=name,serial --format=csv", "--query-compute-apps=name --format=csv",
	} {
		result, inSpans := run(node, smi.LayoutAuto, command), 0
		for _, span := range result.Spans {
			inSpans += strings.Count(result.Stdout[span.Start:span.End], "\a")
		}
		if all := strings.Count(result.Stdout, "\a"); all == 0 || inSpans != all {
			t.Errorf("%q: %d of %d are in spans:\n%s", command, inSpans, all, result.Stdout)
		}
	}
}

func TestAnOlderGPUHasALocationOnlyIfTheProfileGivesOne(t *testing.T) {
	for platform, want := range map[string]string{"module_id: 3": "N/A", "slot_number: 4": "4", "tray_index: 4": "0", "chassis_serial_number: C": "0"} {
		node := newNode(t, strings.Replace(sample, "550.54.15", "590.48.01", 1), "", "all: {platform: {"+platform+"}}")
		if got := run(node, smi.LayoutAuto, "-q -x -i 0").Stdout; !strings.Contains(got, "<slot_number>"+want+"<") {
			t.Errorf("with %s, the slot is not %s", platform, want)
		}
	}
}

func hasMethod(name string) bool {
	_, onDevice := reflect.TypeFor[*engine.Device]().MethodByName(name)
	_, onNode := reflect.TypeFor[*engine.Node]().MethodByName(name)
	return onDevice || onNode
}

func TestLaterXMLIsWellFormedWhateverTheNames(t *testing.T) {
	const name = `"R&D <b> ]]> \e[2J \x01 \uFFFE \"'"`
	node := newNode(t, strings.Replace(sample, `"R&D <board>"`, name, 1), "", "all: {processes: [{pid: 1, name: "+name+"}]}")
	const want = "R&D <b> ]]> \uFFFD[2J \uFFFD \uFFFD \"'"
	for _, layout := range smi.Layouts()[1:] {
		var report struct {
			Names     []string `xml:"gpu>product_name"`
			Processes []string `xml:"gpu>processes>process_info>process_name"`
		}
		err := xml.Unmarshal([]byte(run(node, layout, "-q -x --dtd -i 0").Stdout), &report)
		if err != nil || !slices.Equal(report.Names, []string{want}) || !slices.Equal(report.Processes, []string{want}) {
			t.Errorf("layout %s: got %q, %v", layout, report, err)
		}
	}
}

func TestALaterDTDDeclaresEveryElementOfTheReport(t *testing.T) {
	node := busyH100(t)
	for _, unit := range []string{"", " -u"} {
		dtd := run(node, smi.Layout610, "--dtd"+unit).Stdout
		elements := regexp.MustCompile(`<(\w+)[ >]`).FindAllStringSubmatch(run(node, smi.Layout610, "-q -x"+unit).Stdout, -1)
		for _, element := range elements {
			if strings.Count(dtd, "<!ELEMENT "+element[1]+" (") != 1 {
				t.Fatalf("%s is not declared once in\n%s", element[1], dtd)
			}
		}
		if len(elements) < 5 || !strings.Contains(dtd, "<!ELEMENT nvidia_smi_log (#PCDATA | timestamp | driver_version") {
			t.Errorf("%d elements for\n%s", len(elements), dtd)
		}
	}
}

func TestWhatIsNotSimulatedSaysSo(t *testing.T) {
	node := newNode(t, sample, "", "")
	for command, named := range map[string]string{
		"replay -h": "replay", "-i 0 --gom=1": "--gom", "topo -i 0,1 -p": "topo -p", "nvlink -ec": "nvlink -ec", "vgpu -u": "vgpu -u",
		"-pl 100 --scope 1": "--scope", "-pm 1 -eow": "-eow", "dmon --gpm-metrics 2": "dmon --gpm-metrics", "-q -f log": "-f",
		"power-smoothing -e 1": "power-smoothing", "power-profiles -l": "power-profiles", "nvlink --info": "nvlink --info",
		"-q -d ECC,power_smoothing": "-d POWER_SMOOTHING",
	} {
		got := run(node, smi.Layout580, command)
		if got.Status != 3 || got.Stdout != "" || !strings.HasPrefix(got.Stderr, "nvidia-smi "+named+" is not simulated") {
			t.Errorf("%q: got %+v", command, got)
		}
		if smi.Changes(strings.Fields(command)) {
			t.Errorf("%q is said to change the node", command)
		}
	}
}

func TestHelpListsEveryOption(t *testing.T) {
	help := run(newNode(t, sample, "", ""), smi.LayoutAuto, "-h").Stdout
	for _, c := range smi.Complete(nil, nil) {
		if !strings.Contains(help, strings.TrimSuffix(c.Text, "=")) || c.Help == "" || !strings.Contains(help, c.Help) {
			t.Errorf("the help lacks %+v", c)
		}
	}
}

func TestEveryFieldOnOfferCanBeQueried(t *testing.T) {
	node := busyH100(t)
	// This is how exporters read the help.
	names := regexp.MustCompile(`(?m)\n\s*\n^"([^"]+)"`)
	for _, layout := range smi.Layouts() {
		var fields []string
		for _, match := range names.FindAllStringSubmatch(run(node, layout, "--help-query-gpu").Stdout, -1) {
			fields = append(fields, match[1])
		}
		got := run(node, layout, "--format=csv,noheader -i 0 --query-gpu="+strings.Join(fields, ","))
		if cells := strings.Count(got.Stdout, ", ") + 1; got.Status != 0 || cells != len(fields) || cells < 140 {
			t.Errorf("layout %s: %d cells for %d fields: %.100s", layout, cells, len(fields), got.Stdout)
		}
	}
}

func TestComplete(t *testing.T) {
	node := newNode(t, sample, "", "")
	for line, want := range map[string]string{
		"--query-g":                       "--query-gpu=",
		"--query-gpu=name,memory.t":       "--query-gpu=name,memory.total",
		"--query-gpu memory.f":            "memory.free",
		"--query-gpu=name --fo":           "--format=",
		"--query-gpu=name --format=csv,n": "--format=csv,noheader --format=csv,nounits",
		"-q -d ECC,PO":                    "ECC,POWER",
		"-q -i ":                          "0 1",
		"-i ":                             "0 1",
		"-i 0 --query-c":                  "--query-compute-apps=",
		"-q --":                           "--display= --dtd --filename= --id= --loop-ms= --loop= --query --unit --xml-format",
		"-q --format":                     "",
		"to":                              "topo",
		"topo -p2p ":                      "a n p r w",
		"nvlink -s --l":                   "--link=",
		"mig -lg":                         "-lgi -lgip -lgipp",
		"-i 0 -pm ":                       "0 1",
		"--power":                         "--power-limit=",
		"replay ":                         "",
		"dmon -o ":                        "D DT T",
	} {
		if got := strings.Join(completions(node, strings.Split(line, " ")...), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	if got := completions(nil, "-i", ""); got != nil {
		t.Errorf("without a node: got %q", got)
	}
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		"dmon -s pe -o D", "drain -q -p 0:1", "vgpu -s -v", "-q -x --dtd -l",
		"-q -d ECC -i 0", "--query-gpu=name --format=csv", "-i 1a:00.0,GPU-", "--help-query-gpu=",
		"= -i", "-lgc ,tdp -i 0", "-pl 1e3x", "mig -cci -gi 0", "nvlink -s -l 0x", "topo -p2p=",
	} {
		f.Add(seed)
	}
	node := newNode(f, sample, "", "")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		smi.Complete(node, args)
		if got := smi.Run(node, args, smi.Options{}); got.Status != 0 && got.Stdout+got.Stderr == "" {
			t.Errorf("%q exits with %d and says nothing", line, got.Status)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	node := busyH100(b)
	for name, command := range map[string]string{"summary": "", "report": "-q", "xml": "-q -x"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run(node, smi.LayoutAuto, command)
			}
		})
	}
}

func TestAnUnknownLayoutIsChosenByTheDriver(t *testing.T) {
	if got := smi.Run(twoT4s(), nil, smi.Options{Layout: "599"}).Layout; got != smi.Layout550 {
		t.Errorf("got layout %q", got)
	}
}

func TestAMissingFabricReadingLeadsToTheKeyThatCausesIt(t *testing.T) {
	for _, c := range []struct{ fabric, field, key string }{
		{"{health_mask: 0, health: {degraded_bandwidth: true}}", "health.bandwidth", "fabric.health_mask"},
		{"{health_mask: 0}", "health.route_unhealthy", "fabric.health_mask"},
		{"{health_mask: 0}", "health.summary", "fabric.health_mask"},
		{"{state: in_progress, clique_id: 7}", "cliqueId", "fabric.state"},
		{"{state: in_progress, health_mask: 1}", "health.bandwidth", "fabric.state"},
	} {
		node := newNode(t, sample, "", "all: {fabric: "+c.fabric+"}")
		result := run(node, smi.Layout580, "-i 0 --format=csv,noheader --query-gpu=fabric."+c.field)
		if why := node.Explain(result.Spans[0].Reading); result.Stdout != "N/A\n" || why.Key != c.key {
			t.Errorf("%s of %s is %q, explained by %s", c.field, c.fabric, result.Stdout, why.Key)
		}
	}
}

func TestPowerSmoothingFieldsReadTheProfile(t *testing.T) {
	const query = "-i 0 --format=csv,noheader --query-gpu=" +
		"power_smoothing.enabled,power_smoothing.tmp_floor,power_smoothing.curr_profile.ramp_up_rate"
	// The two drivers number these fields differently.
	for _, driver := range []string{"580.105.08", "610.43.02"} {
		node := newNode(t, strings.Replace(sample, "550.54.15", driver, 1), "", `all: {power: {smoothing: {
  supported: true, state: enabled, active_profile: 2, profiles: {"2": {percent_tmp_floor: 40, ramp_up_rate_mw_per_s: 2500}}}}}`)
		if got := run(node, smi.Layout610, query).Stdout; got != "Yes, 100.00 W, 2.50 W/s\n" {
			t.Errorf("driver %s: got %q", driver, got)
		}
	}
}

func TestMonitorShowsTheShareOfTimeSpentThrottled(t *testing.T) {
	now := time.Unix(1e9, 0)
	node, err := engine.New(profile.Load(profile.Source{Name: "board.yaml", Data: []byte(sample)}, profile.Source{}), engine.Options{
		Clock: func() time.Time { return now },
		Store: engine.NewMemoryStore("overrides.yaml", "all: {clocks_throttle_reasons: {sw_power_cap: true, sw_thermal_slowdown: true}}"),
	})
	if err != nil {
		t.Fatal(err)
	}
	var flushed string
	host := smi.Host{
		Flush: func(round smi.Result) { flushed += round.Stdout },
		Wait:  func(delay time.Duration) bool { now = now.Add(delay); return true },
	}
	last := host.Run(node, strings.Fields("dmon -i 0 -s v -c 2 -d 7 -o T --format csv,noheader,nounit"), smi.Options{}).Stdout
	if !strings.HasSuffix(flushed, ":40, 0, 0, 0\n") || !regexp.MustCompile(`^ \S+:47, 0, 100, 1\n$`).MatchString(last) {
		t.Errorf("the rounds are %q and %q", flushed, last)
	}
}

func TestConfComputeSummary(t *testing.T) {
	if got := run(busyH100(t), smi.Layout580, "conf-compute -q").Stdout; !strings.Contains(got, "    CC State                   : OFF\n") {
		t.Errorf("got %q", got)
	}
}
