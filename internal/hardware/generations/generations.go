// Package generations says what real boards of each GPU architecture have.
package generations

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Generation describes one architecture. Compute capabilities are written as
// major*10 + minor.
type Generation struct {
	Architecture profile.Architecture
	// MinCapability and MaxCapability bound its chips' compute capability.
	// UsualCapability is that of most of them, or 0 if it is not known.
	MinCapability, MaxCapability, UsualCapability int
	// FirstDriver is the first branch that ran any of its boards, or 0 if it is not known.
	FirstDriver int
	// NVLink is zero if none of its boards has NVLink.
	NVLink NVLink
	// ChipPrefix is how the names of its chips start, as "gh" does in GH100.
	ChipPrefix string
	// Boards are its data-centre boards, in lower case and separated by spaces.
	Boards string
	// DeviceIDs are its PCI device ids. They are listed only where a driver may not name the architecture.
	DeviceIDs []IDRange
}

// NVLink describes the links of a generation's best-connected board.
type NVLink struct {
	Version, LinksPerGPU, SpeedMBps int
	// Switches is the number of NVSwitches on an eight-GPU baseboard.
	Switches int
}

// IDRange is a run of PCI device ids with both ends included.
type IDRange struct{ First, Last uint32 }

// Contains reports whether id is in the range.
func (r IDRange) Contains(id uint32) bool { return r.First <= id && id <= r.Last }

var table = []Generation{
	{
		Architecture: "kepler", MinCapability: 30, MaxCapability: 37, UsualCapability: 35,
		ChipPrefix: "gk", Boards: "k20 k40 k80", DeviceIDs: []IDRange{{0x0FC0, 0x12FF}},
	},
	{
		Architecture: "maxwell", MinCapability: 50, MaxCapability: 53, UsualCapability: 52,
		ChipPrefix: "gm", Boards: "m10 m40 m60", DeviceIDs: []IDRange{{0x1340, 0x14FF}, {0x1600, 0x17FF}},
	},
	{
		Architecture: "pascal", MinCapability: 60, MaxCapability: 62, UsualCapability: 61, FirstDriver: 361,
		NVLink:     NVLink{Version: 1, LinksPerGPU: 4, SpeedMBps: 20000, Switches: 4},
		ChipPrefix: "gp", Boards: "p4 p40 p100", DeviceIDs: []IDRange{{0x15F0, 0x15FF}, {0x1B00, 0x1D7F}},
	},
	{
		Architecture: "volta", MinCapability: 70, MaxCapability: 72, UsualCapability: 70, FirstDriver: 384,
		NVLink:     NVLink{Version: 2, LinksPerGPU: 6, SpeedMBps: 25781, Switches: 6},
		ChipPrefix: "gv", Boards: "v100 v100s", DeviceIDs: []IDRange{{0x1D80, 0x1DFF}},
	},
	{
		Architecture: "turing", MinCapability: 75, MaxCapability: 75, UsualCapability: 75, FirstDriver: 410,
		NVLink:     NVLink{Version: 2, LinksPerGPU: 2, SpeedMBps: 25781, Switches: 2},
		ChipPrefix: "tu", Boards: "t4 t4g", DeviceIDs: []IDRange{{0x1E00, 0x1FFF}, {0x2180, 0x21FF}},
	},
	{
		Architecture: "ampere", MinCapability: 80, MaxCapability: 88, UsualCapability: 86, FirstDriver: 450,
		NVLink:     NVLink{Version: 3, LinksPerGPU: 12, SpeedMBps: 25000, Switches: 6},
		ChipPrefix: "ga", Boards: "a2 a10 a10g a16 a30 a40 a100 a800",
		DeviceIDs: []IDRange{{0x2080, 0x20FF}, {0x2200, 0x22FF}, {0x2400, 0x25FF}},
	},
	{
		Architecture: "ada", MinCapability: 89, MaxCapability: 89, UsualCapability: 89, FirstDriver: 520,
		ChipPrefix: "ad", Boards: "l4 l20 l40 l40s",
	},
	{
		Architecture: "hopper", MinCapability: 90, MaxCapability: 90, UsualCapability: 90, FirstDriver: 515,
		NVLink:     NVLink{Version: 4, LinksPerGPU: 18, SpeedMBps: 26562, Switches: 4},
		ChipPrefix: "gh", Boards: "h20 h100 h200 h800",
	},
	{
		Architecture: "blackwell", MinCapability: 100, MaxCapability: 129, UsualCapability: 120, FirstDriver: 560,
		NVLink:     NVLink{Version: 5, LinksPerGPU: 18, SpeedMBps: 53125, Switches: 2},
		ChipPrefix: "gb", Boards: "b100 b200 b300 gb10",
	},
	// The format holds at most 18 links a GPU, and no capture gives Rubin's link speed, so those are Blackwell's.
	{
		Architecture: "rubin", MinCapability: 100, MaxCapability: 999,
		NVLink: NVLink{Version: 6, LinksPerGPU: 18, SpeedMBps: 53125, Switches: 2},
	},
}

// All returns the generations, oldest first.
func All() []Generation { return slices.Clone(table) }

// Of returns an architecture's generation, or false for an empty or unknown word.
func Of(architecture profile.Architecture) (Generation, bool) {
	name := profile.ArchitectureFor(architecture.NVML())
	return find(func(g Generation) bool { return architecture != "" && g.Architecture == name })
}

// OfDeviceID returns the generation that a PCI device id belongs to.
func OfDeviceID(id uint32) (Generation, bool) {
	return find(func(g Generation) bool {
		return slices.ContainsFunc(g.DeviceIDs, func(ids IDRange) bool { return ids.Contains(id) })
	})
}

func find(matches func(Generation) bool) (Generation, bool) {
	if i := slices.IndexFunc(table, matches); i >= 0 {
		return table[i], true
	}
	return Generation{}, false
}
