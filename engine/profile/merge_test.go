package profile

import (
	"reflect"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

const twoGPUs = minimal + `device_defaults:
  name: "Shared"
  compute_mode: "default"
  power: {max_limit_mw: 300, current_draw_mw: 50}
  pci: {device_id: 7, subsystem_id: 8, bus_id: "0000:99:00.0"}
  processes: [{pid: 1}]
  mig: {max_gpu_instances: 7, gpu_instances: [{profile: a}], instances: [{profile: a}]}
devices:
  - index: 1
    name: ""
    minor_number: 9
    compute_mode: "prohibited"
    power: {current_draw_mw: 60}
    pci: {device_id: 0, subsystem_id: 9, bus_id: "0000:3B:00.0"}
    processes: []
    mig: {gpu_instances: [], instances: []}
  - index: 0
`

func TestCount(t *testing.T) {
	for _, c := range []struct{ declared, entries, want int }{{0, 0, 8}, {0, 1, 1}, {4, 1, 4}, {1, 4, 1}, {-1, 2, 2}, {12, 0, 8}, {0, 9, 8}} {
		p := Profile{System: System{NumDevices: c.declared}, Devices: make([]DeviceEntry, c.entries)}
		if got := p.Count(); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestEntriesMergeAsInMokka(t *testing.T) {
	gpus := load(twoGPUs).Profile.GPUs()
	plain, own := gpus[0], gpus[1]
	for claim, holds := range map[string]bool{
		"an empty value inherits":          own.Name == "Shared",
		"a partial block zeroes the rest":  reflect.DeepEqual(*own.Power, Power{CurrentDrawMW: 60}),
		"pci merges by field":              own.PCI.DeviceID == 7 && own.PCI.SubsystemID == 9,
		"an ignored key stays the default": own.ComputeMode == "default",
		"[] clears the processes":          len(own.Processes) == 0 && len(plain.Processes) == 1,
		"[] inherits a counted layout":     len(own.MIG.GPUInstances) == 1 && own.MIG.MaxGPUInstances == 7,
		"[] is an explicit layout":         own.MIG.Instances != nil && len(own.MIG.Instances) == 0,
		"the defaults are not disturbed":   plain.PCI.SubsystemID == 8 && len(plain.MIG.Instances) == 1,
		"the default bus_id is unused":     plain.BusID == "0000:00:00.0" && own.BusID == "0000:3B:00.0",
		"minors default to the index":      plain.Minor == 0 && own.Minor == 9,
		"UUIDs are distinct and stable":    plain.UUID != own.UUID && own.UUID == load(twoGPUs + "# more").Profile.GPUs()[1].UUID,
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestOriginNamesTheLineBehindAValue(t *testing.T) {
	board := load(twoGPUs)
	line := func(n *Node) int {
		if n == nil {
			return 0
		}
		return n.Mark().Start.Line
	}
	for _, c := range []struct {
		gpu         int
		path        string
		state       State
		node, cause int
	}{
		{1, "power.current_draw_mw", Set, 15, 0},
		{1, "power.max_limit_mw", Zeroed, 0, 15},
		{0, "power.max_limit_mw", Inherited, 6, 0},
		{1, "power.min_limit_mw", Unset, 0, 0},
		{1, "compute_mode", Ignored, 5, 14},
		{1, "pci.device_id", Ignored, 7, 16},
		{0, "pci.bus_id", Ignored, 0, 7},
		{1, "pci.bus_id", Set, 16, 0},
		{1, "minor_number", Set, 13, 0},
		{1, "mig.instances", Set, 18, 0},
		{1, "mig.max_gpu_instances", Inherited, 9, 0},
	} {
		if got := board.Origin(c.gpu, c.path); got.State != c.state || line(got.Node) != c.node || line(got.Cause) != c.cause {
			t.Errorf("%+v: got %s at %d because of %d", c, got.State, line(got.Node), line(got.Cause))
		}
	}
}

func TestOverridesMergeDeeply(t *testing.T) {
	base := &load(twoGPUs).Profile.GPUs()[0].Device
	patches := LoadOverrides(Source{"o.yaml", []byte(`all: {power: {current_draw_mw: 1}, compute_mode: prohibited}
devices:
  0: {power: {min_limit_mw: 2}, pci: null, processes: []}
  "01": {name: never}
  2: {uuid: x}
  3: {serial: 5}
`)})
	first, err := patches.Apply(base, 0)
	if want := (Power{MaxLimitMW: 300, CurrentDrawMW: 1, MinLimitMW: 2}); err != nil || !reflect.DeepEqual(*first.Power, want) || first.PCI != nil || len(first.Processes) != 0 {
		t.Errorf("GPU 0: got %+v, %v", first, err)
	}
	if second, _ := patches.Apply(base, 1); second.Name != "Shared" || second.ComputeMode != "prohibited" || base.Power.CurrentDrawMW != 50 {
		t.Errorf("GPU 1: got %+v", second)
	}
	for _, index := range []int{2, 3} {
		if got, err := patches.Apply(base, index); got != base || err == nil {
			t.Errorf("GPU %d: a faulty patch was applied", index)
		}
	}
	if got, want := summary(patches.Doc.Findings, patches.Doc), "override-key misreads uuid; wrong-type misreads 5"; got != want || !patches.Doc.Loads() {
		t.Errorf("got %s, want %s", got, want)
	}
	if patches.Get(0, "power.current_draw_mw").Value != "1" || patches.Get(0, "pci.device_id").Type != Null || patches.Get(1, "name") != nil {
		t.Error("Get does not follow the layers")
	}
}

func TestADevicesBlockTakesThePlaceOfANull(t *testing.T) {
	patches := LoadOverrides(Source{"o.yaml", []byte("all: {power: null, ecc: {errors: null}}\ndevices: {0: {power: {max_limit_mw: 9}, ecc: {mode_current: enabled}}}")})
	if n := patches.Get(0, "power.current_draw_mw"); n != nil {
		t.Errorf("GPU 0's draw is the profile's, but is put down to %s", n.Path())
	}
	for index, path := range []string{"ecc.errors.volatile", "power.current_draw_mw"} {
		if n := patches.Get(index, path); n == nil || n.Type != Null {
			t.Errorf("%s of GPU %d is not cleared", path, index)
		}
	}
}

func TestOverridesThatAMergeKeyBringsCanBeEdited(t *testing.T) {
	const text = "devices:\n  0: &hot\n    serial: \"1\"\n    power: {min_limit_mw: 1, max_limit_mw: 2}\n  1:\n    <<: *hot\n    name: Second\n"
	for name, c := range map[string]struct {
		edit func(*Editor) *Editor
		want Device
	}{
		"within a block": {
			func(e *Editor) *Editor { return e.Set("devices.1.power.max_limit_mw", Plain("3")) },
			Device{Name: "Second", Serial: "1", Power: &Power{MinLimitMW: 1, MaxLimitMW: 3}},
		},
		"a value": {
			func(e *Editor) *Editor { return e.Set("devices.1.serial", Text("2")) },
			Device{Name: "Second", Serial: "2", Power: &Power{MinLimitMW: 1, MaxLimitMW: 2}},
		},
		"removed": {func(e *Editor) *Editor { return e.Remove("devices.1.power") }, Device{Name: "Second", Serial: "1"}},
	} {
		edited, err := c.edit(Parse(KindOverrides, Source{"o.yaml", []byte(text)}).Edit()).Text()
		patches := LoadOverrides(Source{"o.yaml", []byte(edited)})
		if got, _ := patches.Apply(&Device{}, 1); err != nil || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%s: %v %v\n%s", name, err, patches.Doc.Findings, edited)
		}
		if first := patches.Get(0, "power.max_limit_mw"); first == nil || first.Value != "2" {
			t.Errorf("%s: the anchor has changed\n%s", name, edited)
		}
	}
}

func TestOverridesAreReadStrictly(t *testing.T) {
	base := &Device{}
	for _, text := range []string{"all: {name: a, name: b}", "all: {name: a}\nevery: {}", "all: {name: a}\nversion: x", "all: {name: a"} {
		patches := LoadOverrides(Source{"o.yaml", []byte(text)})
		if got, _ := patches.Apply(base, 0); patches.Doc.Loads() || got != base || len(patches.Doc.Findings) != 1 {
			t.Errorf("%q: got %v", text, patches.Doc.Findings)
		}
	}
}

func TestEveryDeviceKeyHasAMergeRule(t *testing.T) {
	for _, key := range DeviceFormat().Keys {
		if (key.Merge == "") == (key.Status == Read) {
			t.Errorf("%s has status %q and merge rule %q", key.Name, key.Status, key.Merge)
		}
	}
}

func TestOnlySomeVocabulariesIgnoreLetterCase(t *testing.T) {
	if got := Architecture(" Ada_Lovelace ").NVML(); got != nvml.DEVICE_ARCH_ADA {
		t.Errorf("architecture: got %d", got)
	}
	if got := Brand("Tesla").NVML(); got != nvml.BRAND_UNKNOWN {
		t.Errorf("brand: got %d", got)
	}
}

func TestOverridesKeepTheMIGTableUnlessTheyClearIt(t *testing.T) {
	base := &Device{MIG: &MIG{SupportedProfiles: []MIGRow{{Name: "1g.6gb"}}}}
	for changes, kept := range map[string]bool{"name: a": true, "mig: {mode_pending: enabled}": true, "mig: null": false} {
		merged, err := LoadOverrides(Source{"o.yaml", []byte("all: {" + changes + "}")}).Apply(base, 0)
		if err != nil || (merged.MIG != nil && len(merged.MIG.SupportedProfiles) == 1) != kept || len(base.MIG.SupportedProfiles) != 1 {
			t.Errorf("%s gives %+v and leaves %+v (error: %v)", changes, merged.MIG, base.MIG, err)
		}
	}
}
