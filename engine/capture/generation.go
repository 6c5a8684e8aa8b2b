package capture

import (
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// generation holds what goes with an architecture and no capture states.
type generation struct {
	// capability is ten times the compute capability of most of its chips.
	capability int
	// nvlink is the NVLink version, and links the most links of one GPU.
	nvlink, links int
	// deviceIDs are the ranges of its PCI device ids, for drivers that do not name it.
	deviceIDs [][2]uint32
}

var generations = map[string]generation{
	"kepler":    {35, 0, 0, [][2]uint32{{0x0FC0, 0x12FF}}},
	"maxwell":   {52, 0, 0, [][2]uint32{{0x1340, 0x14FF}, {0x1600, 0x17FF}}},
	"pascal":    {61, 1, 4, [][2]uint32{{0x15F0, 0x15FF}, {0x1B00, 0x1D7F}}},
	"volta":     {70, 2, 6, [][2]uint32{{0x1D80, 0x1DFF}}},
	"turing":    {75, 2, 2, [][2]uint32{{0x1E00, 0x1FFF}, {0x2180, 0x21FF}}},
	"ampere":    {86, 3, 12, [][2]uint32{{0x2080, 0x20FF}, {0x2200, 0x22FF}, {0x2400, 0x25FF}}},
	"ada":       {89, 0, 0, nil},
	"hopper":    {90, 4, 18, nil},
	"blackwell": {120, 5, 18, nil},
}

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
	chip := g.deviceID() >> 16
	for word, generation := range generations {
		if slices.ContainsFunc(generation.deviceIDs, func(ids [2]uint32) bool { return ids[0] <= chip && chip <= ids[1] }) {
			return word
		}
	}
	return ""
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
	return generations[g.architecture()].capability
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
