package profile

import (
	"cmp"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// MaxMIGWidth is the most compute slices that a board can have.
const MaxMIGWidth = 8

// readTable parses the MIG table file and returns its rows.
func (b *Board) readTable(source Source) []MIGRow {
	b.Table = Parse(KindMIG, source)
	table := decode(b.Table, lenient[MIGTable])
	if table == nil {
		return nil
	}
	if len(table.SupportedProfiles) == 0 {
		b.Table.Root.refuse(ruleid.MIGTable, "supported_profiles",
			"the MIG table has no rows; list them under supported_profiles, or delete the file")
	}
	return table.SupportedProfiles
}

// checkLoneTable checks the table file's rows where the board's width is not
// known, taking that of the widest row.
func (b *Board) checkLoneTable(rows []MIGRow) *MIG {
	mig := &MIG{SupportedProfiles: rows, MaxGPUInstances: widest(rows)}
	if len(rows) > 0 {
		checkRows(rows, mig.MaxGPUInstances, b.Table.Root, nil)
	}
	return mig
}

func widest(rows []MIGRow) int {
	width := 1
	for i := range rows {
		// A misspelled profile is one mistake, and should not also narrow the board.
		row := &rows[i]
		width = max(width, cmp.Or(row.NVMLProfile.Slices(), startingDigit(string(row.NVMLProfile)), startingDigit(row.Name)))
	}
	return width
}

func startingDigit(text string) int {
	if text == "" || text[0] < '1' || text[0] > '0'+MaxMIGWidth {
		return 0
	}
	return int(text[0] - '0')
}

// checkMIG attaches the table file's rows and checks each MIG block alone.
func (b *Board) checkMIG(rows []MIGRow) {
	root, defaults := b.Doc.Root, &b.Profile.DeviceDefaults
	const path = "device_defaults.mig"
	rowsIn := root.Nearest(path)
	switch {
	case len(rows) == 0:
	case defaults.MIG != nil && len(defaults.MIG.SupportedProfiles) > 0:
		b.Table.Root.refuse(ruleid.MIGTable, "supported_profiles",
			"the profile has a MIG table of its own as well as this file; keep one of them").
			Note(rowsIn.Nearest("supported_profiles").Mark(), "the profile's own table")
	default:
		// The block as it was decoded stays, for Reload.
		block := *cmp.Or(defaults.MIG, &MIG{})
		defaults.MIG, block.SupportedProfiles, rowsIn = &block, rows, b.Table.Root
	}
	checkMIGBlock(defaults.MIG, root, path, rowsIn)
	if root.faultless("devices") {
		for i := range b.Profile.Devices {
			device := root.item("devices", i)
			checkMIGBlock(b.Profile.Devices[i].MIG, device, "mig", device.Nearest("mig"))
		}
	}
}

// checkMIGBlock checks the block at path below owner. Its rows are in rowsIn.
func checkMIGBlock(mig *MIG, owner *Node, path string, rowsIn *Node) {
	if mig == nil {
		return
	}
	for i, mode := range []Switch{mig.ModeCurrent, mig.ModePending} {
		if key := [...]string{"mode_current", "mode_pending"}[i]; !switches.Has(string(mode)) {
			owner.refuse(ruleid.MIGMode, path+"."+key, `%s is %s, but must be exactly "enabled" or "disabled"`,
				key, wording.Quote(string(mode)))
		}
	}
	rows, width, widthPath := mig.SupportedProfiles, mig.MaxGPUInstances, path+".max_gpu_instances"
	widthAt := owner.Nearest(widthPath)
	switch {
	case width < 0:
		owner.refuse(ruleid.MIGWidth, widthPath, "max_gpu_instances is %d, but cannot be negative", width)
	case len(rows) == 0:
	case width == 0 || width > MaxMIGWidth:
		owner.refuse(ruleid.MIGWidth, widthPath, "a board with a MIG table needs %s from 1 to %d, not %d; its widest row has %d slices",
			widthPath, MaxMIGWidth, width, widest(rows)).Note(rowsIn.Nearest("supported_profiles").Mark(), "the table")
	case tooNarrow(rows, width):
		owner.refuse(ruleid.MIGWidth, widthPath, "max_gpu_instances is %d, but the MIG table is that of a board with %d slices; "+
			"raise it to %[2]d",
			width, widest(rows)).Note(rowsIn.Nearest("supported_profiles").Mark(), "the table")
	}
	if width < 1 || width > MaxMIGWidth || widthAt.Faulty() {
		width, widthAt = widest(rows), nil
	}
	checkRows(rows, width, rowsIn, widthAt)
	if n := owner.Get(path); n != nil {
		checkLayout(mig, n)
	}
}

// tooNarrow reports whether several rows contradict the width but agree with
// each other. Then the width is the one mistake, not each of those rows.
func tooNarrow(rows []MIGRow, width int) bool {
	full, against := widest(rows), 0
	for i := range rows {
		slices, instances := rows[i].NVMLProfile.Slices(), rows[i].Instances
		if slices > width || slices*instances > width && slices*instances <= full {
			against++
		}
	}
	return full > width && against > 1
}

func checkLayout(mig *MIG, n *Node) {
	for i, gi := range mig.GPUInstances {
		at := n.item("gpu_instances", i)
		checkLayoutEntry(at, gi.Profile, gi.ProfileID, gi.Count)
		for j, ci := range gi.ComputeInstances {
			checkLayoutEntry(at.item("compute_instances", j), ci.Profile, ci.ProfileID, ci.Count)
		}
	}
	ids := seen[uint32]{}
	for i, gi := range mig.Instances {
		at := n.item("instances", i)
		checkLayoutEntry(at, gi.Profile, gi.ProfileID, 0)
		ids.claim(ruleid.MIGEntry, gi.ID, at, "id", "GPU instances")
		if gi.PlacementStart != nil && *gi.PlacementStart < 0 {
			at.refuse(ruleid.MIGEntry, "placement_start", "placement_start is %d, but cannot be negative", *gi.PlacementStart)
		}
		computeIDs := seen[uint32]{}
		for j, ci := range gi.ComputeInstances {
			inner := at.item("compute_instances", j)
			checkLayoutEntry(inner, ci.Profile, ci.ProfileID, 0)
			computeIDs.claim(ruleid.MIGEntry, ci.ID, inner, "id", "compute instances")
		}
	}
}

func checkLayoutEntry(n *Node, name string, id *int, count int) {
	switch {
	case !n.faultless("profile", "profile_id"):
	case name == "" && id == nil:
		n.refuse(ruleid.MIGEntry, "profile", "this entry names no profile; give it profile or profile_id")
	case name != "" && id != nil:
		n.refuse(ruleid.MIGEntry, "profile_id", "this entry has both profile and profile_id; keep one")
	case id != nil && *id < 0:
		n.refuse(ruleid.MIGEntry, "profile_id", "profile_id is %d, but cannot be negative", *id)
	}
	if count < 0 {
		n.refuse(ruleid.MIGEntry, "count", "count is %d, but cannot be negative", count)
	}
}
