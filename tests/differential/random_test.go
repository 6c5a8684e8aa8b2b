package differential

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// randomNode is a profile drawn from a seed, which draws no error from the checker.
type randomNode struct {
	nativetest.Files
	// profile is the document as loaded.
	profile *profile.Profile
	// rand goes on from the drawing, for choosing commands.
	rand *rand.Rand
}

// generator fills in the format's keys at random. It walks the format itself, so
// a new key is drawn without being named here.
type generator struct {
	*rand.Rand
	// density is the chance that a key is there, and wild that its value is extreme.
	density, wild float64
	gpus          int
	table         *mig.Table
}

// drawNode gives the first seeds every GPU count and every architecture.
func drawNode(t *testing.T, seed int) randomNode {
	t.Helper()
	d := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 550)), gpus: 1 + seed%profile.MaxGPUs}
	d.density, d.wild = oneOf(d.Rand, 0.3, 0.7, 0.9, 1), oneOf(d.Rand, 0, 0, 0.1, 0.5)
	architectures := profile.DeviceFormat().Get("architecture").Words.Words
	architecture := architectures[(seed+seed/len(architectures))%len(architectures)]

	var files nativetest.Files
	defaults := append(d.device(d.density, false), text("architecture", architecture))
	if slices.Contains([]string{"ampere", "hopper", "blackwell", "rubin"}, architecture) && d.chance(0.8) {
		board, _ := profiles.Lookup(oneOf(d.Rand, "a100", "h100", "h100", "rtx-pro-6000"))
		files.Table = board.Table
		d.table = mig.NewTable(profile.Load(source(board.Profile), source(board.Table)).Profile.DeviceDefaults.MIG)
		defaults = append(defaults, d.mig())
	}
	files.Profile = profile.BlockOf(slices.Concat([]profile.Field{
		text("version", "1.0"), d.system(), block("device_defaults", defaults...), list("devices", d.gpus, d.entry),
	}, d.wiring())...).String()
	return repair(t, files, d.Rand)
}

// repair removes the keys that draw errors, such as a minimum above its maximum.
func repair(t *testing.T, files nativetest.Files, rest *rand.Rand) randomNode {
	t.Helper()
	for range 20 {
		result := check.Run(check.Input{Profile: source(files.Profile), Table: source(files.Table)})
		errors := slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
		if len(errors) == 0 {
			return randomNode{files, result.Board.Profile, rest}
		}
		repaired, err := result.Board.Doc.Edit().Remove(errors[0].Path).Text()
		if err != nil || repaired == files.Profile {
			t.Fatalf("cannot repair %v (%v) in\n%s", errors[0], err, files.Profile)
		}
		files.Profile = repaired
	}
	t.Fatalf("too many errors in\n%s", files.Profile)
	return randomNode{}
}

func source(text string) profile.Source {
	if text == "" {
		return profile.Source{}
	}
	return profile.Source{Name: "drawn.yaml", Data: []byte(text)}
}

func (d *generator) chance(p float64) bool { return d.Float64() < p }

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func text(name, value string) profile.Field {
	return profile.Field{Name: name, Value: profile.Text(value)}
}

func number(name string, n int) profile.Field {
	return profile.Field{Name: name, Value: profile.Plain(strconv.Itoa(n))}
}

func block(name string, fields ...profile.Field) profile.Field {
	return profile.Field{Name: name, Value: profile.BlockOf(fields...)}
}

func list(name string, count int, item func(i int) profile.Value) profile.Field {
	items := make([]profile.Value, count)
	for i := range items {
		items[i] = item(i)
	}
	return profile.Field{Name: name, Value: profile.ListOf(items...)}
}

// rest draws some of the keys of the block at a path, apart from those named.
func (d *generator) rest(path string, chance float64, except ...string) (fields []profile.Field) {
	for _, key := range profile.Format(profile.KindProfile).Get(path).Keys {
		if key.Status == profile.Read && !slices.Contains(except, key.Name) && d.chance(chance) {
			fields = append(fields, profile.Field{Name: key.Name, Value: d.value(key)})
		}
	}
	return fields
}

func (d *generator) system() profile.Field {
	driver := oneOf(d.Rand, "470.256.02", "525.60.13", "535.183.01", "550.163.01", "550.54.15", "570.148.08", "580.105.08", "595.91.07.1234")
	fields := append(d.rest("system", 0.3, "driver_version", "nvml_version", "cuda_version_major", "cuda_version_minor", "num_devices"),
		text("driver_version", driver), number("cuda_version_major", 11+d.IntN(3)), number("cuda_version_minor", d.IntN(12)))
	if d.chance(0.3) {
		fields = append(fields, text("nvml_version", "12."+driver), number("num_devices", d.gpus))
	}
	return block("system", fields...)
}

// drawnElsewhere are a device's keys that have to fit in with others.
var drawnElsewhere = []string{"architecture", "mig", "failure", "virtualization", "draining", "removed", "excluded"}

func (d *generator) device(density float64, isEntry bool) (fields []profile.Field) {
	for _, key := range profile.DeviceFormat().Keys {
		skipped := slices.Contains(drawnElsewhere, key.Name) || isEntry && (key.Merge == profile.MergeIgnored || key.Name == "pci")
		if !skipped && key.Status == profile.Read && d.chance(density) && (key.Name != "dynamic_metrics" || d.chance(0.4)) {
			fields = append(fields, profile.Field{Name: key.Name, Value: d.value(key)})
		}
	}
	if !isEntry && d.chance(0.5) {
		fields = append(fields, d.virtualization())
	}
	return fields
}

func (d *generator) virtualization() profile.Field {
	const path = "device_defaults.virtualization.vgpu"
	switch mode := oneOf(d.Rand, "none", "passthrough", "vgpu", "vgpu", "host_vgpu", "host_vgpu"); mode {
	case "vgpu":
		guest := append(d.rest(path+".guest", 0.9, "host_driver_version", "host_driver_branch"),
			text("host_driver_version", "550.163.02"), text("host_driver_branch", "r550_00"))
		return block("virtualization", text("mode", mode), block("vgpu", block("guest", guest...)))
	case "host_vgpu":
		name := func(i int) string { return fmt.Sprint("GRID X-", i, strings.Repeat("Q", 1+9*i)) }
		count := 1 + d.IntN(3)
		types := list("types", count, func(i int) profile.Value {
			return profile.BlockOf(append(d.rest(path+".types[]", 0.6, "id", "name", "framebuffer_mib", "max_instances"),
				number("id", 1+200*i), text("name", name(i)), number("framebuffer_mib", 1+i), number("max_instances", 2+i))...)
		})
		running := list("instances", d.IntN(2), func(int) profile.Value {
			return profile.BlockOf(text("type", name(d.IntN(count))), number("count", 1+d.IntN(2)))
		})
		return block("virtualization", text("mode", mode), text("host_vgpu_mode", oneOf(d.Rand, "sriov", "non_sriov")),
			block("vgpu", types, running))
	default:
		return block("virtualization", text("mode", mode))
	}
}

func busID(gpu int) string { return fmt.Sprintf("%04X:%02X:00.0", gpu/6*9, 0x1a+gpu*0x11) }

func uuid(gpu int) string { return fmt.Sprintf("GPU-5eed000%d-0000-4000-8000-00000000000%d", gpu, gpu) }

func (d *generator) entry(gpu int) profile.Value {
	fields := append([]profile.Field{number("index", gpu), block("pci", text("bus_id", busID(gpu)))}, d.device(0.1, true)...)
	if d.chance(0.8) {
		fields = append(fields, text("uuid", uuid(gpu)))
	}
	if d.table != nil && d.chance(0.4) {
		fields = append(fields, d.mig())
	}
	if d.chance(0.2) {
		fields = append(fields, number("minor_number", 20+gpu), number("grace_cpu_pair", gpu/2))
	}
	if d.chance(0.04) {
		fields = append(fields, d.failure())
	}
	if gpu > 0 && d.chance(0.04) {
		fields = append(fields, profile.Field{Name: oneOf(d.Rand, "draining", "removed", "excluded"), Value: profile.Plain("true")})
	}
	return profile.BlockOf(fields...)
}

// failure draws one that begins at once or never. Those in between have tests of their own.
func (d *generator) failure() profile.Field {
	fields := []profile.Field{text("mode", oneOf(d.Rand, "lost", "fallen_off_bus")), block("xid", number("code", 79))}
	if d.chance(0.4) {
		fields = append(fields, number("after_calls", math.MaxInt32), number("probability", 0), number("seed", 3))
	}
	return block("failure", fields...)
}

// mig draws a layout that fits, with some GPU instances split.
func (d *generator) mig() profile.Field {
	mode := func() string { return oneOf(d.Rand, "enabled", "enabled", "enabled", "disabled") }
	layouts := d.table.Maximal()
	layout := layouts[d.IntN(len(layouts))]
	layout = layout[:oneOf(d.Rand, len(layout), len(layout), len(layout)-1, 0)]
	counted := d.chance(0.3)
	// A profile goes by its name or by its id.
	named := func(name string, id int) profile.Field {
		return oneOf(d.Rand, text("profile", name), number("profile_id", id))
	}
	instances := list("instances", len(layout), func(i int) profile.Value {
		row := layout[i].Row
		fields := []profile.Field{named(row.Name, row.ID), number("id", 1+2*i), number("placement_start", int(layout[i].Start))}
		computes := list("compute_instances", d.IntN(row.Slices+1), func(id int) profile.Value {
			return profile.BlockOf(named("1c", 0), number("id", id))
		})
		if counted {
			fields = []profile.Field{fields[0], number("count", 1)}
			computes = list("compute_instances", 1, func(int) profile.Value {
				return profile.BlockOf(named("1c", 0), number("count", row.Slices))
			})
		}
		if d.chance(0.4) {
			fields = append(fields, computes)
		}
		return profile.BlockOf(fields...)
	})
	if counted {
		instances.Name = "gpu_instances"
	}
	return block("mig", text("mode_current", mode()), text("mode_pending", mode()), number("max_gpu_instances", d.table.Slices), instances)
}

// wiring draws no NVLink, switched NVLink, bridged pairs or one list of links for all, and perhaps NUMA nodes.
func (d *generator) wiring() (fields []profile.Field) {
	links := 1 + d.IntN(18)
	nvlink := append(d.rest("nvlink", 0.4, "version", "links_per_gpu", "bandwidth_per_link_mbps", "links", "switches", "device_links"),
		number("version", 1+d.IntN(5)), number("links_per_gpu", links),
		number("bandwidth_per_link_mbps", oneOf(d.Rand, 20000, 25000, 26562, 53125)))
	state := func() profile.Field { return text("state", oneOf(d.Rand, "active", "active", "active", "down")) }
	// farEnd names a GPU by its index or by its address.
	farEnd := func(gpu int) []profile.Field {
		return oneOf(d.Rand, []profile.Field{number("remote_index", gpu)},
			[]profile.Field{text("remote_device_type", "gpu"), text("remote_pci_bus_id", busID(gpu))})
	}
	linksTo := func(gpu int) profile.Field {
		return list("links", links, func(link int) profile.Value {
			return profile.BlockOf(append(farEnd(gpu), number("link", link), state())...)
		})
	}
	switch d.IntN(7) {
	case 0, 1:
		fields = append(fields, block("nvlink", append(nvlink, list("switches", 1+d.IntN(6), func(i int) profile.Value {
			return profile.BlockOf(append(d.rest("nvlink.switches[]", 0.3, "bdf"), text("bdf", fmt.Sprintf("0000:F%d:00.0", i)))...)
		}))...))
	case 2, 3:
		fields = append(fields, block("nvlink", append(nvlink, list("device_links", d.gpus/2*2, func(gpu int) profile.Value {
			return profile.BlockOf(number("index", gpu), linksTo(gpu^1))
		}))...))
	case 4:
		fields = append(fields, block("nvlink", append(nvlink, linksTo(d.gpus-1))...))
	}
	if d.chance(0.6) {
		fields = append(fields, d.pcieTopology())
	}
	return fields
}

func (d *generator) pcieTopology() profile.Field {
	perRoot := 1 + d.IntN(4)
	roots := list("root_complexes", (d.gpus+perRoot-1)/perRoot, func(root int) profile.Value {
		fields := []profile.Field{
			text("id", fmt.Sprintf("pci0000:%02x", root*0x10)), number("numa_node", root/2),
			list("devices", min(perRoot, d.gpus-root*perRoot), func(i int) profile.Value { return profile.Text(busID(root*perRoot + i)) }),
		}
		if d.chance(0.3) {
			fields = append(fields, text("cpu_affinity", fmt.Sprintf("%d-%d,%d", 8*root, 8*root+5, 100+root)))
		}
		return profile.BlockOf(fields...)
	})
	return block("pcie_topology", roots, number("cores_per_numa", oneOf(d.Rand, 0, 4, 56)))
}

func (d *generator) value(key *profile.Key) profile.Value {
	switch key.Type {
	case profile.Block:
		var fields []profile.Field
		for _, inner := range key.Keys {
			if inner.Status == profile.Read && inner.Name != "bus_id" && (inner.Required || d.chance(max(d.density, 0.7))) {
				fields = append(fields, profile.Field{Name: inner.Name, Value: d.value(inner)})
			}
		}
		return profile.BlockOf(fields...)
	case profile.List:
		return list("", d.IntN(4), func(int) profile.Value { return d.value(key.Item) }).Value
	case profile.Map:
		return profile.BlockOf(profile.Field{Name: strconv.Itoa(d.IntN(2)), Value: d.value(key.Item)})
	case profile.String:
		return profile.Text(d.text(key))
	case profile.Boolean:
		return profile.Plain(strconv.FormatBool(d.chance(0.4)))
	case profile.Integer, profile.Number:
		return profile.Plain(d.number(key))
	default:
		return profile.BlockOf()
	}
}

func (d *generator) text(key *profile.Key) string {
	switch {
	case key.Words != nil:
		return oneOf(d.Rand, key.Words.Words...)
	case strings.HasSuffix(key.Name, "speed_percent"):
		return oneOf(d.Rand, "N/A", "0", "37", "100")
	case key.Name == "expiry":
		return oneOf(d.Rand, "2031-01-02T03:04:05Z", "2030-11-22T13:14:15+02:00", "")
	case key.Name == "cluster_uuid":
		return fmt.Sprintf("%08x-0000-4000-8000-%012x", d.Uint32(), d.Uint32())
	case key.Name == "":
		return fmt.Sprintf("%#x", d.Uint32()) // a retired page
	}
	pieces := []string{"NVIDIA", " ", "RTX", "/usr/bin/", "python3", "-", "96.00", "<a&b>", "é", `"it's"`, "%s", ", ", "X"}
	var text string
	for range oneOf(d.Rand, 1, 2, 4, 8, 24) {
		if longer := text + oneOf(d.Rand, pieces...); key.Limit == 0 || len(longer) <= key.Limit {
			text = longer
		}
	}
	return text
}

// usualTops are the greatest everyday values, by unit.
var usualTops = map[string]float64{"bytes": 200 << 30, "mW": 1.2e6, "MHz": 3000, "MiB": 90000, "°C": 110, "PCI id": math.MaxUint32, "µs": 1e10}

func (d *generator) number(key *profile.Key) string {
	top := max(usualTops[key.Unit], 20)
	if key.Unit == "%" {
		top = 100
	}
	if d.chance(d.wild) {
		top = math.Pow(2, 63*d.Float64())
	}
	if key.Type == profile.Integer {
		_, greatest := key.Bounds()
		top = min(top, float64(greatest))
	}
	if key.Limit > 0 {
		top = min(top, float64(key.Limit))
	}
	least := max(key.Min, 0)
	if d.chance(0.1) {
		top = least
	}
	return strconv.FormatFloat(math.Floor(least+d.Float64()*(min(top, key.Max)-least)+0.5), 'f', 0, 64)
}
