package profile

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestReloadGivesWhatLoadDoes(t *testing.T) {
	const wide = minimal + "device_defaults:\n  mig: {max_gpu_instances: 4}\n"
	profiles := []string{wide, strings.Replace(wide, "4}", "2}", 1), minimal, "a: [", wide + "# more\n"}
	tables := []Source{
		{}, {"a.mig.yaml", []byte(table)}, {"b.mig.yaml", []byte(table)}, {"a.mig.yaml", []byte("version: 2\n" + table)},
		{"a.mig.yaml", []byte(strings.Replace(table, "5952", "5953", 1))}, {"a.mig.yaml", []byte(strings.Replace(table, "5952", "1", 1))},
		{"a.mig.yaml", UTF16LE.Bytes("\uFEFF" + table)}, {"a.mig.yaml", nil},
	}
	var inputs [][2]Source
	for _, text := range profiles {
		for _, table := range tables {
			inputs = append(inputs, [2]Source{{"a.yaml", []byte(text)}, table})
		}
	}
	reused := 0
	for i, before := range inputs {
		earlier := Load(before[0], before[1])
		for j, after := range inputs {
			got := Reload(earlier, after[0], after[1])
			if !reflect.DeepEqual(got, Load(after[0], after[1])) {
				t.Fatalf("input %d loads differently after input %d", j, i)
			}
			if len(got.rows) > 0 && len(earlier.rows) > 0 && &got.rows[0] == &earlier.rows[0] {
				reused++
			}
		}
		if !reflect.DeepEqual(earlier, Load(before[0], before[1])) {
			t.Fatalf("reloading changed the board of input %d", i)
		}
	}
	if reused == 0 {
		t.Error("no table was reused")
	}
}

const varied = `# A board with a little of everything.
version: "1.0"
system:
  driver_version: "550.163.01"
  num_devices: 2
  cuda_version_major: 12
  cuda_version_minor: 4
device_defaults:
  name: |+
    Two
    lines

  serial: &serial "7"
  thermal:
    temperature_gpu_c: 30 # idle
  power: &power {min_limit_mw: 1,
    max_limit_mw: 2}
  clocks:
    sm_max: 1980
    sm_current: 345
    memory_max: 2619
    memory_current: 2619
  architecture: hopper
  compute_capability:
    major: 9
    minor: 0
  memory:
    total_bytes: 1024
    free_bytes: 1024
  persistence_mode: enabled
  display:
    mode: disabled
    active: disabled
  inforom:
    image_version: "G520"
    oem_object: "2.1"
  fan:
    count: 0
  vbios_version: "96.00"
  performance_state: P0
  pcie:
    max_link_gen: 5
    max_link_width: 16
  utilization: {gpu: 5}
  compute_mode: default
  ecc:
    mode_current: enabled
    mode_pending: enabled
  mig:
    max_gpu_instances: 4
  processes:
  - pid: 1
  brand: "te
    sla"
infiniband:
  enabled: true
devices:
  - index: 0
    serial: *serial
  - index: 1
    power: *power
nvlink:
  version: 4
`

// slip changes one line of a text, as typing or pasting does.
func slip(r *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	at := r.IntN(len(lines))
	key, _, _ := strings.Cut(lines[at], ":")
	margin := key[:len(key)-len(strings.TrimLeft(key, " "))]
	switch r.IntN(9) {
	case 5:
		other := r.IntN(len(lines))
		lines[at], lines[other] = lines[other], lines[at]
	case 0:
		lines = slices.Delete(lines, at, min(at+1+r.IntN(3), len(lines)))
	case 1:
		lines = slices.Insert(lines, at, oneOf(r, lines...))
	case 2:
		lines[at] = strings.ToUpper(key) + lines[at][len(key):]
	case 3:
		lines[at] = oneOf(r, "#", "  ", "? ", "&power ", "--- ", "\uFEFF", "\u2028") + lines[at]
	case 4:
		lines = slices.Insert(lines, at, margin+oneOf(r, "", "# note", "<<: {serial: merged}", "<<: *power", "other: *serial", "other: &serial 8", "...", "---")+"\n")
	default:
		lines[at] = key + ": " + oneOf(r, "", "3", "31", "&serial 9", "&power", "*serial", oneOf(r, oddScalars()...)) + "\n"
	}
	return strings.Join(lines, "")
}

func TestReloadKeepsTheValuesOfEntriesThatStand(t *testing.T) {
	earlier := load(varied)
	edited := Source{earlier.Doc.Name, []byte(strings.Replace(varied, "30 # idle", "31", 1))}
	was, is := earlier.Profile.DeviceDefaults, Reload(earlier, edited, Source{}).Profile.DeviceDefaults
	if is.Thermal.TemperatureGPUC != 31 || was.Thermal.TemperatureGPUC != 30 || is.Power != was.Power || is.Clocks != was.Clocks {
		t.Errorf("%+v became %+v", was, is)
	}
}

func TestReloadGivesWhatLoadDoesAfterAnyEdit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	rows := Source{"a.mig.yaml", []byte(table)}
	const rounds = 1500
	loaded, reused := 0, 0
	for range rounds / 5 {
		spell := oneOf(r, strings.NewReplacer(), strings.NewReplacer("\n", "\r\n", "# A board with a little of everything.\n", "\uFEFF"))
		source := func(text string) Source { return Source{"a.yaml", []byte(spell.Replace(text))} }
		text, earlier := varied, Load(source(varied), rows)
		for range 5 {
			next := slip(r, text)
			got := Reload(earlier, source(next), rows)
			if !reflect.DeepEqual(got, Load(source(next), rows)) || !reflect.DeepEqual(earlier.Profile, Load(source(text), rows).Profile) {
				t.Fatalf("after\n%s\nthis loads differently, or changes the earlier board:\n%s", text, next)
			}
			if got.Loads() {
				if loaded++; got.Profile.NVLink != nil && got.Profile.NVLink == earlier.Profile.NVLink {
					reused++
				}
				text, earlier = next, got
			}
		}
	}
	if loaded < rounds/4 || reused < loaded/2 {
		t.Errorf("of %d edits %d loaded, and %d of those reused values", rounds, loaded, reused)
	}
}
