package migplan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
	"github.com/boardsmith-dev/boardsmith/internal/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Sheet is a MIG table as it is written, faults and all.
type Sheet struct {
	// List is where its rows are written, or nil if the board has no table.
	List *profile.Node
	Rows []SheetRow
	// Slices and Units are the board's width and its number of memory units.
	Slices, Units int
	// Findings are those about the table that belong to no row.
	Findings []finding.Finding

	table *mig.Table
	// device is the GPU that new rows are sized for.
	device profile.Device
}

// SheetRow is one row of a Sheet.
type SheetRow struct {
	profile.MIGRow
	Node *profile.Node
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
	s := &Sheet{device: gpus[gpu].Device, List: board.Origin(gpu, "mig.supported_profiles").Node}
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
		r := SheetRow{MIGRow: row, Node: s.List.At(i), Findings: about(findings, s.List.At(i))}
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
		if rest, ok := strings.CutPrefix(f.Path, path); ok && f.File == n.Document().Name && (rest == "" || rest[0] == '.' || rest[0] == '[') {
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
	t := mig.NewTable(&profile.MIG{MaxGPUInstances: s.Slices, SupportedProfiles: []profile.MIGRow{{NVMLProfile: enum, Instances: s.Slices, Placements: placements}}})
	if len(t.Rows) == 0 {
		return 0
	}
	return t.Room(nil, t.Rows[0])
}

// follow keeps a row's instances in step with its placements, if it was.
func (s *Sheet) follow(e *profile.Editor, r *SheetRow, placements []profile.Placement) {
	before, after := s.capacity(r.NVMLProfile, r.Placements), s.capacity(r.NVMLProfile, placements)
	if r.Instances == before && after != before && after > 0 && !strings.Contains(r.Name, "+me") {
		e.Set(r.path("instances"), profile.ValueOf(after))
	}
}

// Toggle adds a slot to a row's placements, or takes it out.
func (s *Sheet) Toggle(e *profile.Editor, r *SheetRow, slot Slot) {
	path := r.path("placements")
	if slot.Index >= 0 {
		e.Remove(item(path, slot.Index))
		s.follow(e, r, slices.Delete(slices.Clone(r.Placements), slot.Index, slot.Index+1))
		return
	}
	e.Append(path, profile.ValueOf(slot.Placement).Inline())
	// First-fit tries them as written, so the new one goes before the first that starts later.
	if at := slices.IndexFunc(r.Placements, func(p profile.Placement) bool { return p.Start > slot.Start }); at >= 0 {
		order := make([]int, len(r.Placements))
		for i := range order {
			order[i] = i
		}
		e.Reorder(path, slices.Insert(order, at, len(order)))
	}
	s.follow(e, r, append(slices.Clone(r.Placements), slot.Placement))
}

// Resize gives a row the usual placements of another size.
func (s *Sheet) Resize(e *profile.Editor, r *SheetRow, size int) {
	placements := s.usualPlacements(r.NVMLProfile, size)
	e.Set(r.path("placements"), profile.ValueOf(placements).Inline())
	s.follow(e, r, placements)
}

// SetField sets one of a row's keys from what was typed.
func (r *SheetRow) SetField(e *profile.Editor, key, text string) error {
	text = strings.TrimSpace(text)
	switch key {
	case "name":
		e.Set(r.path(key), profile.Text(text))
	case "nvml_profile":
		if e.Set(r.path(key), profile.Text(text)); r.Slices != 0 {
			e.Set(r.path("slices"), profile.ValueOf(profile.GPUInstanceProfile(text).Slices()))
		}
	default:
		number, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return fmt.Errorf("%s will not do for %s, which takes a whole number from 0", wording.Quote(text), key)
		}
		e.Set(r.path(key), profile.ValueOf(number))
	}
	return nil
}

// FillComputes replaces a row's compute instances with those that follow from the row.
func (s *Sheet) FillComputes(e *profile.Editor, r *SheetRow) error {
	alone := mig.NewTable(&profile.MIG{SupportedProfiles: []profile.MIGRow{r.MIGRow}})
	if len(alone.Rows) == 0 {
		return errors.New("choose the row's NVML profile first, since its compute instances follow from its width")
	}
	e.Set(r.path(keyComputes), inlineItems(migwrite.UsualComputeRows(s.table, alone.Rows[0])))
	return nil
}

func inlineItems[T any](entries []T) profile.Value {
	values := make([]profile.Value, len(entries))
	for i, entry := range entries {
		values[i] = profile.ValueOf(entry).Inline()
	}
	return profile.ListOf(values...)
}
