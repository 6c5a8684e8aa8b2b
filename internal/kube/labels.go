package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

const (
	maxLabelLength = 63
	cliqueLabel    = gpuResource + ".clique"
)

// Label is a node label.
type Label struct {
	Key string
	Value
}

// String returns the label as a line of GFD's file has it.
func (l Label) String() string { return l.Key + "=" + l.Text }

// Valid reports whether Kubernetes takes the label's value.
func (l Label) Valid() bool {
	return len(l.Text) <= maxLabelLength && wellFormed(l.Text, labelCharacters)
}

// labeler collects labels as GFD does: a later one replaces an earlier one with its key.
type labeler struct {
	*Machine
	config   Config
	labels   map[string]Value
	problems Problems
}

// Labels returns what GFD publishes, sorted by key and without its timestamp.
// There are none if it cannot start. A GPU that is lost leaves them as they were.
func (m *Machine) Labels(config Config) ([]Label, Problems) {
	l := &labeler{Machine: m, config: config, labels: map[string]Value{}}
	fromHost := Origin{note: "GFD reads this from the host's files, not from NVML."}
	l.set(resourcePrefix+"vgpu.present", valueOf(false, fromHost))
	if len(m.gpus) > 0 {
		if refusals := l.refusals(); len(refusals) > 0 {
			return nil, refusals
		}
		l.set(gpuResource+".mode", Value{"compute", fromHost})
		l.set(gpuResource+".machine", Value{"unknown", fromHost})
		l.set(resourcePrefix+"mps.capable", valueOf(config.Sharing == MPS, fromConfig()))
		l.versions()
		l.wholeGPUs()
		l.mig()
		l.clique()
	}
	labels := make([]Label, 0, len(l.labels))
	for _, key := range slices.Sorted(maps.Keys(l.labels)) {
		labels = append(labels, Label{key, l.labels[key]})
	}
	lost := m.lostGPUs("GFD stops at its next pass; the labels are those from before.")
	return labels, slices.Concat(lost, l.problems, m.invalidLabels(labels))
}

func (l *labeler) set(key string, value Value) { l.labels[key] = value }

// refusals returns what makes GFD exit before it writes any label.
func (l *labeler) refusals() Problems {
	problems := l.tegra(gfd)
	if parts := strings.Count(l.driverVersion, ".") + 1; parts < 2 || parts > 3 {
		problems = append(problems, l.badDriverVersion().stops(gfd))
	}
	if l.config.Sharing == MPS {
		problems = append(problems, l.mpsWithMIG(gfd)...)
	}
	// Under single, GFD names the MIG devices only if every GPU has some.
	allPartitioned := !slices.ContainsFunc(l.gpus, func(g *gpu) bool { return len(g.migDevices) == 0 })
	namesMIGDevices := l.config.Strategy == StrategyMixed || l.config.Strategy == StrategySingle && allPartitioned
	if namesMIGDevices {
		problems = append(problems, l.unknownProfile(gfd, false)...)
	}
	readsMemory := func(g *gpu) bool {
		return slices.Contains(l.specimens(), g) || namesMIGDevices && len(g.migDevices) > 0
	}
	if p, found := l.lostOnRead(readsMemory); found {
		problems = append(problems, p.stops(gfd))
	}
	return problems
}

func (m *Machine) badDriverVersion() Problem {
	return m.problem("driver-version", fromNode(callDriverVersion),
		"The driver version %s is not two or three numbers with dots between them.", wording.Quote(m.driverVersion)).
		advising("Write one such as 580.105.08.")
}

func (l *labeler) versions() {
	driver, cuda := fromNode(callDriverVersion), fromNode(callCUDAVersion)
	parts := append(strings.Split(l.driverVersion, "."), "")
	// GFD writes each under an older key too.
	both := func(key, olderKey string, value Value) {
		l.set(resourcePrefix+"cuda."+key, value)
		l.set(resourcePrefix+"cuda."+olderKey, value)
	}
	both("driver-version.major", "driver.major", Value{parts[0], driver})
	both("driver-version.minor", "driver.minor", Value{parts[1], driver})
	both("driver-version.revision", "driver.rev", Value{parts[2], driver})
	both("runtime-version.major", "runtime.major", valueOf(l.cudaMajor, cuda))
	both("runtime-version.minor", "runtime.minor", valueOf(l.cudaMinor, cuda))
	l.set(resourcePrefix+"cuda.driver-version.full", Value{l.driverVersion, driver})
	l.set(resourcePrefix+"cuda.runtime-version.full", Value{fmt.Sprintf("%d.%d", l.cudaMajor, l.cudaMinor), cuda})
}

func gpuName(g *gpu) string { return g.name }

// specimens returns the GPUs that GFD describes: the last of each model with MIG
// on, then the last of each with MIG off. GFD takes the models in random order.
func (l *labeler) specimens() (gpus []*gpu) {
	for _, model := range slices.Concat(groupBy(l.gpusWhere(migEnabled), gpuName), groupBy(l.gpusWhere(migDisabled), gpuName)) {
		gpus = append(gpus, model[len(model)-1])
	}
	return gpus
}

// wholeGPUs labels each specimen under the same keys, so the last one stands.
func (l *labeler) wholeGPUs() {
	for _, g := range l.specimens() {
		count := len(l.gpusWhere(func(other *gpu) bool { return other.name == g.name }))
		product := Value{labelText(g.name), g.from("GetName")}
		l.resource(gpuResource, product, valueOf(count, fromNode("DeviceGetCount")), !g.migEnabled)
		if g.migEnabled {
			l.set(gpuResource+".replicas", valueOf(0, g.fromMIGMode()))
		}
		if mebibytes := g.memoryBytes >> 20; mebibytes > 0 {
			l.set(gpuResource+".memory", valueOf(mebibytes, g.fromMemory()))
		}
		if g.capabilityMajor != 0 {
			l.set(gpuResource+".family", g.family())
			l.set(gpuResource+".compute.major", valueOf(g.capabilityMajor, g.from(callCapability)))
			l.set(gpuResource+".compute.minor", valueOf(g.capabilityMinor, g.from(callCapability)))
		}
	}
	l.problems = append(l.problems, l.severalModels("GFD labels the node with one of them at random, and counts that one alone.")...)
}

// severalModels warns at the name that the fewest GPUs have.
func (m *Machine) severalModels(effect string) Problems {
	models := groupBy(m.gpus, gpuName)
	if len(models) < 2 {
		return nil
	}
	names, rarest := make([]string, len(models)), models[0]
	for i, model := range models {
		if names[i] = wording.Quote(model[0].name); len(model) <= len(rarest) {
			rarest = model
		}
	}
	p := m.problem("several-models", rarest[0].from("GetName"), "The node has several GPU models: %s.", wording.List(names, "and"))
	return Problems{p.warns(effect).advising("Give each model a node of its own.")}
}

// resource sets the labels that every resource has.
func (l *labeler) resource(name string, product, count Value, shareable bool) {
	replicas, sharing := 1, Sharing("none")
	if shared := l.config.labelledReplicas(name); shareable && shared > 1 {
		replicas, sharing = shared, l.config.Sharing
		if !l.config.RenameShared {
			product.Text += "-SHARED"
		}
	}
	l.set(name+".product", product)
	l.set(name+".count", count)
	l.set(name+".replicas", valueOf(replicas, fromConfig()))
	l.set(name+".sharing-strategy", Value{string(sharing), fromConfig()})
}

func (l *labeler) mig() {
	capable := l.gpusWhere(func(g *gpu) bool { return g.migCapable })
	l.set(resourcePrefix+"mig.capable", valueOf(len(capable) > 0, append(capable, l.gpus[0])[0].from(callMIGTable)))
	strategy := l.config.Strategy
	if strategy != StrategyNone {
		l.set(resourcePrefix+"mig.strategy", Value{string(strategy), fromConfig()})
	}
	if strategy == StrategySingle {
		if p, invalid := l.invalidSingle(func(a, b migDevice) bool { return a.name == b.name }); invalid {
			l.problems = append(l.problems, p.warns("GFD labels the product MIG-INVALID."))
			l.invalidMIG()
			return
		}
	}
	if strategy != StrategyNone {
		for _, devices := range groupBy(l.migDevices(), migDevice.labelName) {
			l.migResource(strategy.migResource(devices[0]), devices)
		}
	}
	if p, found := l.emptyMIG(l.gpus); found {
		l.problems = append(l.problems, p.warns("GFD counts such a GPU in gpu.count all the same."))
	}
}

func (l *labeler) invalidMIG() {
	g := l.gpusWhere(migEnabled)[0]
	invalid := Origin{note: "The node does not suit the strategy single."}
	l.set(gpuResource+".product", Value{labelText(g.name) + "-MIG-INVALID", g.from("GetName")})
	l.set(gpuResource+".sharing-strategy", Value{"", invalid})
	for _, key := range []string{".count", ".replicas", ".memory"} {
		l.set(gpuResource+key, valueOf(0, invalid))
	}
}

func (l *labeler) migResource(name string, devices []migDevice) {
	d := devices[0]
	product := Value{labelText(d.gpu.name) + "-MIG-" + d.labelName(), d.gpu.from("GetName")}
	l.resource(name, product, valueOf(len(devices), d.gpu.from(callMIGLayout)), true)
	table := d.gpu.from(callMIGTable)
	l.set(name+".memory", valueOf(d.MemorySizeMB, table))
	for key, count := range map[string]uint32{
		".multiprocessors": d.MultiprocessorCount, ".slices.gi": d.GpuInstanceSliceCount, ".slices.ci": d.ComputeInstanceSliceCount,
		".engines.copy": d.SharedCopyEngineCount, ".engines.decoder": d.SharedDecoderCount, ".engines.encoder": d.SharedEncoderCount,
		".engines.jpeg": d.SharedJpegCount, ".engines.ofa": d.SharedOfaCount,
	} {
		l.set(name+key, valueOf(count, table))
	}
}

func (c clique) String() string { return fmt.Sprintf("%s.%d", c.clusterUUID, c.id) }

func (l *labeler) clique() {
	cliques := groupBy(l.gpusWhere(func(g *gpu) bool { return g.clique != nil }), func(g *gpu) clique { return *g.clique })
	if len(cliques) == 0 {
		return
	}
	usual := slices.MaxFunc(cliques, func(a, b []*gpu) int { return len(a) - len(b) })[0]
	if len(cliques) == 1 {
		l.set(cliqueLabel, Value{usual.clique.String(), usual.fromPart("GetGpuFabricInfo", "clique")})
		return
	}
	odd, part := l.gpusWhere(func(g *gpu) bool { return g.clique != nil && *g.clique != *usual.clique })[0], "clique"
	if odd.clique.clusterUUID != usual.clique.clusterUUID {
		part = "cluster"
	}
	l.problems = append(l.problems, l.problem("cliques-disagree", odd.fromPart("GetGpuFabricInfo", part),
		"GPU %d is in the NVLink clique %s, and GPU %d in %s.", odd.index, odd.clique, usual.index, usual.clique).
		warns("GFD leaves out "+cliqueLabel+".").advising("Give all GPUs one cluster_uuid and one clique_id."))
}

// invalidLabels warns once for each key of the profile that gives labels which Kubernetes refuses.
func (m *Machine) invalidLabels(labels []Label) (problems Problems) {
	invalid := slices.DeleteFunc(slices.Clone(labels), Label.Valid)
	for _, group := range groupBy(invalid, func(l Label) string { return l.Origin.reading.Call }) {
		worst := slices.MaxFunc(group, func(a, b Label) int { return len(a.Text) - len(b.Text) })
		p := m.problem("label-value", worst.Origin, "The label %s would be %s.", worst.Key, wording.Quote(worst.Text)).
			advising("A value has only letters, digits, -, _ and dots, and starts and ends with a letter or digit.")
		if excess := len(worst.Text) - maxLabelLength; excess > 0 {
			p.cause = fmt.Sprintf("The label %s would have %d characters, and the limit is %d.", worst.Key, len(worst.Text), maxLabelLength)
			p.advice = "Shorten this by " + wording.Count(excess, "character") + "."
		}
		effect := "Kubernetes refuses it, so the node goes without."
		if len(group) > 1 {
			effect = fmt.Sprintf("Kubernetes refuses it and %s, so the node goes without them.", wording.Count(len(group)-1, "other label"))
		}
		problems = append(problems, p.warns(effect))
	}
	return problems
}
