package capture

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == "._" }, cmp.Ignore())); diff != "" {
		t.Error(diff)
	}
}

func TestEveryReadingHasAKeyOfTheFormat(t *testing.T) {
	for _, r := range readings {
		if r.key != "" && deviceKey(r.key) == nil {
			t.Errorf("%s: no key %s", r.path, r.key)
		}
	}
}

func TestAnOldDriversCapture(t *testing.T) {
	im := importOf(t, Options{KeepIdentifiers: true}, oldDriver)
	equal(t, im.gpus(), []profile.GPU{{UUID: "GPU-5ec2e75e-1111-2222-3333-444444444444", Minor: 3, BusID: "0000:3B:00.0", Device: profile.Device{
		Name: "Tesla V100-PCIE-16GB", Brand: "tesla", Serial: "0323000012345", BoardPartNumber: "900-2G500-0000-000",
		Architecture: "volta", ComputeCapability: &profile.ComputeCapability{Major: 7},
		Memory:                &profile.Memory{TotalBytes: 16 << 30, UsedBytes: 384 << 20, FreeBytes: 16000 << 20},
		PCI:                   &profile.PCI{DeviceID: 0x1DB410DE, SubsystemID: 0x121410DE, BusID: "0000:3B:00.0"},
		Power:                 &profile.Power{ManagementSupported: true, ManagementMode: "enabled", EnforcedLimitMW: 200000, CurrentDrawMW: 37290},
		Thermal:               &profile.Thermal{TemperatureGPUC: 84, ShutdownThresholdC: 90},
		ClocksThrottleReasons: &profile.ThrottleReasons{SWThermalSlowdown: true},
		Display:               &profile.Display{Mode: "enabled"},
		Processes:             []profile.Process{{PID: 4242, Type: "C", Name: "/home/ada/train --if a<b && c>d", UsedMemoryMiB: 380}},
	}}})
	im.reports(t, "Inferred: the architecture", "voltage.graphics_volt", "requested_power_limit", "processes.process_info.type")
}

func TestADrawWithoutLimitsLeavesThemUnreported(t *testing.T) {
	served, err := Render(importOf(t, Options{}, output(t, builtIn(t, "gb10"), commandQueryXML)).Board, profile.Source{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, served.Reading(0, "gpu_power_readings.instant_power_draw"), "11.00 W")
	equal(t, served.Reading(0, "gpu_power_readings.current_power_limit"), "")
}

func TestIdentifiersAreReplaced(t *testing.T) {
	const cluster, chassis = "5ec2e75e-0000-0000-0000-00000000abcd", "1820000055555"
	rack := output(t, builtIn(t, "gb200", "00000000-0000-4000-8000-000000000001\"\n    clique", cluster+"\"\n    clique", "2000000000000", chassis), commandQueryXML)
	for text, secrets := range map[string][]string{oldDriver: {"5ec2e75e", "0323000012345", "/home/ada"}, rack: {cluster, chassis}} {
		replaced, kept := fmt.Sprint(importOf(t, Options{}, text).Result), importOf(t, Options{KeepIdentifiers: true}, text).Result.Profile
		for _, secret := range secrets {
			if strings.Contains(replaced, secret) || !strings.Contains(kept, secret) {
				t.Errorf("%s is not both replaced by default and kept on request", secret)
			}
		}
	}
	gpus := importOf(t, Options{}, rack).gpus()
	if gpus[0].Serial != gpus[1].Serial || gpus[1].Serial == gpus[2].Serial {
		t.Error("the GPUs of a superchip no longer share a serial number")
	}
}

func TestNoStandInRepeatsAnIdentifierOfTheCapture(t *testing.T) {
	first := importOf(t, Options{}, oldDriver)
	gpu := importOf(t, Options{}, output(t, first.Board, commandQueryXML)).gpus()[0]
	identifiers := func(g profile.GPU) []string { return []string{g.UUID, g.Serial, g.Processes[0].Name} }
	equal(t, identifiers(first.gpus()[0]), []string{"GPU-1db410de-0000-4000-8000-000000000000", "1000000000000", "process-1"})
	equal(t, identifiers(gpu), []string{"GPU-1db410de-0000-4000-8000-000000000001", "1000000000001", "process-2"})
}

func TestAControlCharacterInACommandLineIsNoDamage(t *testing.T) {
	im := importOf(t, Options{KeepIdentifiers: true}, strings.Replace(oldDriver, "--if", "-d\x01", 1))
	equal(t, im.gpus()[0].Processes[0].Name, "/home/ada/train -d\uFFFD a<b && c>d")
}

func TestBuiltInBoardsSurviveTheRoundTrip(t *testing.T) {
	for _, b := range slices.Concat(profiles.Boards(), profiles.Scenarios()[:1], profiles.Scenarios()[2:3]) {
		for _, command := range []Command{commandQueryXML, commandQueryText} {
			board := builtIn(t, b.Name)
			want := output(t, board, command)
			im := importOf(t, Options{KeepIdentifiers: true, KnownTable: profiles.TableFor}, want)
			if (im.Result.Table != "") != (b.Table != "") || b.Table != "" && len(im.gpus()[0].MIG.SupportedProfiles) < 5 {
				t.Errorf("%s does not get its whole MIG table", b.Name)
			}
			if diff := cmp.Diff(want, output(t, im.Board, command)); diff != "" {
				t.Errorf("%s, %s: %s", b.Name, command, diff)
			}
		}
	}
}

// machine repeats the GPU of oldDriver, with its own changes to each copy.
func machine(changes ...[]string) string {
	start, end := strings.Index(oldDriver, "\t<gpu "), strings.Index(oldDriver, "</nvidia_smi_log>")
	text := oldDriver[:start]
	for i, own := range changes {
		own = append(own, "3B:00", fmt.Sprintf("%02X:00", 0x3B+i), "4444<", fmt.Sprintf("%04d<", i), "number>3", fmt.Sprint("number>", i))
		text += strings.NewReplacer(own...).Replace(oldDriver[start:end])
	}
	return text + oldDriver[end:]
}

func TestWhatDiffersGoesInWholeBlocks(t *testing.T) {
	im := importOf(t, Options{}, machine(
		[]string{"37.29", "0.00", "<display_mode>Enabled", "<display_mode>Disabled"}, nil, []string{"<fan_speed>N/A", "<fan_speed>30 %"}))
	p := im.Board.Profile
	equal(t, p.DeviceDefaults.Power.CurrentDrawMW, 37290)
	equal(t, p.Devices[0].Power, &profile.Power{ManagementSupported: true, ManagementMode: "enabled", EnforcedLimitMW: 200000})
	if p.Devices[1].Power != nil || p.Devices[0].Thermal != nil || p.DeviceDefaults.Fan != nil || p.Devices[2].Fan.SpeedPercent != "30" || im.Root().Get("devices[0].power.current_draw_mw") == nil {
		t.Errorf("blocks are misplaced:\n%s", im.Result.Profile)
	}
	equal(t, p.DeviceDefaults.Display.Mode, "enabled")
	im.reports(t, `display.mode differs between GPUs ("disabled", "enabled", "enabled")`)
}

func TestWhatAProfileCannotHoldIsReported(t *testing.T) {
	im := importOf(t, Options{}, machine(make([][]string, 10)...))
	equal(t, len(im.Board.Profile.Devices), 8)
	im.reports(t, "has 10 GPUs")

	same := []string{"3B:00", "3B:00", "4444<", "4444<", "number>3", "number>3", "84 C", "900 C", ">Tesla<", ">GRID<"}
	importOf(t, Options{KeepIdentifiers: true}, machine(same, same)).reports(t,
		"uuid, since two GPUs", "minor_number, since two GPUs", "Inferred: PCI addresses", `"900 C"`, `"GRID"`)

	im = importOf(t, Options{}, machine(nil, []string{"84 C", "GPU is lost", "16384 MiB", "GPU is lost", "384 MiB", "GPU is lost", "16000 MiB", "GPU is lost"}))
	equal(t, im.gpus()[1].Failure.Mode, profile.FailureLost)
	equal(t, im.gpus()[1].Memory.TotalBytes, 16<<30)

	importOf(t, Options{}, oldDriver, "Failed to display GPU instances: Insufficient Permissions\n").reports(t, "as root")
	importOf(t, Options{}, output(t, builtIn(t, "vgpu-host"), commandQueryXML)).reports(t, "vGPU host")
}

func TestNamesStayText(t *testing.T) {
	im := importOf(t, Options{}, strings.Replace(oldDriver, "Tesla V100-PCIE-16GB", "A&lt;b&gt; \"c\": #d", 1))
	equal(t, im.gpus()[0].Name, `A<b> "c": #d`)
	equal(t, served(t, im.Board).Reading(0, "product_name"), `A<b> "c": #d`)
}

func TestMIGListings(t *testing.T) {
	im := importOf(t, Options{}, migListings)
	mig := im.gpus()[0].MIG
	equal(t, mig.MaxGPUInstances, 4)
	equal(t, mig.SupportedProfiles[0], profile.MIGRow{
		Name: "1g.12gb", NVMLProfile: "1_SLICE", ProfileID: 14, Instances: 4, MemoryMB: 11264,
		Multiprocessors: 20, Decoders: 1, Encoders: 2, CopyEngines: 3, JPEG: 4,
		Placements:       []profile.Placement{{Size: 1}, {Start: 1, Size: 1}, {Start: 2, Size: 1}, {Start: 3, Size: 1}},
		ComputeInstances: []profile.ComputeRow{{NVMLProfile: "1_SLICE", Instances: 1, Multiprocessors: 20, SharedCopyEngines: 3, Decoders: 1, Encoders: 2, JPEG: 4}},
	})
	equal(t, mig.SupportedProfiles[1].NVMLProfile, "1_SLICE_GFX")
	equal(t, mig.SupportedProfiles[1].MemoryMB, 11904)
	equal(t, mig.SupportedProfiles[2].Placements, []profile.Placement{{Start: 2, Size: 2}, {Size: 2}})
	equal(t, mig.SupportedProfiles[2].ComputeInstances[0], profile.ComputeRow{
		NVMLProfile: "1_SLICE", Instances: 2, Multiprocessors: 18, Decoders: 2, Encoders: 3, SharedCopyEngines: 4, JPEG: 5,
	})
	equal(t, mig.Instances, []profile.GPUInstance{
		{ID: 1, Profile: "2g.24gb", PlacementStart: new(0), ComputeInstances: []profile.ComputeInstance{{Profile: "1c"}, {ID: 1, Profile: "1c"}}},
		{ID: 6, Profile: "1g.12gb", PlacementStart: new(3), ComputeInstances: []profile.ComputeInstance{}},
	})
	im.reports(t, "grid of 12", "1g.12gb really has 10880 MiB; 11264")

	parts := strings.Split(migListings, "root@node")
	im = importOf(t, Options{}, parts[1], parts[2])
	equal(t, im.gpus()[0].MIG.SupportedProfiles[2].Placements, []profile.Placement{{Size: 2}, {Start: 2, Size: 2}})
	equal(t, *im.gpus()[0].MIG.Instances[1].PlacementStart, 3)
	im.reports(t, "Inferred: placements")

	im = importOf(t, Options{}, parts[1])
	equal(t, im.gpus()[0].MIG.MaxGPUInstances, 4)
	equal(t, *im.gpus()[0].MIG.Instances[1].PlacementStart, 3)
}

func TestMIGDevicesOfAnUnknownBoard(t *testing.T) {
	board := builtIn(t, "mixed-mig", "0x233010DE", "0x233910DE")
	im := importOf(t, Options{KeepIdentifiers: true}, output(t, board, commandQueryXML))
	equal(t, output(t, im.Board, "-L"), output(t, board, "-L"))
	im.reports(t, "from the instances in use")
}

func TestBridgedGPUs(t *testing.T) {
	im := importOf(t, Options{}, bridged)
	p := im.Board.Profile
	model := wiring.Resolve(p)
	equal(t, []int{model.LinksBetween(0, 1), model.LinksBetween(1, 0), model.LinksBetween(0, 2), p.NVLink.BandwidthPerLinkMbps}, []int{2, 2, 0, 14062})
	equal(t, model.GPUs[0].Link(1).Up, false)
	equal(t, p.PCIeTopology.RootComplexes, []profile.RootComplex{
		{ID: "pci0000:01", Devices: []string{"0000:01:00.0", "0000:02:00.0"}, CPUAffinity: "0-15,32-47"},
		{ID: "pci0000:03", NUMANode: 1, Devices: []string{"0000:03:00.0"}, CPUAffinity: "16-31,48-63"},
		{ID: "pci0000:04", NUMANode: 1, Devices: []string{"0000:04:00.0"}, CPUAffinity: "16-31,48-63"},
	})
	im.reports(t, "distance NODE between some GPUs, which reads PHB", "network adapters")
}

func TestSwitchedGPUs(t *testing.T) {
	im := importOf(t, Options{}, `
		GPU0 GPU1 GPU2 CPU Affinity NUMA Affinity
		GPU0 X    NV12 NV12 0-7 0
		GPU1 NV12 X    NV12 0-7 0
		GPU2 NV11 NV11 X    8-15 1
	`)
	model := wiring.Resolve(im.Board.Profile)
	equal(t, []int{model.GPUs[0].SwitchLinks(), model.LinksBetween(0, 1), model.LinksBetween(2, 0), model.RootOf(2).NUMA}, []int{12, 12, 11, 1})
	im.reports(t, "end at a switch", "speed of the links")
}

// Random bytes seldom get past the readers, so this changes numbers alone.
func TestAnyFiguresGiveAValidBoard(t *testing.T) {
	number := regexp.MustCompile(`\b\d+`)
	partitioned := output(t, builtIn(t, "mixed-mig"), "-q -x -i 2")
	samples := []string{migListings, oldDriver + bridged, partitioned, partitioned + migListings, strings.Split(migListings, "root@node")[1]}
	figures := []string{"0", "1", "2", "3", "4", "7", "8", "9", "15", "19", "99", "999", "9999", "4294967296"}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := number.ReplaceAllStringFunc(samples[seed%uint64(len(samples))], func(n string) string {
			if random.IntN(16) == 0 {
				return figures[random.IntN(len(figures))]
			}
			return n
		})
		c, err := Read(source("capture", text))
		if err != nil {
			continue
		}
		options := Options{}
		if seed%2 == 0 {
			options.KnownTable = profiles.TableFor
		}
		result, err := c.Import(options)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		verified(t, result)
	}
}

func TestTheComputeCapabilityGoesByTheChipUnderAnyName(t *testing.T) {
	for _, name := range []string{"a100", "b200", "gb300"} {
		board := builtIn(t, name)
		want := board.Profile.DeviceDefaults
		renamed := strings.ReplaceAll(output(t, board, commandQueryXML), want.Name, "NVIDIA Graphics Device")
		equal(t, importOf(t, Options{}, renamed).gpus()[0].ComputeCapability, want.ComputeCapability)
	}
}

func TestGroupedDigitsAreNotTakenForAFraction(t *testing.T) {
	importOf(t, Options{}, strings.Replace(oldDriver, "16384 MiB", "16,384 MiB", 1)).reports(t, `"16,384 MiB", which memory.total_bytes cannot take`)
}

func TestAWarningBetweenGPUsLosesNone(t *testing.T) {
	text := strings.ReplaceAll(output(t, builtIn(t, "h100"), commandQueryText), "\nGPU 0000", "\nWARNING: infoROM is corrupted at gpu 0000:18:00.0\nGPU 0000")
	equal(t, len(importOf(t, Options{}, text).gpus()), 8)
}

func TestQueriesThatWouldBeMisreadAreTurnedDown(t *testing.T) {
	text := output(t, builtIn(t, "t4"), commandQueryText)
	for says, text := range map[string]string{
		"lost its indentation":  regexp.MustCompile(" +").ReplaceAllString(text, " "),
		"one machine at a time": oldDriver + text,
	} {
		if _, err := Read(profile.Source{Name: "q", Data: []byte(text)}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAGuestKeepsItsLicence(t *testing.T) {
	const product = "NVIDIA RTX Virtual Workstation"
	for _, license := range []profile.VGPULicense{
		{Product: product, State: profile.Unlicensed},
		{Product: product, State: profile.Licensed},
		{Product: product, State: profile.Licensed, Expiry: "2031-01-02T03:04:05Z"},
	} {
		guest := builtIn(t, "t4", `mode: "passthrough"`, fmt.Sprintf(`mode: vgpu
    vgpu: {guest: {host_driver_version: "1", host_driver_branch: "r1", license: {product: %q, state: %s, expiry: %q}}}
`, license.Product, license.State, license.Expiry))
		for _, command := range []Command{commandQueryXML, commandQueryText} {
			text := strings.ReplaceAll(output(t, guest, command), "Unlicensed", "Unlicensed (Restricted)")
			equal(t, importOf(t, Options{}, text).gpus()[0].Virtualization.VGPU.Guest.License, &license)
		}
	}
}
