package smi

import (
	"slices"
	"strings"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine"
)

// column is a field of a --query-* option.
type column struct {
	// names has the one for the header first, then the aliases.
	names []string
	// value is the reading of a column that is the same in all of a GPU's rows.
	// In the others only its unit is set.
	value reading
	// absent holds the releases that do not know the column.
	absent absence
}

// col makes a column. names are separated by spaces.
func col(names string, value reading) column {
	return column{names: strings.Fields(names), value: value}
}

// since leaves a column out of the releases before one.
func (c column) since(first release) column {
	c.absent |= before(first)
	return c
}

// unit returns the column's unit. CSV knows only some of the report's.
func (c column) unit() string {
	if slices.Contains([]string{unitMiB, unitPercent, unitWatts, unitMHz, unitMicros, unitMillis, unitSeconds, unitRate}, c.value.unit) {
		return c.value.unit
	}
	return ""
}

func (c column) heading() string {
	if unit := c.unit(); unit != "" {
		return c.names[0] + " [" + unit[1:] + "]"
	}
	return c.names[0]
}

// entry holds a row's own values by column name.
type entry map[string]value

// table is what one --query-* option can show.
type table struct {
	query, help *option
	// columns builds them on first use, so that the page does not pay for it as it starts.
	columns func() []column
	// entries lists a GPU's rows. If it is nil there is one.
	entries func(gpu *target, wanted []column) []entry
}

func newTable(name, help string, entries func(*target, []column) []entry, build func() []column) table {
	columns := sync.OnceValue(build)
	return table{
		query: &option{long: "--query-" + name, value: "FIELD,...", help: help, values: func(*engine.Node) (names []string) {
			for _, c := range columns() {
				names = append(names, c.names...)
			}
			return names
		}},
		help:    &option{long: "--help-query-" + name, help: "The fields of --query-" + name},
		columns: columns, entries: entries,
	}
}

var (
	formatWords  = []string{"csv", "noheader", "nounits"}
	optionFormat = &option{
		long: "--format", value: "csv[,noheader][,nounits]", values: func(*engine.Node) []string { return formatWords },
		help: "Required with each of these",
	}
)

func csvCommand() command {
	c := command{
		title: "CSV", options: append([]*option{optionFormat}, probeOptions...),
		validate: validateLoop, unknown: notRecognized(statusUsage), run: queryCSV,
	}
	for _, t := range tables {
		c.triggers = append(c.triggers, t.query)
	}
	return c
}

func fieldHelpCommand() command {
	c := command{title: "CSV fields", run: func(s *session, line commandLine) {
		t := tables[slices.IndexFunc(tables, func(t table) bool { return t.help == line[0].option })]
		// Exporters find the fields by this shape: an empty line, and then the names in double quotes.
		s.printf("List of valid properties to query for the switch %q:\n", t.query.long)
		for _, c := range s.columns(t) {
			s.printf("\n\"%s\"\nThe column headed %s.\n", strings.Join(c.names, `" or "`), c.heading())
		}
		s.print("\n")
	}}
	for _, t := range tables {
		c.triggers = append(c.triggers, t.help)
	}
	return c
}

// columns returns those that a table has in the session's layout.
func (s *session) columns(t table) []column {
	return slices.DeleteFunc(slices.Clone(t.columns()), func(c column) bool { return c.absent.covers(s.release) })
}

func queryCSV(s *session, line commandLine) {
	asked := slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return !line.has(t.query) })
	if len(asked) > 1 {
		s.fail(statusUsage, "Only one --query-* switch can be used at a time.\n")
		return
	}
	formatList, hasFormat := line.get(optionFormat)
	if !hasFormat {
		s.fail(statusUsage, "\"--format=\" switch is missing. %s", seeHelp)
		return
	}
	fields, _ := line.get(asked[0].query)
	wanted, known := s.findColumns(asked[0], splitList(fields))
	format := splitList(formatList)
	switch {
	case !known:
	case slices.ContainsFunc(format, func(word string) bool { return !slices.Contains(formatWords, word) }):
		s.fail(statusUsage, "Format modifier is not recognized.\n")
	case !slices.Contains(format, "csv"):
		s.fail(statusUsage, "Format modifier --format=csv is mandatory.\n")
	default:
		gpus := s.selectGPUs(line)
		if gpus == nil || !s.redirect(line, func(name string) string { return "Failed to create log file " + name + "\n\n" }) {
			return
		}
		if !slices.Contains(format, "noheader") {
			s.csvHeader(wanted)
		}
		s.loop(line, gpus, func() {
			for _, gpu := range gpus {
				gpu.csvRows(asked[0], wanted, !slices.Contains(format, "nounits"))
			}
		}, func() bool { return true })
	}
}

func (s *session) findColumns(t table, fields []string) (wanted []column, known bool) {
	all := s.columns(t)
	for _, name := range fields {
		i := slices.IndexFunc(all, func(c column) bool { return slices.Contains(c.names, name) })
		if i < 0 {
			s.fail(statusUsage, "Field \"%s\" is not a valid field to query.\n\n", name)
			return nil, false
		}
		wanted = append(wanted, all[i])
	}
	return wanted, true
}

func (s *session) csvHeader(wanted []column) {
	for i, c := range wanted {
		s.print(either(i > 0, ", ", "") + c.heading())
	}
	s.print("\n")
}

func (t *target) csvRows(from table, wanted []column, units bool) {
	// Whatever order the fields are given in, they are read once and in the table's.
	common := entry{}
	for _, c := range from.columns() {
		if c.value.take != nil && wants(wanted, c.names[0]) {
			common[c.names[0]] = c.value.take(t)
		}
	}
	entries := []entry{nil}
	if from.entries != nil {
		entries = from.entries(t, wanted)
	}
	for _, e := range entries {
		for i, c := range wanted {
			v := either(c.value.take != nil, common, e)[c.names[0]]
			t.print(either(i > 0, ", ", ""))
			t.show(v, either(v.ok(), v.text+either(units, c.unit(), ""), "["+errorText(v.ret)+"]"))
		}
		t.print("\n")
	}
}

func wants(wanted []column, name string) bool {
	return slices.ContainsFunc(wanted, func(c column) bool { return c.names[0] == name })
}
