package migplan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
)

// The rows made here are first drafts that follow the pattern of real boards.

// usualIDs are the ids that boards with 7 and with 4 slices publish.
var usualIDs = map[int]map[profile.GPUInstanceProfile]int{
	7: {"1_SLICE": 19, "1_SLICE_REV1": 20, "1_SLICE_REV2": 15, "2_SLICE": 14, "3_SLICE": 9, "4_SLICE": 5, "7_SLICE": 0},
	4: {
		"1_SLICE": 14, "1_SLICE_REV1": 21, "2_SLICE": 5, "2_SLICE_REV1": 6, "4_SLICE": 0,
		"1_SLICE_GFX": 47, "2_SLICE_GFX": 35, "4_SLICE_GFX": 32,
		"1_SLICE_ALL_ME": 65, "2_SLICE_ALL_ME": 64, "1_SLICE_NO_ME": 67, "2_SLICE_NO_ME": 66,
	},
}

// usualKinds are the rows of a new table for a board with 7 or 4 slices.
var usualKinds = map[int][]profile.GPUInstanceProfile{
	7: {"1_SLICE", "1_SLICE_REV1", "1_SLICE_REV2", "2_SLICE", "3_SLICE", "4_SLICE", "7_SLICE"},
	4: {"1_SLICE", "1_SLICE_REV1", "2_SLICE", "2_SLICE_REV1", "4_SLICE"},
}

var suffixes = map[string]string{"_REV1": "+me", "_GFX": "+gfx", "_NO_ME": "-me", "_ALL_ME": "+me.all"}

func variant(kind profile.GPUInstanceProfile) string {
	_, rest, _ := strings.Cut(string(kind), "_SLICE")
	return rest
}

func usualSize(kind profile.GPUInstanceProfile) int {
	if variant(kind) == "_REV2" {
		return 2 * migsize.Units(kind.Slices())
	}
	return migsize.Units(kind.Slices())
}

// usualPlacements returns the aligned starts that leave the instance its
// compute slices, which is the rule that every real table follows.
func (s *Sheet) usualPlacements(kind profile.GPUInstanceProfile, size int) (placements []profile.Placement) {
	for start := 0; start == 0 || start+size <= s.Units && start+kind.Slices() <= s.Slices; start += size {
		placements = append(placements, profile.Placement{Start: uint32(start), Size: uint32(size)})
	}
	return placements
}

// Kinds returns NVML's profiles that fit the board, narrowest first.
func (s *Sheet) Kinds() (kinds []profile.GPUInstanceProfile) {
	for width := range s.Slices + 1 {
		for enum := range nvml.GPU_INSTANCE_PROFILE_COUNT {
			if kind := profile.GPUInstanceProfileFor(enum); kind != "" && kind.Slices() == width && usualSize(kind) <= s.Units {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

// Missing returns a draft of each row that the table could still have.
func (s *Sheet) Missing() (rows []profile.MIGRow) {
	for _, kind := range s.Kinds() {
		if !slices.ContainsFunc(s.Rows, func(r SheetRow) bool { return r.NVMLProfile == kind }) {
			rows = append(rows, s.draft(kind))
		}
	}
	return rows
}

// unitMiB returns the memory of one unit: that of the table's leanest row, or
// else the board's share less what the driver keeps.
func (s *Sheet) unitMiB() (least uint64) {
	for _, row := range s.table.Rows {
		if len(row.Placements) > 0 && row.MemoryMiB > 0 {
			share := row.MemoryMiB / uint64(row.Placements[0].Size)
			least = min(cmp.Or(least, share), share)
		}
	}
	total := cmp.Or(migtext.MemoryOf(&s.device)>>20, migsize.DefaultGPUBytes>>20)
	return cmp.Or(least, total/uint64(s.Units)*31/32/32*32, 1)
}

// supply returns how many of an engine the board has: the most that any row's
// instances add up to, or without rows, the fallback.
func (s *Sheet) supply(count func(*mig.Row) int, fallback int) (most int) {
	if len(s.table.Rows) == 0 {
		return fallback
	}
	for _, row := range s.table.Rows {
		most = max(most, count(row)*row.Instances)
	}
	return most
}

// multiprocessors guesses the SMs that MIG can use from the board's CUDA cores.
func (s *Sheet) multiprocessors() int {
	coresEach := 128
	if s.device.Architecture.NVML() == nvml.DEVICE_ARCH_AMPERE {
		coresEach = 64
	}
	// They come in pairs, and each slice gets as many.
	return s.Slices * cmp.Or(max(s.device.NumGPUCores, 0)/coresEach/s.Slices&^1, 14)
}

func (s *Sheet) draft(kind profile.GPUInstanceProfile) profile.MIGRow {
	size, width, suffix := usualSize(kind), kind.Slices(), suffixes[variant(kind)]
	row := profile.MIGRow{NVMLProfile: kind, MemoryMB: s.unitMiB() * uint64(size), Placements: s.usualPlacements(kind, size), Instances: 1}
	row.Name = fmt.Sprintf("%dg.%dgb%s", width, (row.MemoryMB+1023)/1024, suffix)
	if memory := migtext.MemoryOf(&s.device); memory > 0 {
		// Use the name that Kubernetes will compute, with memory that Mokka accepts for it.
		enum, _ := kind.NVML()
		row.Name = migsize.Instance{Profile: enum, Slices: width, ComputeSlices: width, MemoryMiB: row.MemoryMB}.Name(memory)
		least, most := migsize.MemoryForName(row.Name)
		row.MemoryMB = min(max(row.MemoryMB, least), most)
	}
	for s.table.ByName(row.Name) != nil {
		row.Name += "+new"
	}
	id, usual := usualIDs[s.Slices][kind]
	for row.ProfileID = id; s.table.ByID(row.ProfileID) != nil || !usual && row.ProfileID < 100; {
		row.ProfileID = max(row.ProfileID+1, 100)
	}
	if !strings.HasPrefix(suffix, "+me") {
		row.Instances = s.capacity(kind, row.Placements)
	}
	share := func(supply int) int { return supply * width / s.Slices }
	media := func(count func(*mig.Row) int, fallback int) int {
		supply := s.supply(count, fallback)
		switch suffix {
		case "-me":
			return 0
		case "+me":
			return max(share(supply), min(supply, 1))
		case "+me.all":
			return supply
		}
		return share(supply)
	}
	row.Multiprocessors = share(s.supply(func(r *mig.Row) int { return r.Multiprocessors }, s.multiprocessors()))
	row.CopyEngines = share(s.supply(func(r *mig.Row) int { return r.CopyEngines }, s.Slices))
	row.Decoders = media(func(r *mig.Row) int { return r.Decoders }, s.Slices)
	row.Encoders = media(func(r *mig.Row) int { return r.Encoders }, 0)
	row.JPEG = media(func(r *mig.Row) int { return r.JPEG }, 1)
	row.OFA = media(func(r *mig.Row) int { return r.OFA }, 1)
	alone := mig.NewTable(&profile.MIG{SupportedProfiles: []profile.MIGRow{row}})
	row.ComputeInstances = migwrite.UsualComputeRows(s.table, alone.Rows[0])
	return row
}

// rowValue writes a row compactly: its placements on one line, and each compute
// instance on another.
func rowValue(row profile.MIGRow) profile.Value {
	placements, computes := row.Placements, row.ComputeInstances
	row.Placements, row.ComputeInstances = nil, nil
	var fields []profile.Field
	for _, n := range items([]profile.MIGRow{row})[0].Children {
		fields = append(fields, profile.Field{Name: n.Name, Value: n.Copy()})
	}
	return profile.BlockOf(append(fields,
		profile.Field{Name: "placements", Value: profile.ValueOf(placements).Inline()},
		profile.Field{Name: keyComputes, Value: inlineItems(computes)})...)
}
