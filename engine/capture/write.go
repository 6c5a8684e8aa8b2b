package capture

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// writer turns settings into YAML, with each note above the key that it is about.
type writer struct {
	notes  []Note
	placed map[string]bool
}

func (im *importer) write() Result {
	shared, own := im.split()
	w := writer{notes: im.notes, placed: map[string]bool{}}
	table := im.writeTables(&w, own)
	format := profile.Format(profile.KindProfile)
	var entries []profile.Value
	for index, s := range own {
		s["index"] = profile.ValueOf(index)
		entries = append(entries, w.block(s, format.Get("devices[]"), "", "devices[]."))
	}
	fields := []profile.Field{
		field("version", "1.0"),
		{Name: "system", Value: w.block(im.system, format.Get("system"), "", "system.")},
		{Name: "device_defaults", Value: w.block(shared, profile.DeviceFormat(), "", defaults)},
		{Name: "devices", Value: profile.ListOf(entries...), Comment: w.comment("devices")},
	}
	if im.nvlink != nil {
		fields = append(fields, profile.Field{Name: "nvlink", Value: profile.ValueOf(im.nvlink), Comment: w.comment("nvlink")})
	}
	if im.pcie != nil {
		fields = append(fields, profile.Field{Name: "pcie_topology", Value: profile.ValueOf(im.pcie), Comment: w.comment("pcie_topology")})
	}
	var commands []string
	for _, command := range slices.Sorted(slices.Values(im.commands)) {
		commands = append(commands, string(command))
	}
	fields[0].Comment = fmt.Sprintf("Imported from nvidia-smi %s.\n", strings.Join(commands, ", "))
	for _, note := range w.notes {
		if !w.placed[note.at] {
			fields[0].Comment += wrap(note.String())
		}
	}
	report := slices.Clone(im.notes)
	slices.SortStableFunc(report, func(a, b Note) int { return cmp.Compare(a.Kind, b.Kind) })
	return Result{Profile: profile.BlockOf(fields...).String(), Table: table, Report: report}
}

// block writes the settings below prefix in the format's customary order.
// Notes know its keys by that prefix after at.
func (w *writer) block(s settings, key *profile.Key, prefix, at string) profile.Value {
	var fields []profile.Field
	for _, inner := range key.Keys {
		path := prefix + inner.Name
		value, ok := s[path]
		if below := s.block(path); len(below) > 1 || len(below) == 1 && !ok {
			value, ok = w.block(below, inner, path+".", at), true
			if len(below) == 1 && at != defaults && len(value.Inline().String()) < 40 {
				value = value.Inline()
			}
		}
		if ok {
			fields = append(fields, profile.Field{Name: inner.Name, Value: value, Comment: w.comment(at + path)})
		}
	}
	return profile.BlockOf(fields...)
}

func (w *writer) comment(at string) (comment string) {
	w.placed[at] = true
	for _, note := range w.notes {
		if note.at == at {
			comment += wrap(note.String())
		}
	}
	return comment
}

// wrap breaks a sentence into lines, indenting all but the first.
func wrap(text string) string {
	const width = 76
	var wrapped strings.Builder
	column := 0
	for word := range strings.SplitSeq(text, " ") {
		if column > 0 && column+len(word) > width {
			wrapped.WriteString("\n ")
			column = 1
		}
		if column > 0 {
			wrapped.WriteString(" ")
		}
		wrapped.WriteString(word)
		column += len(word) + 1
	}
	return wrapped.String() + "\n"
}

func field[T any](name string, value T) profile.Field {
	return profile.Field{Name: name, Value: profile.ValueOf(value)}
}

// withoutZeroes leaves out the numbers that say no more than their absence would.
func withoutZeroes(fields ...profile.Field) []profile.Field {
	return slices.DeleteFunc(fields, func(f profile.Field) bool { return f.Value.String() == "0\n" })
}

// lineByLine writes a list with each item on a line of its own.
func lineByLine[T any](items []T) profile.Value {
	lines := make([]profile.Value, len(items))
	for i, item := range items {
		lines[i] = profile.ValueOf(item).Inline()
	}
	return profile.ListOf(lines...)
}

// writeTables returns the MIG table file, which holds the first GPU's rows. A
// GPU with other rows gets them in its entry.
func (im *importer) writeTables(w *writer, own []settings) string {
	first := slices.IndexFunc(im.tables, func(rows []profile.MIGRow) bool { return len(rows) > 0 })
	if first < 0 {
		return ""
	}
	// The file's rows need a width in the defaults, which a GPU without MIG rules out.
	inFile := !slices.ContainsFunc(im.devices, func(s settings) bool { return s.text(migWidth) == "" })
	for index, rows := range im.tables {
		if len(rows) > 0 && (!inFile || !reflect.DeepEqual(rows, im.tables[first])) {
			own[index]["mig.supported_profiles"], own[index][migWidth] = w.rows(rows), im.devices[index][migWidth]
		}
	}
	if !inFile {
		return ""
	}
	return profile.BlockOf(
		profile.Field{Name: "version", Value: profile.ValueOf(1), Comment: w.comment(tableTop)},
		profile.Field{Name: "supported_profiles", Value: w.rows(im.tables[first])},
	).String()
}

func (w *writer) rows(rows []profile.MIGRow) profile.Value {
	var items []profile.Value
	for _, row := range rows {
		memory := field("memory_mb", row.MemoryMB)
		memory.Comment = w.comment(row.Name)
		items = append(items, profile.BlockOf(slices.Concat(
			[]profile.Field{field("name", row.Name), field("nvml_profile", row.NVMLProfile), field("profile_id", row.ProfileID), field("instances", row.Instances), memory},
			withoutZeroes(field("multiprocessors", row.Multiprocessors), field("copy_engines", row.CopyEngines), field("decoders", row.Decoders),
				field("encoders", row.Encoders), field("jpeg", row.JPEG), field("ofa", row.OFA)),
			[]profile.Field{
				{Name: "placements", Value: profile.ValueOf(row.Placements).Inline()},
				{Name: "compute_instances", Value: lineByLine(row.ComputeInstances)},
			})...))
	}
	return profile.ListOf(items...)
}
