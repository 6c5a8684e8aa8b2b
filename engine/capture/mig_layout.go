package capture

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// instance is a GPU instance as -q, mig -lgi and mig -lci show it between them.
type instance struct {
	id int
	// listed has no name unless -lgi gives one.
	listed listedInstance
	// devices are its MIG devices in -q, one for each compute instance.
	devices []values
	// row is its index in the table.
	row int
	// starts are the placements that it may have, the likeliest first.
	starts []profile.Placement
}

const sharedUnits = "device_attributes.shared."

// observed returns the figures that -q gives for the instance's row.
func (in *instance) observed() (row profile.MIGRow) {
	for _, d := range in.devices {
		row = profile.MIGRow{
			MemoryMB: uint64(d.count("fb_memory_usage.total")), Multiprocessors: row.Multiprocessors + d.count(sharedUnits+"multiprocessor_count"),
			CopyEngines: d.count(sharedUnits + "copy_engine_count"), Decoders: d.count(sharedUnits + "decoder_count"),
			Encoders: d.count(sharedUnits + "encoder_count"), JPEG: d.count(sharedUnits + "jpg_count"), OFA: d.count(sharedUnits + "ofa_count"),
		}
	}
	return row
}

func (im *importer) instancesOf(index int) (instances []*instance) {
	byID := map[int]*instance{}
	for id, listed := range im.listingOf(index).instances {
		byID[id] = &instance{id: id, listed: listed}
	}
	for _, device := range im.gpus[index].items(migDeviceList) {
		id := device.count("gpu_instance_id")
		byID[id] = cmp.Or(byID[id], &instance{id: id})
		byID[id].devices = append(byID[id].devices, device)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		instances = append(instances, byID[id])
	}
	return instances
}

func (im *importer) importLayout(index int, b *migBoard) {
	const at = defaults + "mig"
	var instances []*instance
	for _, in := range im.instancesOf(index) {
		if in.row = -1; len(instances) < b.width {
			in.row = im.rowFor(im.gpus[index], b, in)
		}
		if in.row < 0 {
			im.note(NotHeld, at, "GPU instance %d of GPU %d, which fits no row of the MIG table.", in.id, index)
			continue
		}
		if in.starts = likelyPlacements(in, b.rows[in.row].Placements, b.units()); len(in.starts) > 1 {
			im.note(Inferred, at, "the placements of GPU instances that mig -lgi does not give, from their ids.")
		}
		instances = append(instances, in)
	}
	if len(instances) == 0 {
		return
	}
	starts, ok := seat(instances, 0)
	if !ok {
		im.note(NotHeld, at, "the MIG layout of GPU %d, whose instances do not fit side by side.", index)
		return
	}
	var layout []profile.GPUInstance
	for i, in := range instances {
		row := &b.rows[in.row]
		layout = append(layout, profile.GPUInstance{
			ID: uint32(in.id), Profile: row.Name, PlacementStart: &starts[i], ComputeInstances: im.computeInstances(index, b, in),
		})
	}
	s := im.devices[index]
	s["mig.instances"] = profile.ValueOf(layout)
	if s.text("mig.mode_current") != `"enabled"` {
		s["mig.mode_current"], s["mig.mode_pending"] = profile.ValueOf(profile.Enabled), profile.ValueOf(profile.Enabled)
		im.note(Inferred, at, "MIG is on wherever a GPU has instances.")
	}
}

// rowFor returns the index of an instance's row, or -1. It adds the row if no
// listing gave the table.
func (im *importer) rowFor(g *gpu, b *migBoard, in *instance) int {
	seen, name := in.observed(), in.listed.name
	if name == "" && b.listed {
		name = closestRow(b.rows, &seen)
	}
	if !b.listed {
		row := b.inferRow(g, in)
		if name = row.Name; !b.clashes(&row) {
			im.fillComputeRows(b, &row, nil)
			b.rows = append(b.rows, row)
			im.note(Inferred, tableTop, "the MIG table, from the instances in use or else the whole GPU. Import the output of mig -lgip too, to get the real and whole one.")
		}
	}
	i := slices.IndexFunc(b.rows, func(r profile.MIGRow) bool { return r.Name == name })
	if i >= 0 && seen.MemoryMB > 0 {
		b.rows[i].MemoryMB = seen.MemoryMB // exact, where the listing rounds
	}
	return i
}

// closestRow returns the name of the row with about this memory whose engines
// are most alike, or "".
func closestRow(rows []profile.MIGRow, seen *profile.MIGRow) (name string) {
	least := math.MaxInt
	for _, row := range rows {
		if seen.MemoryMB > 0 && math.Abs(float64(seen.MemoryMB)/float64(row.MemoryMB)-1) > 0.25 {
			continue
		}
		distance := 0
		for _, gap := range []int{
			row.CopyEngines - seen.CopyEngines, row.Decoders - seen.Decoders, row.Encoders - seen.Encoders,
			row.JPEG - seen.JPEG, row.OFA - seen.OFA,
		} {
			distance += 100 * max(gap, -gap)
		}
		if distance += max(row.Multiprocessors-seen.Multiprocessors, seen.Multiprocessors-row.Multiprocessors); distance < least {
			name, least = row.Name, distance
		}
	}
	return name
}

// unlistedBoard returns the empty table of a GPU for which there is no mig -lgip.
func unlistedBoard(g *gpu, listings []*listing) *migBoard {
	b := &migBoard{width: 7, sliceSMs: cmp.Or(map[int]int{90: 16, 100: 18, 103: 18, 120: 46}[g.capability()], 14)}
	if slices.Contains(g.nameWords(), "A30") || slices.Contains(g.nameWords(), "RTX") {
		b.width = 4
	}
	for _, l := range listings {
		for _, in := range l.instances {
			// Boards of four slices number their profiles differently.
			if id := usualProfileIDs[7][enumFor(in.name, false)]; id != in.profileID && in.profileID != usualProfileIDs[7]["1_SLICE_REV2"] {
				b.width = 4
			}
		}
	}
	return b
}

// usualProfileIDs holds the ids that boards of each width have published so far.
var usualProfileIDs = map[int]map[profile.GPUInstanceProfile]int{
	7: {"1_SLICE": 19, "1_SLICE_REV1": 20, "1_SLICE_REV2": 15, "2_SLICE": 14, "3_SLICE": 9, "4_SLICE": 5, "7_SLICE": 0},
	4: {"1_SLICE": 14, "1_SLICE_REV1": 21, "2_SLICE": 5, "2_SLICE_REV1": 6, "4_SLICE": 0},
}

// inferRow makes the row of an instance, which has no enum if nothing sensible comes out.
func (b *migBoard) inferRow(g *gpu, in *instance) profile.MIGRow {
	row, size := in.observed(), 1
	if in.listed.name != "" {
		double := in.listed.profileID == usualProfileIDs[7]["1_SLICE_REV2"]
		row.Name, row.ProfileID, row.NVMLProfile = in.listed.name, in.listed.profileID, enumFor(in.listed.name, double)
		if double {
			size = 2
		}
		row.MemoryMB = cmp.Or(row.MemoryMB, uint64(atoi(profileName().FindStringSubmatch(row.Name)[2]))<<10)
	} else {
		row.Name, size = b.nameRow(&row, g)
		row.NVMLProfile = enumFor(row.Name, size > 1)
		row.ProfileID = usualProfileIDs[b.width][row.NVMLProfile]
	}
	slices := row.NVMLProfile.Slices()
	if slices == 0 || slices > b.width {
		return profile.MIGRow{}
	}
	row.Placements = b.placements(slices, float64(size))
	if row.Instances = len(row.Placements); row.NVMLProfile == "1_SLICE_REV1" || row.NVMLProfile == "2_SLICE_REV1" {
		row.Instances = 1
	}
	if len(in.devices) > 0 && b.slicesOf(row.Multiprocessors) < slices {
		row.Multiprocessors = slices * b.sliceSMs // its compute instances do not fill it
	}
	return row
}

// nameRow names a row as the driver does, by its share of the GPU's memory. It
// also returns its size in memory units.
func (b *migBoard) nameRow(row *profile.MIGRow, g *gpu) (name string, size int) {
	total, units := g.count("fb_memory_usage.total"), b.units()
	if total == 0 {
		return "", 0
	}
	size = b.nearestSize(float64(row.MemoryMB) * float64(units) / float64(total))
	slices := min(size, b.width)
	if b.width == 7 && (size == 2 || size == 4) {
		// Two profiles share each of these sizes. A slice has one copy engine, or two on Blackwell.
		engines := row.CopyEngines
		if g.architecture() == "blackwell" {
			engines /= 2
		}
		slices = min(max(engines, size-1), size)
	}
	name = fmt.Sprintf("%dg.%.0fgb", slices, math.Round(math.Ceil(float64(total)/1024)*float64(size)/float64(units)))
	if row.OFA > 0 && slices <= 2 {
		name += "+me"
	}
	return name, size
}

// slicesOf returns how many compute slices have about this many multiprocessors.
func (b *migBoard) slicesOf(multiprocessors int) int {
	return max(int(math.Round(float64(multiprocessors)/float64(max(b.sliceSMs, 1)))), 1)
}

// likelyPlacements returns where an instance may be. Without a listing its id is
// a hint: ids number a binary tree over the memory, though some boards swap the halves.
func likelyPlacements(in *instance, offered []profile.Placement, units int) []profile.Placement {
	size := offered[0].Size
	if at := in.listed.at; at.Size > 0 {
		if listed := (profile.Placement{Start: at.Start / at.Size * size, Size: size}); slices.Contains(offered, listed) {
			return []profile.Placement{listed}
		}
	}
	level := 1 << (bits.Len(uint(in.id+1)) - 1)
	hinted := profile.Placement{Start: uint32((in.id + 1 - level) * units / level), Size: size}
	if i := slices.Index(offered, hinted); i > 0 {
		return slices.Concat([]profile.Placement{hinted}, offered[:i], offered[i+1:])
	}
	return offered
}

// seat returns a start for each instance such that none overlaps another or the units in used.
func seat(instances []*instance, used uint) ([]int, bool) {
	if len(instances) == 0 {
		return nil, true
	}
	for _, at := range instances[0].starts {
		if units := (uint(1)<<at.Size - 1) << at.Start; used&units == 0 {
			if rest, ok := seat(instances[1:], used|units); ok {
				return append([]int{int(at.Start)}, rest...), true
			}
		}
	}
	return nil, false
}

// computeInstances returns nil for the default: one of the full width, with id 0.
func (im *importer) computeInstances(index int, b *migBoard, in *instance) []profile.ComputeInstance {
	row, listed := &b.rows[in.row], im.listingOf(index).computes[in.id]
	width := row.NVMLProfile.Slices()
	enums := map[int]profile.ComputeInstanceProfile{}
	for id, profileID := range listed {
		enums[id] = profile.ComputeInstanceProfileFor(profileID)
	}
	for _, device := range in.devices {
		id, count := device.count("compute_instance_id"), device.count(sharedUnits+"multiprocessor_count")
		enums[id] = cmp.Or(enums[id], computeRowFor(row, count))
	}
	if len(enums) == 0 {
		// -q shows a MIG device for every compute instance, so there are none.
		listsDevices := im.gpus[index].get("mig_mode.current_mig") == "Enabled" && len(im.gpus[index].items(migDeviceList)) > 0
		if listsDevices || slices.Contains(im.commands, commandComputeInstances) {
			return []profile.ComputeInstance{}
		}
		im.note(Inferred, defaults+"mig", "one compute instance in each GPU instance; mig -lci would show the real ones.")
		return nil
	}
	computes, free := []profile.ComputeInstance{}, width
	// They are placed in the order written, and fit if the widest come first.
	for _, id := range slices.SortedFunc(maps.Keys(enums), func(a, b int) int { return cmp.Or(enums[b].Slices()-enums[a].Slices(), a-b) }) {
		size := enums[id].Slices()
		if free -= size; size == 0 || free < 0 {
			im.note(NotHeld, defaults+"mig", "compute instance %d of GPU instance %d on GPU %d, which does not fit.", id, in.id, index)
			continue
		}
		compute := profile.ComputeInstance{ID: uint32(id), Profile: fmt.Sprintf("%dc", size)}
		inTable := slices.ContainsFunc(row.ComputeInstances, func(r profile.ComputeRow) bool { return r.NVMLProfile == enums[id] })
		if enums[id] != computeEnum(size) && inTable {
			number, _ := enums[id].NVML()
			compute.Profile, compute.ProfileID = "", &number
		}
		computes = append(computes, compute)
	}
	if len(computes) == 1 && computes[0] == (profile.ComputeInstance{Profile: fmt.Sprintf("%dc", width)}) {
		return nil
	}
	return computes
}

// computeRowFor returns the kind of compute instance with the nearest count of
// multiprocessors, and corrects that row's count to the one seen.
func computeRowFor(row *profile.MIGRow, multiprocessors int) profile.ComputeInstanceProfile {
	gap := func(r *profile.ComputeRow) int {
		return max(r.Multiprocessors-multiprocessors, multiprocessors-r.Multiprocessors)
	}
	nearest := &row.ComputeInstances[len(row.ComputeInstances)-1]
	if multiprocessors == 0 {
		return nearest.NVMLProfile
	}
	for i := range row.ComputeInstances {
		if gap(&row.ComputeInstances[i]) < gap(nearest) {
			nearest = &row.ComputeInstances[i]
		}
	}
	nearest.Multiprocessors = multiprocessors
	return nearest.NVMLProfile
}
