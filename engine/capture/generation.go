package capture

import (
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/generations"
)

// capabilities holds the chips that differ from the rest of their generation,
// by a word of the product's name.
var capabilities = map[string]int{
	"K80": 37, "P100": 60, "GP100": 60, "A100": 80, "A800": 80, "A30": 80,
	"B100": 100, "B200": 100, "GB200": 100, "B300": 103, "GB300": 103, "GB10": 121,
}

// chipCapabilities does the same by PCI device id, for the boards that go by
// other names: OEM models, virtual GPUs and "NVIDIA Graphics Device".
var chipCapabilities = []struct {
	first, last uint32
	capability  int
}{{0x15F0, 0x15FF, 60}, {0x2080, 0x20FF, 80}, {0x2900, 0x297F, 100}, {0x3180, 0x31FF, 103}}

// architecture returns the word for the GPU's generation, or "".
func (g *gpu) architecture() string {
	if name := g.get("product_architecture"); name != "" {
		word, _ := wordFor(name, deviceKey("architecture").Words)
		return word
	}
	generation, _ := generations.OfDeviceID(g.deviceID() >> 16)
	return string(generation.Architecture)
}

// generation returns the facts that go with the GPU's architecture, which are zero if that is not known.
func (g *gpu) generation() generations.Generation {
	generation, _ := generations.Of(profile.Architecture(g.architecture()))
	return generation
}

// deviceID returns the PCI device and vendor id, or 0.
func (g *gpu) deviceID() uint32 {
	id, err := strconv.ParseUint(g.get("pci.pci_device_id"), 16, 32)
	if err != nil {
		return 0
	}
	return uint32(id)
}

func (g *gpu) nameWords() []string {
	return strings.FieldsFunc(g.get("product_name"), func(r rune) bool { return r == ' ' || r == '-' })
}

// capability returns ten times the GPU's compute capability, or 0.
func (g *gpu) capability() int {
	for _, word := range g.nameWords() {
		if capability, ok := capabilities[word]; ok {
			return capability
		}
	}
	for _, chip := range chipCapabilities {
		if id := g.deviceID() >> 16; chip.first <= id && id <= chip.last {
			return chip.capability
		}
	}
	return g.generation().UsualCapability
}

// inferGeneration keeps every GPU from passing for an Ampere, the format's default.
func (im *importer) inferGeneration(g *gpu, s settings) {
	if word := g.architecture(); word != "" && g.get("product_architecture") == "" {
		s["architecture"] = profile.Text(word)
		im.note(Inferred, defaults+"architecture", "the architecture, from the PCI device id.")
	}
	if capability := g.capability(); capability > 0 {
		s["compute_capability"] = profile.ValueOf(profile.ComputeCapability{Major: capability / 10, Minor: capability % 10}).Inline()
		im.note(Inferred, defaults+"compute_capability", "the compute capability, from the architecture and name.")
	}
}
