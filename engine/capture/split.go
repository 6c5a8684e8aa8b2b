package capture

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// ownKeys are written under each GPU even where the GPUs agree.
var ownKeys = []string{"uuid", "minor_number", "serial", "pci.bus_id", "platform.module_id", "processes", "failure"}

// split divides the GPUs' settings into the defaults and each entry's own.
func (im *importer) split() (shared settings, own []settings) {
	shared = settings{}
	for range im.devices {
		own = append(own, settings{})
	}
	for _, unit := range im.mergeUnits() {
		blocks := make([]settings, len(im.devices))
		everywhere := !slices.Contains(ownKeys, unit)
		for index, device := range im.devices {
			blocks[index] = device.block(unit)
			everywhere = everywhere && (len(blocks[index]) > 0 || im.gpus[index].lost())
		}
		typical := blocks[mostTypical(blocks)]
		if deviceKey(unit).Merge == profile.MergeIgnored {
			maps.Copy(shared, typical)
			im.noteIgnored(unit, typical, blocks)
			continue
		}
		if everywhere {
			maps.Copy(shared, typical)
		}
		for index, block := range blocks {
			if !everywhere || len(differingKeys(block, typical)) > 0 {
				maps.Copy(own[index], completed(block, shared.block(unit)))
			}
		}
	}
	return shared, own
}

// completed spells out the zeroes of a block that replaces the default one, to
// show that they are meant.
func completed(block, replaced settings) settings {
	whole := maps.Clone(block)
	for key := range replaced {
		if _, ok := whole[key]; ok || len(block) == 0 {
			continue
		}
		switch deviceKey(key).Type {
		case profile.Integer:
			whole[key] = profile.ValueOf(0)
		case profile.Boolean:
			whole[key] = profile.ValueOf(false)
		}
	}
	return whole
}

// mergeUnits lists the keys that an entry replaces whole.
func (im *importer) mergeUnits() (units []string) {
	for _, key := range profile.Format(profile.KindProfile).Get("devices[]").Keys {
		if key.Merge != profile.MergeFields {
			units = append(units, key.Name)
			continue
		}
		for _, inner := range key.Keys {
			units = append(units, key.Name+"."+inner.Name)
		}
	}
	return slices.DeleteFunc(units, func(unit string) bool {
		return !slices.ContainsFunc(im.devices, func(s settings) bool { return len(s.block(unit)) > 0 })
	})
}

// mostTypical returns the index of the block that differs least from the
// others. It is not an empty one, and of equals it is the first.
func mostTypical(blocks []settings) (best int) {
	least := -1
	for i, block := range blocks {
		distance := 0
		for _, other := range blocks {
			distance += len(differingKeys(block, other))
		}
		if len(block) > 0 && (least < 0 || distance < least) {
			best, least = i, distance
		}
	}
	return best
}

func differingKeys(a, b settings) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return a.text(key) == b.text(key) })
}

func (im *importer) noteIgnored(unit string, typical settings, blocks []settings) {
	const longest = 40
	var keys []string
	for _, block := range blocks {
		keys = append(keys, differingKeys(block, typical)...)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		var each []string
		for _, block := range blocks {
			each = append(each, cmp.Or(block.text(key), "unset"))
		}
		detail := " (" + strings.Join(each, ", ") + ")"
		if slices.ContainsFunc(each, func(text string) bool { return len(text) > longest }) {
			detail = ""
		}
		if !slices.Contains(each, "{}") {
			im.note(NotHeld, defaults+unit, "%s differs between GPUs%s, but Mokka ignores it under devices.", key, detail)
		}
	}
}
