package migplan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migwrite"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

const keyWidth = "mig.max_gpu_instances"

// change returns an edit of the document that holds the table. It may change
// what is at key on each GPU that uses this table.
func (s *Sheet) change(key string, write func(*profile.Editor)) edit.Change {
	// A table passes through faulty states while it is written, and the grid shows them.
	change := edit.Change{MayBreak: true}
	for index := range s.board.Profile.Count() {
		if s.board.Origin(index, keyRows).Node == s.List {
			change.Scope.Allow(index, key)
		}
	}
	if s.board.Doc == nil {
		// Without a profile, the board is as wide as its widest row.
		change.Scope.Allow(edit.AllGPUs, keyWidth)
	}
	if s.List.Document().Kind == profile.KindMIG {
		change.Table = write
	} else {
		change.Profile = write
	}
	return change
}

func (s *Sheet) changeRow(r *SheetRow, write func(*profile.Editor)) edit.Change {
	return s.change(item(keyRows, r.position), write)
}

// Start gives a board without a table the usual rows of one with 7 or 4 slices,
// sized for this board's memory.
func (s *Sheet) Start(width int) edit.Change {
	blank := &Sheet{Slices: width, Units: migsize.Units(width), table: &mig.Table{}, device: s.device}
	var rows []profile.Value
	for _, kind := range usualKinds[width] {
		rows = append(rows, rowValue(blank.draft(kind)))
	}
	change := edit.Change{
		Scope: edit.OnGPU(edit.AllGPUs, keyRows, keyWidth), MayBreak: true,
		Table: func(e *profile.Editor) {
			e.Set("version", profile.ValueOf(1)).Set("supported_profiles", profile.ListOf(rows...))
		},
	}
	if s.board.Doc != nil {
		change.Profile = func(e *profile.Editor) { e.Set("device_defaults."+keyWidth, profile.ValueOf(width)) }
	}
	return change
}

// Add appends a row to the table.
func (s *Sheet) Add(row profile.MIGRow) edit.Change {
	return s.change(keyRows, func(e *profile.Editor) { e.Append(s.List.Path(), rowValue(row)) })
}

// Remove takes a row out of the table.
func (s *Sheet) Remove(r *SheetRow) edit.Change {
	change := s.change(keyRows, func(e *profile.Editor) { e.Remove(r.Node.Path()) })
	// A table file without rows would refuse the load.
	change.DropsTable = len(s.Rows) == 1 && change.Table != nil
	return change
}

// updateInstances keeps a row's instances at the most that its placements hold, if it was that.
func (s *Sheet) updateInstances(e *profile.Editor, r *SheetRow, placements []profile.Placement) {
	before, after := s.capacity(r.NVMLProfile, r.Placements), s.capacity(r.NVMLProfile, placements)
	if r.Instances == before && after != before && after > 0 && !strings.Contains(r.Name, "+me") {
		e.Set(r.path("instances"), profile.ValueOf(after))
	}
}

// Toggle adds a slot to a row's placements, or takes it out.
func (s *Sheet) Toggle(r *SheetRow, slot Slot) edit.Change {
	path := r.path("placements")
	return s.changeRow(r, func(e *profile.Editor) {
		if slot.Index >= 0 {
			e.Remove(item(path, slot.Index))
			s.updateInstances(e, r, slices.Delete(slices.Clone(r.Placements), slot.Index, slot.Index+1))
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
		s.updateInstances(e, r, append(slices.Clone(r.Placements), slot.Placement))
	})
}

// Resize gives a row the usual placements of another size.
func (s *Sheet) Resize(r *SheetRow, size int) edit.Change {
	placements := s.usualPlacements(r.NVMLProfile, size)
	return s.changeRow(r, func(e *profile.Editor) {
		e.Set(r.path("placements"), profile.ValueOf(placements).Inline())
		s.updateInstances(e, r, placements)
	})
}

// SetField sets one of a row's keys from what was typed.
func (s *Sheet) SetField(r *SheetRow, key, text string) edit.Change {
	text = strings.TrimSpace(text)
	value := profile.Text(text)
	if key != "name" && key != "nvml_profile" {
		number, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return edit.Refuse(fmt.Errorf("%s will not do for %s, which takes a whole number from 0", wording.Quote(text), key))
		}
		value = profile.ValueOf(number)
	}
	return s.changeRow(r, func(e *profile.Editor) {
		e.Set(r.path(key), value)
		if key == "nvml_profile" && r.Slices != 0 {
			e.Set(r.path("slices"), profile.ValueOf(profile.GPUInstanceProfile(text).Slices()))
		}
	})
}

// FillComputes replaces a row's compute instances with those that follow from the row.
func (s *Sheet) FillComputes(r *SheetRow) edit.Change {
	alone := mig.NewTable(&profile.MIG{SupportedProfiles: []profile.MIGRow{r.MIGRow}})
	if len(alone.Rows) == 0 {
		return edit.Refuse(errors.New("choose the row's NVML profile first, since its compute instances follow from its width"))
	}
	computes := inlineItems(migwrite.UsualComputeRows(s.table, alone.Rows[0]))
	return s.changeRow(r, func(e *profile.Editor) { e.Set(r.path(keyComputes), computes) })
}

func inlineItems[T any](entries []T) profile.Value {
	values := make([]profile.Value, len(entries))
	for i, entry := range entries {
		values[i] = profile.ValueOf(entry).Inline()
	}
	return profile.ListOf(values...)
}
