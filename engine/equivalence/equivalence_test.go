package equivalence

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func box() Fingerprint {
	return Fingerprint{
		GPU: "NVIDIA GB10", DriverMajor: new(uint32(580)), SMClockMaxMHz: new(3000.0), MemTotalKB: new(uint64(120_000_000)),
		ThermalAlert: new(false), HottestChassisC: new(50.0), Driver: "580.95.05", VBIOS: "9A.0B.0F.00.1D",
	}
}

// faults lists the checks that did not pass, as in "gpu mismatch".
func faults(v Verdict) string {
	var all []string
	for _, check := range v {
		if check.Outcome != Pass {
			all = append(all, fmt.Sprint(check.Field, " ", check.Outcome))
		}
	}
	return strings.Join(all, ", ")
}

func TestJudge(t *testing.T) {
	for _, test := range []struct {
		change      func(*Fingerprint)
		want, exact string
	}{
		{func(*Fingerprint) {}, "", ""},
		{func(f *Fingerprint) { f.GPU += " " }, "gpu mismatch", "gpu mismatch"},
		{func(f *Fingerprint) { f.setDriver("590.48.01") }, "driver_major mismatch", "driver mismatch"},
		{func(f *Fingerprint) { f.setDriver("580.126.09"); f.VBIOS = "9B" }, "", "driver mismatch, vbios mismatch"},
		{func(f *Fingerprint) { f.Driver, f.VBIOS = "", "" }, "", "driver undecidable, vbios undecidable"},
		{func(f *Fingerprint) {
			*f.SMClockMaxMHz, *f.MemTotalKB, *f.HottestChassisC, f.PostcheckValid = 2970, 114_000_000, 65, new(true)
		}, "", ""},
		{func(f *Fingerprint) {
			*f.SMClockMaxMHz, *f.MemTotalKB, *f.ThermalAlert, *f.HottestChassisC, f.PostcheckValid = 2969.9, 113_999_999, true, 34.9, new(false)
		}, "sm_clock_max_mhz mismatch, mem_total_kb mismatch, thermal_alert mismatch, hottest_chassis_c mismatch, postcheck_valid mismatch", "same"},
		{func(f *Fingerprint) { *f = Fingerprint{} },
			"gpu undecidable, driver_major undecidable, sm_clock_max_mhz undecidable, mem_total_kb undecidable, thermal_alert undecidable, hottest_chassis_c undecidable", "skip"},
	} {
		other := box()
		test.change(&other)
		for _, pair := range [][2]Fingerprint{{box(), other}, {other, box()}} {
			policy := DefaultPolicy()
			if v := Judge(pair[0], pair[1], policy); faults(v) != test.want || v.OneBox() != (test.want == "") {
				t.Errorf("got %q (%v), want %q", faults(v), v, test.want)
			}
			policy.Exact = true
			if got := faults(Judge(pair[0], pair[1], policy)); test.exact != "skip" && got != strings.Replace(test.exact, "same", test.want, 1) {
				t.Errorf("exactly: got %q, want %q", got, test.exact)
			}
		}
	}
}

func TestTemperaturesWithAFractionCanBeExactlyAtTheLimit(t *testing.T) {
	a, b := box(), box()
	*a.HottestChassisC, *b.HottestChassisC = 30.2, 45.2
	if v := Judge(a, b, DefaultPolicy()); !v.OneBox() {
		t.Errorf("got %s", faults(v))
	}
}

func TestAgreeingIsNotAlwaysEnough(t *testing.T) {
	hot, unknown, zero := box(), box(), box()
	*hot.ThermalAlert, unknown.ThermalAlert, *zero.SMClockMaxMHz = true, nil, 0
	for want, pair := range map[string][2]Fingerprint{"thermal_alert mismatch": {hot, hot}, "thermal_alert undecidable": {hot, unknown}, "": {zero, zero}} {
		if got := faults(Judge(pair[0], pair[1], DefaultPolicy())); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if Judge(Fingerprint{}, Fingerprint{}, DefaultPolicy()).OneBox() {
		t.Error("two empty fingerprints pass")
	}
}

func subject(text string) (*Subject, error) {
	return Read(profile.Source{Name: "file", Data: []byte(text)}, profile.Source{})
}

const gateRecord = `{"hardware": {"gpu": "NVIDIA GB10", "driver": "580.95.05"}, "tokens_per_s": 41.5,
 "hardware_state": {"postcheck": {"validity": "valid"}, "before": {
  "sm_clock_max_mhz": 3000, "mem_total_kb": 120000000, "extended": {"vbios": "9A.0B.0F.00.1D"},
  "throttle_active": {"sw_power_cap": true, "sw_thermal": null, "hw_thermal": false},
  "chassis_temps_c": [{"temp_c": 41.5}, {"temp_c": 50}, {"temp_c": null}]}}}`

func TestReadKnowsEachKind(t *testing.T) {
	valid, unchecked, alert := box(), box(), box()
	valid.PostcheckValid, unchecked.PostcheckValid, alert.PostcheckValid, *alert.ThermalAlert = new(true), new(false), new(true), true
	written, _ := json.Marshal(valid)
	t4, _ := profiles.Lookup("t4")
	card := Fingerprint{GPU: "Tesla T4", DriverMajor: new(uint32(595)), SMClockMaxMHz: new(1590.0), ThermalAlert: new(false), Driver: "595.91.07", VBIOS: "90.04.96.00.02"}
	braked := card
	braked.ThermalAlert = new(true)
	link, _ := share.Link("https://example.org/", share.Workspace{
		Profile: share.Document{Text: t4.Profile}, Overrides: share.Document{Text: "all: {clocks_throttle_reasons: {hw_power_brake_slowdown: true}}"},
	})
	for _, test := range []struct {
		text string
		kind Kind
		want Fingerprint
	}{
		{gateRecord, KindRecord, valid},
		{strings.Replace(gateRecord, `"valid"`, `"not-applicable"`, 1), KindRecord, unchecked},
		{strings.Replace(gateRecord, `"sw_thermal": null`, `"hw_power_brake": true`, 1), KindRecord, alert},
		{`{"hardware": {"gpu": "X", "driver": "beta"}, "hardware_state": null}`, KindRecord, Fingerprint{GPU: "X", Driver: "beta"}},
		{string(written), KindFingerprint, valid},
		{string(profile.UTF16LE.Bytes("\uFEFF" + string(written) + "\r\n")), KindFingerprint, valid},
		{"#v1.0\n" + t4.Profile, KindProfile, card},
		{strings.Replace(t4.Profile, "gpu_idle", "hw_slowdown: true\n    sw_power_cap", 1), KindProfile, card},
		{`{"version": "1", "system": {"driver_version": "580.1"}, "device_defaults": {"name": "X", "utilization": {"gpu": 1}}}`,
			KindProfile, Fingerprint{GPU: "X", DriverMajor: new(uint32(580)), Driver: "580.1", ThermalAlert: new(false)}},
		{link + "\n", KindLink, braked},
		{link + "&utm_source=x", KindLink, braked},
		{"<nvidia_smi_log><gpu><product_name>X</product_name><temperature><gpu_temp>40 C</gpu_temp></temperature>" +
			"<fb_memory_usage><total>1 MiB</total></fb_memory_usage></gpu></nvidia_smi_log>", KindCapture, Fingerprint{GPU: "X"}},
	} {
		got, err := subject(test.text)
		if err != nil {
			t.Errorf("%.40q: %v", test.text, err)
		} else if diff := cmp.Diff(test.want, got.Fingerprint); got.Kind != test.kind || diff != "" {
			t.Errorf("%.40q: a %s, %s", test.text, got.Kind, diff)
		}
	}
}

func TestReadNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		gateRecord[:90]:                            "cut off",
		`{"mem_total_kb": -1}`:                     "mem_total_kb cannot be a JSON number -1",
		`{"sm_clock_max_mhz": -5}`:                 "negative",
		`{"name": "x"}`:                            "neither a fingerprint",
		`{"driver_major": 580, "driver": "590.1"}`: "driver_major is 580",
		"hello":                                 "does not load as a profile",
		"#v1.AAAA":                              "link",
		"GPU  0 Profile ID 0 Placement : {0}:8": "only listings",
	} {
		if _, err := subject(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestHostFigures(t *testing.T) {
	for text, want := range map[string]uint64{
		"131072000": 131072000, "128 GiB": 128 << 20, "1.5T": 3 << 29, "$ cat /proc/meminfo\r\nMemTotal:   65536 kB\r\nMemFree: 7 kB": 65536,
		"128": 0, "-5": 0, "1,5 GiB": 0, "MemFree: 7 kB": 0, "MemTotal: 65,536 kB": 0, "99999999999999999999T": 0,
	} {
		var f Fingerprint
		if err := f.SetMemory(text); (err != nil) != (want == 0) || err == nil && *f.MemTotalKB != want {
			t.Errorf("%q: got %v, want %d", text, err, want)
		}
	}
	for text, want := range map[string]float64{"45.5": 45.5, "-3 °C": -3, "41000\n52500\n": 52.5, "NaN": 0, "45,5": 0, "113F": 0, "C": 0} {
		var f Fingerprint
		if err := f.SetChassis(text); (err != nil) != (want == 0) || err == nil && *f.HottestChassisC != want {
			t.Errorf("%q: got %v, want %g", text, err, want)
		}
	}
	var f Fingerprint
	f.CollectHost(fstest.MapFS{
		"proc/meminfo":                         {Data: []byte("MemTotal: 125511968 kB\nMemFree: 1 kB\n")},
		"sys/class/thermal/thermal_zone0/temp": {Data: []byte("47800\n")},
		"sys/class/thermal/thermal_zone1/temp": {Data: []byte("inf\n")},
		"sys/class/thermal/thermal_zone2/temp": {Data: []byte("-5000\n")},
		"sys/class/thermal/cooling0/temp":      {Data: []byte("99000\n")},
	})
	if diff := cmp.Diff(Fingerprint{MemTotalKB: new(uint64(125511968)), HottestChassisC: new(47.8)}, f); diff != "" {
		t.Error(diff)
	}
}

const hardware = `name = "lab"
[benchmarks.limits.thermal]
chassis_park_c = 80
chassis_resume_c = 70.5
chassis_equivalence_delta_c = 10
gpu_ceiling_c = 85
[benchmarks.limits.memory]
min_free_fraction = 0.5
[benchmarks.limits.timing]
serve_allowance_s = 600
boot_timeout_s = 300
shard_overhead_s = 0
shard_floor_s = 0
build_allowance_s = 900
[benchmarks.limits.equivalence]
clock_spread = 0.02
mem_spread = 3
`

func TestReadPolicy(t *testing.T) {
	read := func(text string) (Policy, bool, error) {
		return ReadPolicy(profile.Source{Name: "H.toml", Data: []byte(text)})
	}
	if got, declared, err := read("\uFEFF" + strings.ReplaceAll(hardware, "\n", "\r\n")); err != nil || !declared || got != (Policy{ClockSpread: 0.02, MemSpread: 3, ChassisDeltaC: 10}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, declared, err := read("[benchmarks]\nsuite = 1\n"); err != nil || declared || got != DefaultPolicy() {
		t.Errorf("without limits: got %+v, %v", got, err)
	}
	for _, test := range [][3]string{
		{"= 80", "= = 80", "line 3 is not valid TOML"},
		{"= 80", `= "80"`, "chassis_park_c must be a finite number"},
		{"= 85", "= nan", "gpu_ceiling_c must be a finite number"},
		{"= 0.02", "= inf", "clock_spread must be a finite number"},
		{"= 600", "= 600.0", "serve_allowance_s must be a whole number"},
		{"floor_s = 0", "floor_s = -1", "shard_floor_s must be a whole number"},
		{"mem_spread", "Mem_Spread", `unknown key "Mem_Spread"; benchmarks.limits.equivalence.mem_spread is missing`},
		{"limits.memory", "limits.ram", `unknown key "ram"; benchmarks.limits needs the table memory`},
		{hardware, "benchmarks.limits = 3", "must be a table"},
		{hardware, "[benchmarks.limits]", "needs the table"},
		{"= 70.5", "= 80", "below chassis_park_c"},
		{"= 0.5", "= 1", "above 0 and below 1"},
		{"= 0.02", "= 0", "clock_spread is 0"},
		{"= 10", "= -1", "delta_c is -1"},
		{"= 300", "= 0", "boot_timeout_s is 0"},
		{hardware, "a = " + strings.Repeat("[", 500_000), "not valid TOML"},
		{hardware, strings.Repeat("\n", 2<<20), "limit, 1 MiB"},
	} {
		if _, _, err := read(strings.Replace(hardware, test[0], test[1], 1)); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%.30s: got %v, want %q", test[1], err, test[2])
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(gateRecord)
	f.Add(hardware)
	f.Fuzz(func(t *testing.T, text string) {
		if policy, _, err := ReadPolicy(profile.Source{Data: []byte(text)}); err == nil && min(policy.ClockSpread, policy.MemSpread, policy.ChassisDeltaC) <= 0 {
			t.Errorf("accepted %+v", policy)
		}
		if s, err := subject(text); err == nil && faults(Judge(s.Fingerprint, box(), DefaultPolicy())) != faults(Judge(box(), s.Fingerprint, DefaultPolicy())) {
			t.Error("the verdict depends on the order")
		}
	})
}
