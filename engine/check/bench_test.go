package check

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testenv"
)

// BenchmarkCheck compares a full check with the least that one has to do. The
// target for full/bare is 2.
func BenchmarkCheck(b *testing.B) {
	in := corpusInput(b, testenv.Corpus(b, "mokka/h100.yaml"))
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			if err := errors.Join(
				sigsyaml.Unmarshal(in.Profile.Data, new(profile.Profile)), sigsyaml.Unmarshal(in.Table.Data, new(profile.MIGTable)),
				yaml.Unmarshal(in.Profile.Data, new(yaml.Node)), yaml.Unmarshal(in.Table.Data, new(yaml.Node)),
			); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("full", func(b *testing.B) { benchmarkRun(b, in) })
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

// BenchmarkScale checks a sound board and one ten times its size. The target
// for 10x/1x is 12.
func BenchmarkScale(b *testing.B) {
	for _, times := range []int{1, 10} {
		processes := repeated(300*times, "    - {pid: %d, type: \"C\", name: \"python\", used_memory_mib: 1, sm_util: 1}\n")
		in := richBoard(b)
		in.Profile.Data = bytes.Replace(in.Profile.Data, []byte("  mig:\n"), []byte("  processes:\n"+processes+"  mig:\n"), 1)
		b.Run(fmt.Sprintf("%dx", times), func(b *testing.B) { benchmarkRun(b, in) })
	}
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
}
