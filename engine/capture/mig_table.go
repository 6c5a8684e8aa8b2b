package capture

import (
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
)

const (
	migWidth = "mig.max_gpu_instances"
	// tableTop is where notes on the whole table go. Those on a row go by its name.
	tableTop = "supported_profiles"
)

// migBoard is the MIG table of one GPU in the making.
type migBoard struct {
	rows []profile.MIGRow
	// width counts compute slices, and sliceSMs the multiprocessors in one.
	width, sliceSMs int
	// listed is set if the rows are the whole table, to which none is added.
	listed bool
}

func (b *migBoard) units() int { return migsize.Units(b.width) }

func (im *importer) importMIG() {
	boards := make([]*migBoard, len(im.gpus))
	for index := range im.gpus {
		boards[index] = im.boardOf(index, boards[:index])
		im.importLayout(index, boards[index])
	}
	for index, b := range boards {
		// Without a row the GPU would not report its MIG mode.
		if g := im.gpus[index]; len(b.rows) == 0 && g.get("mig_mode.current_mig") != "" {
			im.rowFor(g, b, &instance{devices: []values{{"fb_memory_usage.total": g.get("fb_memory_usage.total")}}})
		}
		rows := slices.Clone(b.rows)
		for i := range rows {
			im.fitMemory(&rows[i])
		}
		im.tables = append(im.tables, rows)
		s := im.devices[index]
		if len(rows) == 0 {
			if s.text("mig.mode_current") != "" {
				im.note(NotHeld, defaults+"mig", "the board's MIG profiles, without which MIG is not supported. Import the output of nvidia-smi mig -lgip too.")
			}
			continue
		}
		s[migWidth] = profile.ValueOf(b.width)
		if s.text("memory.total_bytes") == "" && !im.gpus[index].lost() && b.listed {
			widest := slices.MaxFunc(rows, func(x, y profile.MIGRow) int { return int(x.Placements[0].Size) - int(y.Placements[0].Size) })
			// The name counts the memory that the driver keeps, and Kubernetes computes every name from that total.
			widestMiB := max(widest.MemoryMB, migtext.NamedMiB(widest.Name))
			size := profile.ValueOf(widestMiB * uint64(b.units()) / uint64(widest.Placements[0].Size) << 20)
			s["memory.total_bytes"], s["memory.free_bytes"] = size, size
			im.note(Inferred, defaults+"memory", "the memory, from the largest MIG profile.")
		}
	}
}

// boardOf returns a GPU's table. GPUs of one product share theirs, since the
// listings pass over those that have MIG turned off.
func (im *importer) boardOf(index int, earlier []*migBoard) *migBoard {
	alike := func(other int) bool { return im.gpus[other].get("product_name") == im.gpus[index].get("product_name") }
	rowsOf := func(gpu int) []profile.MIGRow {
		for other := range im.gpus {
			if len(im.listingOf(gpu).rows) == 0 && alike(other) {
				gpu = other
			}
		}
		return im.listingOf(gpu).rows
	}
	rows := rowsOf(index)
	var twins []*listing
	for other := range im.gpus {
		if alike(other) && reflect.DeepEqual(rowsOf(other), rows) {
			if other < index {
				return earlier[other]
			}
			twins = append(twins, im.listingOf(other))
		}
	}
	if len(rows) > 0 {
		return im.listedBoard(rows, twins)
	}
	if slices.ContainsFunc(twins, func(l *listing) bool { return len(l.placements)+len(l.computeRows) > 0 }) {
		im.note(NotHeld, "", "the output of mig -lgipp and -lcip, which needs that of mig -lgip beside it.")
	}
	if b := im.knownBoard(im.gpus[index], twins); b != nil {
		return b
	}
	return unlistedBoard(im.gpus[index], twins)
}

// knownBoard returns the table that the options have for the GPU, or nil if
// there is none or it lacks a profile that is in use.
func (im *importer) knownBoard(g *gpu, listings []*listing) *migBoard {
	if im.KnownTable == nil || g.deviceID() == 0 || g.get("mig_mode.current_mig") == "" {
		return nil
	}
	name, table := im.KnownTable(g.deviceID())
	board := profile.LoadTable(profile.Source{Name: name, Data: []byte(table)})
	if !board.Loads() {
		return nil
	}
	mig := board.Profile.DeviceDefaults.MIG
	for _, l := range listings {
		for _, in := range l.instances {
			if !slices.ContainsFunc(mig.SupportedProfiles, func(r profile.MIGRow) bool { return r.Name == in.name }) {
				return nil
			}
		}
	}
	im.note(Inferred, tableTop, "the MIG table, which is that of the board %s. Import the output of mig -lgip too, to get the machine's own.", name)
	return &migBoard{rows: mig.SupportedProfiles, width: mig.MaxGPUInstances, listed: true}
}

var profileName = lazy.Regexp(`^([1-8])g\.(\d+)gb(.*)$`)

// enumSuffixes gives the end of NVML's name for a profile by the end of nvidia-smi's.
var enumSuffixes = map[string]string{"": "", "+me": "_REV1", "+gfx": "_GFX", "-me": "_NO_ME", "+me.all": "_ALL_ME"}

// enumFor returns NVML's enum for a profile's name, or "" if it has none.
func enumFor(name string, double bool) profile.GPUInstanceProfile {
	parts := profileName().FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	suffix, ok := enumSuffixes[parts[3]]
	if double && suffix == "" && parts[1] == "1" {
		suffix = "_REV2"
	}
	if enum := profile.GPUInstanceProfile(parts[1] + "_SLICE" + suffix); ok && enum.Slices() > 0 {
		return enum
	}
	return ""
}

// clashes reports whether the row cannot join the table.
func (b *migBoard) clashes(row *profile.MIGRow) bool {
	return row.NVMLProfile == "" || row.MemoryMB == 0 || slices.ContainsFunc(b.rows, func(r profile.MIGRow) bool {
		return r.Name == row.Name || r.NVMLProfile == row.NVMLProfile || r.ProfileID == row.ProfileID
	})
}

func (im *importer) listedBoard(rows []profile.MIGRow, listings []*listing) *migBoard {
	b := &migBoard{listed: true, width: 1, sliceSMs: math.MaxInt}
	least := uint64(math.MaxUint64) // the memory of one unit
	for _, row := range rows {
		least = min(least, max(row.MemoryMB, 1))
	}
	for _, row := range rows {
		row.NVMLProfile = enumFor(row.Name, 2*row.MemoryMB > 3*least)
		if b.clashes(&row) {
			im.note(NotHeld, tableTop, "the profile %s, for which NVML has no enum of its own.", row.Name)
			continue
		}
		slices := row.NVMLProfile.Slices()
		b.width = min(max(b.width, slices*max(row.Instances, 1)), profile.MaxMIGWidth)
		b.sliceSMs = min(b.sliceSMs, row.Multiprocessors/slices)
		b.rows = append(b.rows, row)
	}
	if !slices.ContainsFunc(rows, func(r profile.MIGRow) bool { return r.ProfileID == 0 }) {
		im.note(NotHeld, tableTop, "the profile of the whole GPU, which mig -lgip lists last. Is the listing cut off?")
	}
	scale := im.gridScale(b, listings)
	for i := range b.rows {
		row := &b.rows[i]
		row.Instances = min(max(row.Instances, 1), b.width/row.NVMLProfile.Slices())
		if row.Placements = b.listedPlacements(row.ProfileID, scale, listings); row.Placements == nil {
			row.Placements = b.placements(row.NVMLProfile.Slices(), float64(row.MemoryMB)/float64(least))
			im.note(Inferred, tableTop, "placements that mig -lgipp does not give, from each profile's size.")
		}
		im.fillComputeRows(b, row, listings)
	}
	return b
}

// gridScale returns how many of the board's memory units make one of the format's.
func (im *importer) gridScale(b *migBoard, listings []*listing) uint32 {
	grid, units := uint32(0), uint32(b.units())
	for _, l := range listings {
		for _, placements := range l.placements {
			for _, p := range placements {
				grid = max(grid, p.Start+p.Size)
			}
		}
	}
	if grid <= units || grid%units != 0 {
		return 1
	}
	im.note(NotHeld, tableTop, "the board's grid of %d memory units. Placements are scaled to %d, so multiply them by %d to get the real ones.",
		grid, units, grid/units)
	return grid / units
}

// listedPlacements returns nil unless a listing has placements that the format takes.
func (b *migBoard) listedPlacements(profileID int, scale uint32, listings []*listing) (scaled []profile.Placement) {
	i := slices.IndexFunc(listings, func(l *listing) bool { return len(l.placements[profileID]) > 0 })
	if i < 0 {
		return nil
	}
	for _, p := range listings[i].placements[profileID] {
		at := profile.Placement{Start: p.Start / scale, Size: p.Size / scale}
		misaligned := p.Size%scale != 0 || int(at.Size) != migsize.Units(int(at.Size)) || p.Start%p.Size != 0
		if misaligned || int(at.Start+at.Size) > b.units() || slices.Contains(scaled, at) {
			return nil
		}
		scaled = append(scaled, at)
	}
	return scaled
}

// nearestSize returns the size of a placement that is closest to a number of memory units.
func (b *migBoard) nearestSize(units float64) int {
	return min(1<<int(math.Round(math.Log2(min(max(units, 1), profile.MaxMIGWidth)))), b.units())
}

// placements returns the usual places of a profile: side by side from 0, as
// many as both the memory and the compute slices allow.
func (b *migBoard) placements(slices int, units float64) (places []profile.Placement) {
	size := max(b.nearestSize(units), migsize.Units(slices))
	for i := range min(b.units()/size, b.width/slices) {
		places = append(places, profile.Placement{Start: uint32(i * size), Size: uint32(size)})
	}
	return places
}

func (im *importer) fillComputeRows(b *migBoard, row *profile.MIGRow, listings []*listing) {
	width := row.NVMLProfile.Slices()
	for _, l := range listings {
		for _, compute := range l.computeRows[row.Name] {
			if size := compute.NVMLProfile.Slices(); size > 0 && size <= width {
				compute.Instances = min(max(compute.Instances, 1), width/size)
				row.ComputeInstances = append(row.ComputeInstances, compute)
			} else {
				im.note(NotHeld, tableTop, "a compute instance profile of %s that NVML has no enum for.", row.Name)
			}
		}
		if len(row.ComputeInstances) > 0 {
			return
		}
	}
	im.note(Inferred, tableTop, "compute instances that mig -lcip does not give, from each profile's width.")
	for size := 1; size <= width; size++ {
		// A 4g instance offers no 3c.
		if size < width && (size > 4 || size == 3 && width == 4) {
			continue
		}
		compute := profile.ComputeRow{
			NVMLProfile: computeEnum(size), Instances: width / size, Multiprocessors: size * b.sliceSMs,
			SharedCopyEngines: row.CopyEngines, Decoders: row.Decoders, Encoders: row.Encoders, JPEG: row.JPEG, OFA: row.OFA,
		}
		if size == width {
			compute.Multiprocessors = row.Multiprocessors
		}
		row.ComputeInstances = append(row.ComputeInstances, compute)
	}
}

func computeEnum(slices int) profile.ComputeInstanceProfile {
	return profile.ComputeInstanceProfile(strconv.Itoa(slices) + "_SLICE")
}

// fitMemory keeps a row's name, which programs look it up by, at the cost of its size.
func (im *importer) fitMemory(row *profile.MIGRow) {
	least, most := migsize.MemoryForName(row.Name)
	if accepted := min(max(row.MemoryMB, least), most); accepted != row.MemoryMB {
		im.note(NotHeld, row.Name, "%s really has %d MiB; %d is the nearest that Mokka accepts for the name.", row.Name, row.MemoryMB, accepted)
		row.MemoryMB = accepted
	}
}
