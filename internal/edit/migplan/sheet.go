package migplan

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

const keyRows = "mig.supported_profiles"

// Sheet is a MIG table as it is written, faults and all.
type Sheet struct {
	// List is where its rows are written, or nil if the board has no table.
	List *profile.Node
	Rows []SheetRow
	// Slices and Units are the board's width and its number of memory units.
	Slices, Units int
	// Findings are those about the table that belong to no row.
	Findings []finding.Finding

	board *profile.Board
	table *mig.Table
	// device is the GPU that new rows are sized for.
	device profile.Device
}

// SheetRow is one row of a Sheet.
type SheetRow struct {
	profile.MIGRow
	Node *profile.Node
	// position is its place in the table.
	position int
	// Size is the size that most of its placements have, or else should have.
	Size     uint32
	Slots    []Slot
	Findings []finding.Finding
}

// Slot is a placement that a row has, or one that it could have.
type Slot struct {
	profile.Placement
	// Index is its position among the row's placements, or -1.
	Index int
	// Fault is the finding about it, if there is one.
	Fault *finding.Finding
}

// ReadSheet returns the table of a GPU, or of a board that is only a table. The
// board need not load. The sheet is nil if it cannot be parsed.
func ReadSheet(board *profile.Board, gpu int, findings []finding.Finding) *Sheet {
	if board.Profile == nil || board.Table != nil && board.Table.Root == nil {
		return nil
	}
	gpus := board.Profile.GPUs()
	gpu = min(gpu, len(gpus)-1)
	s := &Sheet{board: board, device: gpus[gpu].Device, List: board.Origin(gpu, keyRows).Node}
	var block profile.MIG
	if s.device.MIG != nil {
		block = *s.device.MIG
	}
	if s.Slices = block.MaxGPUInstances; s.Slices < 1 || s.Slices > profile.MaxMIGWidth {
		s.Slices = 1
		for _, row := range block.SupportedProfiles {
			s.Slices = max(s.Slices, row.NVMLProfile.Slices())
		}
	}
	block.MaxGPUInstances, s.Units = s.Slices, migsize.Units(s.Slices)
	if s.table = mig.NewTable(&block); s.table == nil || s.List == nil || len(s.List.Children) != len(block.SupportedProfiles) {
		s.List, s.table = nil, &mig.Table{Slices: s.Slices, Units: s.Units}
		return s
	}
	s.Units = s.table.Units
	for i, row := range block.SupportedProfiles {
		r := SheetRow{MIGRow: row, Node: s.List.At(i), position: i, Findings: about(findings, s.List.At(i))}
		r.layOut(s.Units)
		s.Rows = append(s.Rows, r)
	}
	for _, f := range findings {
		if f.Rule == ruleid.MIGWidth || f.Rule == ruleid.MIGTable {
			s.Findings = append(s.Findings, f)
		}
	}
	return s
}

// about returns the findings about a value or those inside it.
func about(findings []finding.Finding, n *profile.Node) (found []finding.Finding) {
	if n == nil {
		return nil
	}
	path := n.Path()
	for _, f := range findings {
		if f.File == n.Document().Name && keypath.Within(f.Path, path) {
			found = append(found, f)
		}
	}
	return found
}

// Findings returns the errors and warnings about the GPU's layout.
func (g *GPU) Findings(all []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(about(all, g.List), func(f finding.Finding) bool { return f.Severity == finding.Hint })
}

// maxSlots keeps a row with hundreds of faulty placements drawable.
const maxSlots = 24

func (r *SheetRow) layOut(units int) {
	votes := map[uint32]int{}
	r.Size = uint32(min(usualSize(r.NVMLProfile), units))
	for i, p := range r.Placements[:min(len(r.Placements), maxSlots)] {
		slot := Slot{Placement: p, Index: i}
		if faults := about(r.Findings, r.Node.Get("placements").At(i)); len(faults) > 0 {
			slot.Fault = &faults[0]
		}
		if p.Size > 0 && int(p.Size) <= units && p.Size&(p.Size-1) == 0 {
			if votes[p.Size]++; votes[p.Size] > votes[r.Size] {
				r.Size = p.Size
			}
		}
		r.Slots = append(r.Slots, slot)
	}
	for start := uint32(0); int(start) < units; start += r.Size {
		if !slices.ContainsFunc(r.Placements, func(p profile.Placement) bool { return p.Start == start }) {
			r.Slots = append(r.Slots, Slot{Placement: profile.Placement{Start: start, Size: r.Size}, Index: -1})
		}
	}
	slices.SortStableFunc(r.Slots, func(a, b Slot) int { return int(int64(a.Start) - int64(b.Start)) })
}

func (r *SheetRow) path(key string) string { return r.Node.Path() + "." + key }

// capacity returns how many instances of a profile some placements can hold.
func (s *Sheet) capacity(enum profile.GPUInstanceProfile, placements []profile.Placement) int {
	row := profile.MIGRow{NVMLProfile: enum, Instances: s.Slices, Placements: placements}
	t := mig.NewTable(&profile.MIG{MaxGPUInstances: s.Slices, SupportedProfiles: []profile.MIGRow{row}})
	if len(t.Rows) == 0 {
		return 0
	}
	return t.Room(nil, t.Rows[0])
}
