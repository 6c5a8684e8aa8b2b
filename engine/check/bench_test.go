package check

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// compare runs two jobs in turn, so that a busy machine slows both alike, and
// reports the median time of each and their ratio.
func compare(b *testing.B, baseName string, base func(), name string, job func()) {
	var times [2][]time.Duration
	for b.Loop() {
		for i, run := range []func(){base, job} {
			start := time.Now()
			run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(times[0]), baseName+"-ms")
	b.ReportMetric(median(times[1]), name+"-ms")
	b.ReportMetric(median(times[1])/median(times[0]), name+"/"+baseName)
}

// BenchmarkCheck compares a full check with the least that one has to do. The
// target for full/bare is 2.
func BenchmarkCheck(b *testing.B) {
	in := corpusInput(b, testenv.Corpus(b, "mokka/h100.yaml"))
	compare(b, "bare", func() {
		if err := errors.Join(
			sigsyaml.Unmarshal(in.Profile.Data, new(profile.Profile)), sigsyaml.Unmarshal(in.Table.Data, new(profile.MIGTable)),
			yaml.Unmarshal(in.Profile.Data, new(yaml.Node)), yaml.Unmarshal(in.Table.Data, new(yaml.Node)),
		); err != nil {
			b.Fatal(err)
		}
	}, "full", func() { Run(in) })
}

func benchmarkRun(b *testing.B, in Input) {
	b.SetBytes(int64(len(allText(in))))
	b.ReportAllocs()
	for b.Loop() {
		Run(in)
	}
}

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// BenchmarkScale checks a valid board and one ten times its size. The target
// for one-large/ten-small is 1.2.
func BenchmarkScale(b *testing.B) {
	sized := func(size int) Input {
		const process = "    - {pid: 1%04d, type: \"C\", name: \"python\", used_memory_mib: 1, sm_util: 1}\n"
		in := richBoard(b)
		processes := repeated((size-len(in.Profile.Data))/len(process), process)
		in.Profile.Data = bytes.Replace(in.Profile.Data, []byte("  mig:\n"), []byte("  processes:\n"+processes+"  mig:\n"), 1)
		return in
	}
	small, large := sized(25_000), sized(250_000)
	// The small board is checked ten times, so that both sides meet as many
	// garbage collections and as much of the scheduler.
	compare(b, "ten-small", func() {
		for range 10 {
			Run(small)
		}
	}, "one-large", func() { Run(large) })
}

// BenchmarkHostile checks files near the size limit that are all mistakes. The
// target is a second and 256 MiB.
func BenchmarkHostile(b *testing.B) {
	for name, body := range map[string]string{
		"unknown keys":   "device_defaults:\n" + repeated(60000, "  key%d: 1\n"),
		"silenced keys":  repeated(22000, "k%d: 1 # boardsmith: ignore unknown-key\n"),
		"repeated keys":  "device_defaults:\n" + repeated(60000, "  name: a%d\n"),
		"misplaced keys": "devices:\n" + repeated(1000, "- {index: %d, bus_id: x, total_bytes: 1, Name: a, pcie: {max_link_gen: 9}}\n") + "#" + strings.Repeat("x", 400000),
		"one entry":      "devices:\n" + repeated(14000, "- {index: 0, minor_number: 0, uuid: a, pci: {bus_id: \"0:0:0.0\"}} #%d\n"),
		"collisions":     "devices:\n" + repeated(1000, "- {index: %d, minor_number: 0, uuid: a, pci: {bus_id: \"0:0:0.0\"}}\n"),
		"wrong types":    "device_defaults:\n  processes:\n" + repeated(4000, "  - {pid: \"%d\", type: x, sm_util: 900, name: “a”}\n"),
		"addresses": "devices:\n" + repeated(1000, "- {index: %[1]d, pci: {bus_id: \"%[1]d-1-0-0\"}}\n") + "pcie_topology:\n  root_complexes:\n" +
			repeated(60, "  - id: a%d\n    devices: ["+strings.ReplaceAll(repeated(1000, "\"%d:1:0.0\","), "%", "")+"]\n"),
		"links": "nvlink:\n  switches:\n" + repeated(1000, "  - bdf: \"%d:2:0.0\"\n") + "  device_links:\n" +
			repeated(8, "  - index: %d\n    links:\n"+repeated(1000, "    - {link: %[1]d, remote_pci_bus_id: \"%[1]d:1:0.0\"}\n")),
		"pasted": repeated(50000, "\u00A0\u00A0k%d: 1\n"),
	} {
		b.Run(name, func(b *testing.B) { benchmarkRun(b, profileInput(head+"\n"+body)) })
	}
	for name, text := range hostileValues() {
		source := profile.Source{Name: "values.yaml", Data: []byte(text)}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				OpenManifest(source).Check()
			}
		})
		b.Run(name+" served", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				OpenManifest(source).Unpack()
			}
		})
	}
}

// hostileValues returns Helm values that take the most work to check or to serve.
func hostileValues() map[string]string {
	const changes = "  count: 2\n  failureInjection: {enabled: true, mode: lsot}\n  dynamicMetrics: {enabled: true}\n" +
		"  mig: {enabled: true, gpuInstances: [{profile: 9g.99gb}]}\n"
	releases := func(values string) string {
		return repeated(250, "r%d:\n  "+strings.ReplaceAll(strings.TrimSpace(values), "\n", "\n  ")+"\n")
	}
	keys := func(count int) string { return repeated(count, "      key%d: 1\n") }
	nested := strings.Replace(halvesValues, " |", "", 1)
	return map[string]string{
		"bad releases":      releases(halvesValues + keys(150) + changes),
		"nested releases":   releases(nested + keys(150)),
		"small releases":    releases(nested + keys(20)),
		"silenced releases": releases(halvesValues) + repeated(16000, "k%d: 1 # boardsmith: ignore chart-count\n"),
		"fixable releases":  releases(halvesValues + "    devices:\n" + repeated(60, "    - {index: %d, minor_numbr: 0}\n")),
		"boardless values":  releases("gpu:\n  failureInjection:\n      enabled: true\n" + keys(200)),
		"nested profile":    nested + keys(55000),
		"large profile":     halvesValues + keys(55000),
		"changed profile":   halvesValues + keys(38000) + "  failureInjection: {enabled: true, mode: lost}\n",
		"many changes":      halvesValues + keys(10000) + changes,
		"too many changes":  halvesValues + keys(55000) + changes,
		"large topology":    halvesValues + "topology:\n  enabled: true\n  domains:\n" + repeated(8500, "  - {uuid: u, cliques: [{id: %d, nodes: [a]}]}\n"),
	}
}

// BenchmarkSyntaxSlip checks a file near the size limit with one slip near its
// end. The target is a second and 256 MiB.
func BenchmarkSyntaxSlip(b *testing.B) {
	board := longBoard(profile.MaxDocumentBytes)
	for name, slip := range longSlips {
		text, _ := slipAt(board, len(board)-1000, slip)
		b.Run(name, func(b *testing.B) { benchmarkRun(b, profileInput(text)) })
	}
}
