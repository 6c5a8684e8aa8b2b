//go:build linux

package clients

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestNvidiaSMIOnBuiltInBoards(t *testing.T) {
	t.Parallel()
	for _, board := range profiles.Boards() {
		t.Run(board.Name, func(t *testing.T) { tryBoard(t, builtIn(t, board.Name)) })
	}
}

func TestNvidiaSMIOnMokkasProfiles(t *testing.T) {
	t.Parallel()
	for _, path := range testenv.CorpusGlob(t, "mokka/*.yaml") {
		if strings.HasSuffix(path, ".mig.yaml") {
			continue
		}
		table, _ := os.ReadFile(profile.SiblingTable(path))
		files := nativetest.Files{Profile: string(testenv.Read(t, path)), Table: string(table)}
		t.Run(filepath.Base(path), func(t *testing.T) { tryBoard(t, files) })
	}
}

// A bench is one release of nvidia-smi over one board. What it should print is
// worked out from the profile, not asked of the engine.
type bench struct {
	*testing.T
	machine *nativetest.Machine
	release string
	profile *profile.Profile
	gpus    []profile.GPU
}

const twoProcesses = `devices:
  "0":
    processes:
      - {pid: 4101, type: "C", name: "train", used_memory_mib: 300}
      - {pid: 4102, type: "G", name: "Xorg", used_memory_mib: 64}
`

func tryBoard(t *testing.T, files nativetest.Files) {
	t.Helper()
	t.Parallel()
	var table profile.Source
	if files.Table != "" {
		table = profile.Source{Name: "config.mig.yaml", Data: []byte(files.Table)}
	}
	loaded := profile.Load(profile.Source{Name: "config.yaml", Data: []byte(files.Profile)}, table).Profile
	files.Overrides = twoProcesses
	for _, release := range nativetest.Releases {
		t.Run(release, func(t *testing.T) {
			b := &bench{t, nativetest.NewMachine(t, files), release, loaded, loaded.GPUs()}
			b.checkSummary()
			b.checkIdentity()
			b.checkReports()
			b.checkTopology()
			b.checkSetters()
			b.checkMIG()
			b.checkLostGPU()
		})
	}
}

// smi runs a command line that must succeed.
func (b *bench) smi(format string, args ...any) string {
	b.Helper()
	return succeed(b, b.machine.SMI(b.release, strings.Fields(fmt.Sprintf(format, args...))...))
}

func busID(gpu profile.GPU) string { return "0000" + strings.ToUpper(gpu.BusID[len(gpu.BusID)-12:]) }

func orZero[T any](block *T) T { return *cmp.Or(block, new(T)) }

// reading prints a value that the profile may leave out.
func reading[T int | uint32](value T) string {
	if value == 0 {
		return "[N/A]"
	}
	return fmt.Sprint(value)
}

func temperature(gpu profile.GPU) string { return reading(orZero(gpu.Thermal).TemperatureGPUC) }

func (b *bench) checkSummary() {
	summary := b.smi("")
	wantText(b, summary, "Driver Version: "+b.profile.System.DriverVersion, "4101 C train 300MiB", "4102 G Xorg 64MiB")
	for _, gpu := range b.gpus {
		wantText(b, summary, busID(gpu))
	}
	if strings.Contains(summary, "ERR!") {
		b.Errorf("a reading failed:\n%s", summary)
	}
}

// mebibytes rounds as the release does.
func (b *bench) mebibytes(bytes uint64) uint64 {
	if b.release == "535" {
		return bytes >> 20
	}
	return (bytes + 1<<20 - 1) >> 20
}

func (b *bench) checkIdentity() {
	list := b.smi("-L")
	var rows string
	for i, gpu := range b.gpus {
		wantText(b, list, fmt.Sprintf("GPU %d: %s (UUID: %s)", i, gpu.Name, gpu.UUID))
		rows += fmt.Sprintf("%d, %s, 0x%04X, %d, %d.%d, %s, %s\n", i, busID(gpu), orZero(gpu.PCI).DeviceID, b.mebibytes(gpu.Memory.TotalBytes),
			gpu.ComputeCapability.Major, gpu.ComputeCapability.Minor, reading(orZero(gpu.Clocks).GraphicsMax), temperature(gpu))
	}
	wantEqual(b, "--query-gpu", query(b, b.machine, b.release,
		"index,pci.bus_id,pci.device_id,memory.total,compute_cap,clocks.max.gr,temperature.gpu"), rows)
}

func (b *bench) checkReports() {
	var log struct {
		Driver string `xml:"driver_version"`
		GPUs   []struct {
			BusID string   `xml:"id,attr"`
			Name  string   `xml:"product_name"`
			UUID  string   `xml:"uuid"`
			Minor int      `xml:"minor_number"`
			PIDs  []string `xml:"processes>process_info>pid"`
		} `xml:"gpu"`
	}
	if err := xml.Unmarshal([]byte(b.smi("-q -x")), &log); err != nil || len(log.GPUs) != len(b.gpus) {
		b.Fatalf("-q -x has %d GPUs, want %d (%v)", len(log.GPUs), len(b.gpus), err)
	}
	wantEqual(b, "driver_version", log.Driver, b.profile.System.DriverVersion)
	wantEqual(b, "pids", log.GPUs[0].PIDs, []string{"4101", "4102"})
	report := b.smi("-q")
	wantText(b, report, fmt.Sprintf("Attached GPUs : %d", len(b.gpus)), "Process ID : 4101\nType : C\nName : train\nUsed GPU Memory : 300 MiB")
	for i, gpu := range b.gpus {
		got := log.GPUs[i]
		wantEqual(b, "gpu", fmt.Sprint(got.BusID, got.Name, got.UUID, got.Minor), fmt.Sprint(busID(gpu), gpu.Name, gpu.UUID, gpu.Minor))
		wantText(b, report, fmt.Sprintf("GPU %s\nProduct Name : %s", busID(gpu), gpu.Name), "GPU UUID : "+gpu.UUID)
	}
	for line := range strings.Lines(report) {
		if strings.Contains(line, "Unknown Error") || strings.Contains(line, "Invalid Argument") {
			b.Errorf("in -q: %s", squeeze(line))
		}
	}
}

var pathNames = map[nvml.GpuTopologyLevel]string{
	nvml.TOPOLOGY_SINGLE: "PIX", nvml.TOPOLOGY_MULTIPLE: "PXB", nvml.TOPOLOGY_HOSTBRIDGE: "PHB",
	nvml.TOPOLOGY_NODE: "NODE", nvml.TOPOLOGY_SYSTEM: "SYS",
}

func (b *bench) checkTopology() {
	model, matrix, links := wiring.Resolve(b.profile), b.smi("topo -m"), 0
	for i := range b.gpus {
		row := fmt.Sprintf("\nGPU%d", i)
		for j := range b.gpus {
			switch count := model.LinksBetween(i, j); {
			case i == j:
				row += " X"
			case count > 0:
				row += fmt.Sprintf(" NV%d", count)
			default:
				row += " " + pathNames[model.Level(i, j)]
			}
		}
		wantText(b, matrix, row)
		links += model.GPUs[i].LinksUp()
	}
	status, speed := b.smi("nvlink -s"), "GB/s"
	if links > 0 {
		speed = ": " + strconv.FormatFloat(float64(b.profile.NVLink.BandwidthPerLinkMbps)/1000, 'f', -1, 64) + " GB/s"
	}
	if got := strings.Count(status, speed); got != links {
		b.Errorf("%d links read %q, want %d:\n%s", got, speed, links, status)
	}
}

// set changes the last GPU, and reads the fields back in a second process.
func (b *bench) set(command, fields, want string) {
	b.Helper()
	last := len(b.gpus) - 1
	said := b.smi("-i %d %s", last, command)
	if got := squeeze(b.smi("-i %d --query-gpu=%s --format=csv,noheader,nounits", last, fields)); got != want {
		b.Errorf("after %s, %s is %q, want %q. It said:\n%s", command, fields, got, want, said)
	}
}

// setIf is set on a board that has what the command needs. Another must be
// left as it was.
func (b *bench) setIf(supported bool, command, fields, want string) {
	b.Helper()
	if supported {
		b.set(command, fields, want)
		return
	}
	before := query(b, b.machine, b.release, fields)
	b.machine.SMI(b.release, strings.Fields(command)...)
	wantEqual(b, fields+" after "+command, query(b, b.machine, b.release, fields), before)
}

func (b *bench) checkSetters() {
	gpu := b.gpus[len(b.gpus)-1]
	power, clocks := orZero(gpu.Power), orZero(gpu.Clocks)
	watts := max((power.MinLimitMW+power.MaxLimitMW)/2000, 1)
	b.setIf(power.MaxLimitMW > 0, fmt.Sprintf("-pl %d", watts), "power.limit,enforced.power.limit", fmt.Sprintf("%d.00, %[1]d.00", watts))
	b.set("-pm 0", "persistence_mode", "Disabled")
	b.set("-pm 1", "persistence_mode", "Enabled")
	b.setIf(gpu.ECC != nil, "-e 0", "ecc.mode.pending", "Disabled")
	b.setIf(gpu.ECC != nil, "-e 1", "ecc.mode.pending", "Enabled")

	memory, graphics := uint32(1000), cmp.Or(clocks.GraphicsMax, 1000)
	table := orZero(gpu.SupportedClocks).MemoryClocks
	if len(table) > 0 {
		memory, graphics = table[0].FreqMHz, table[0].GraphicsClocks[len(table[0].GraphicsClocks)/2]
	}
	b.setIf(len(table) > 0 && clocks.GraphicsApp > 0, fmt.Sprintf("-ac %d,%d", memory, graphics),
		"clocks.applications.mem,clocks.applications.gr", fmt.Sprintf("%d, %d", memory, graphics))
	b.setIf(gpu.Clocks != nil, fmt.Sprintf("-lgc %d,%[1]d", graphics), "clocks.gr", fmt.Sprint(graphics))
}

func (b *bench) checkMIG() {
	last := len(b.gpus) - 1
	gpu := b.gpus[last]
	if gpu.MIG == nil || len(gpu.MIG.SupportedProfiles) == 0 {
		b.set("-mig 0", "mig.mode.current", "[N/A]")
		return
	}
	b.set("-mig 0", "mig.mode.current", "Disabled")
	b.set("-mig 1", "mig.mode.current", "Enabled")
	offered, placements := b.smi("mig -i %d -lgip", last), b.smi("mig -i %d -lgipp", last)
	for _, row := range gpu.MIG.SupportedProfiles {
		if enum, _ := row.NVMLProfile.NVML(); enum > nvml.GPU_INSTANCE_PROFILE_1_SLICE_REV2 {
			continue // These releases are older than the later kinds, and never ask for them.
		}
		var starts []string
		for _, placement := range row.Placements {
			starts = append(starts, fmt.Sprint(placement.Start))
		}
		wantText(b, offered, fmt.Sprintf("%d MIG %s %d %d/%[4]d %.2f", last, row.Name, row.ProfileID, row.Instances, float64(row.MemoryMB)/1024))
		wantText(b, strings.NewReplacer("Placements:", "", "Placement :", "").Replace(placements),
			fmt.Sprintf("GPU %d Profile ID %d {%s}:%d", last, row.ProfileID, strings.Join(starts, ","), row.Placements[0].Size))
	}

	row := slices.MaxFunc(gpu.MIG.SupportedProfiles, func(a, b profile.MIGRow) int { return cmp.Compare(a.Instances, b.Instances) })
	b.smi("mig -i %d -cgi %d,%s -C", last, row.ProfileID, row.Name)
	instances, computes, list, summary := b.smi("mig -i %d -lgi", last), b.smi("mig -i %d -lci", last), b.smi("-L"), b.smi("-i %d", last)
	for id, at := range row.Placements[:2] {
		wantText(b, instances, fmt.Sprintf("%d MIG %s %d %d %d:%d", last, row.Name, row.ProfileID, id, at.Start, at.Size))
		wantText(b, computes, fmt.Sprintf("%d %d MIG %s", last, id, row.Name))
		wantText(b, list, fmt.Sprintf("MIG %s Device %d: (UUID: MIG-", row.Name, id))
		wantText(b, summary, fmt.Sprintf("%d %d 0 %[2]d 0MiB / %dMiB", last, id, row.MemoryMB))
	}
	wantText(b, strings.ReplaceAll(b.smi("mig -i %d -gi 1 -lcip", last), "*", ""),
		fmt.Sprintf("%d 1 MIG %s 0 0/1 %d", last, row.Name, row.ComputeInstances[0].Multiprocessors))

	b.smi("mig -i %d -dci", last)
	wantText(b, b.machine.SMI(b.release, "mig", "-i", fmt.Sprint(last), "-lci").Stdout, "No compute instances found")
	b.smi("mig -i %d -dgi", last)
	wantText(b, b.machine.SMI(b.release, "mig", "-i", fmt.Sprint(last), "-lgi").Stdout, "No GPU instances found")
}

func (b *bench) checkLostGPU() {
	writeFile(b, b.machine.Overrides, `devices: {"0": {failure: {mode: "lost"}}}`)
	wantText(b, b.machine.SMI(b.release).Stdout, "Unable to determine the device handle for GPU")

	writeFile(b, b.machine.Overrides, `devices: {"0": {failure: {mode: "lost", after_calls: 1}}}`)
	want := "[GPU is lost]\n"
	for _, gpu := range b.gpus[1:] {
		want += temperature(gpu) + "\n"
	}
	wantEqual(b, "temperatures", query(b, b.machine, b.release, "temperature.gpu"), want)
	wantText(b, b.machine.SMI(b.release).Stdout, "GPU is lost")
}
