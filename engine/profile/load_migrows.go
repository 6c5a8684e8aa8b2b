package profile

import (
	"math/bits"

	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// checkRows checks the supported_profiles of owner for a board of width
// slices. If that width is written, it is at widthAt.
func checkRows(rows []MIGRow, width int, owner, widthAt *Node) {
	if !owner.faultless("supported_profiles") {
		return
	}
	names, enums, ids := seen[string]{}, seen[GPUInstanceProfile]{}, seen[int]{}
	// Of two rows with one enum, the one whose name bears it out keeps it.
	for i := range rows {
		if row := &rows[i]; enums[row.NVMLProfile] == nil && startingDigit(row.Name) == row.NVMLProfile.Slices() {
			enums[row.NVMLProfile] = owner.item("supported_profiles", i).Get("nvml_profile")
		}
	}
	for i := range rows {
		row, n := &rows[i], owner.item("supported_profiles", i)
		if len(n.Children) == 0 {
			n.refuse(ruleid.MIGRow, "", "this row is empty; fill it in or remove its dash")
			continue
		}
		if row.Name == "" {
			n.refuse(ruleid.MIGRow, "name", `a row needs a name, such as "1g.10gb"`)
		} else {
			names.claim(ruleid.MIGDuplicate, row.Name, n, "name", "rows")
		}
		ids.claim(ruleid.MIGDuplicate, row.ProfileID, n, "profile_id", "rows")
		shape := rowShape{string(row.NVMLProfile), &gpuInstanceProfiles.Vocabulary, row.NVMLProfile.Slices(), row.Slices, row.Instances}
		if shape.width > 0 && shape.width <= width {
			enums.claim(ruleid.MIGDuplicate, row.NVMLProfile, n, "nvml_profile", "rows")
		}
		slices := shape.check(n, width, "board", widthAt)
		checkRowMemory(row, n)
		checkPlacements(row.Placements, migsize.Units(width), n)
		checkComputeRows(row.ComputeInstances, slices, n)
	}
}

// rowShape is what the rows of GPU and compute instances have in common.
type rowShape struct {
	enum  string
	words *Vocabulary
	// width is what the enum says; slices and instances are as written.
	width, slices, instances int
}

// check checks the row at n within a container of room slices. It returns the
// row's width, or the greatest possible if that is in doubt.
func (s rowShape) check(n *Node, room int, container string, roomAt *Node) int {
	switch {
	case !n.faultless("nvml_profile"):
	case s.enum == "":
		n.refuse(ruleid.MIGRow, "nvml_profile", `this entry needs an nvml_profile, such as "1_SLICE"`)
	case s.width == 0:
		n.refuse(ruleid.MIGRow, "nvml_profile", "nvml_profile %s is not one of NVML's profiles%s", wording.Quote(s.enum),
			didYouMean(s.enum, s.words.Words, `; write one such as "1_SLICE"`))
	case s.width > room:
		f := n.refuse(ruleid.MIGRow, "nvml_profile", "%s is %d slices wide, but the %s has only %d; choose a narrower profile",
			s.enum, s.width, container, room)
		if roomAt != nil {
			f.Note(roomAt.Mark(), "the %s's width", container)
		}
	case s.slices != 0 && s.slices != s.width:
		n.refuse(ruleid.MIGRow, "slices", "slices is %d, but %s is %d wide; make them agree", s.slices, s.enum, s.width).
			Note(n.Nearest("nvml_profile").Mark(), "the row's nvml_profile")
	default:
		switch most := room / s.width; {
		case s.instances == 0 && n.Get("instances") == nil:
			n.refuse(ruleid.MIGRow, "instances", "this entry needs instances, from 1 to %d", most)
		case s.instances < 1 || s.instances > most:
			n.refuse(ruleid.MIGRow, "instances", "instances is %d, but must be from 1 to %d: the %s has %d slices and each takes %d",
				s.instances, most, container, room, s.width)
		}
		return s.width
	}
	return MaxMIGWidth
}

func checkRowMemory(row *MIGRow, n *Node) {
	switch least, most := migsize.MemoryForName(row.Name); {
	case most == 0:
		n.refuse(ruleid.MIGMemory, "name", "the size in the name %s is too large; name the row's real gigabytes", wording.Quote(row.Name))
	case row.MemoryMB == 0:
		n.refuse(ruleid.MIGMemory, "memory_mb", "a row needs memory_mb above 0")
	case (row.MemoryMB < least || row.MemoryMB > most) && n.faultless("name"):
		n.refuse(ruleid.MIGMemory, "memory_mb", "memory_mb is %d, but the name %s allows only %d to %d; change one of them",
			row.MemoryMB, wording.Quote(row.Name), least, most).
			Note(n.Nearest("name").Mark(), "the row's name")
	}
}

func checkPlacements(placements []Placement, units int, row *Node) {
	if len(placements) == 0 {
		row.refuse(ruleid.MIGPlacement, "placements", "a row needs at least one placement, such as {start: 0, size: 1}")
	}
	starts := seen[uint32]{}
	for i, p := range placements {
		switch n := row.item("placements", i); {
		case !n.faultless("start", "size"):
		case p.Size == 0:
			n.refuse(ruleid.MIGPlacement, "size", "a placement needs a size above 0, which counts the board's %d memory units", units)
		case bits.OnesCount32(p.Size) != 1:
			n.refuse(ruleid.MIGPlacement, "size", "size %d is not a power of two; "+
				"it counts the board's %d memory units, not compute slices, so try %d",
				p.Size, units, min(migsize.Units(int(p.Size)), units))
		case int(p.Size) > units:
			n.refuse(ruleid.MIGPlacement, "size", "size %d is more than the board's %d memory units; lower it", p.Size, units)
		case p.Start%p.Size != 0:
			n.refuse(ruleid.MIGPlacement, "start", "start %d is not a multiple of the size, %d; try %d",
				p.Start, p.Size, p.Start-p.Start%p.Size)
		case int(p.Start)+int(p.Size) > units:
			n.refuse(ruleid.MIGPlacement, "start", "start %d runs past the board's %d memory units; the last start for size %d is %d",
				p.Start, units, p.Size, units-int(p.Size))
		default:
			starts.claim(ruleid.MIGDuplicate, p.Start, n, "start", "placements")
		}
	}
}

func checkComputeRows(rows []ComputeRow, room int, owner *Node) {
	if len(rows) == 0 {
		owner.refuse(ruleid.MIGRow, "compute_instances",
			"a row needs at least one entry in compute_instances, usually one as wide as itself")
	}
	enums := seen[ComputeInstanceProfile]{}
	for i, row := range rows {
		n := owner.item("compute_instances", i)
		shape := rowShape{string(row.NVMLProfile), &computeInstanceProfiles.Vocabulary, row.NVMLProfile.Slices(), row.Slices, row.Instances}
		shape.check(n, room, "GPU instance", owner.Get("nvml_profile"))
		if shape.width > 0 {
			enums.claim(ruleid.MIGDuplicate, row.NVMLProfile, n, "nvml_profile", "compute instances")
		}
	}
}
