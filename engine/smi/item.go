package smi

// item is a row or a group of the -q report. One tree of items gives both the
// text and the XML: an item without a label is left out of the text, and one
// without a tag out of the XML.
type item struct {
	label, tag string
	// value is a row's reading. A group may have one too, and then shrinks to a
	// row that shows the error when the reading fails.
	value reading
	// items are a group's members.
	items []item
	// expand takes the place of all else in an item whose shape depends on readings.
	expand func(*target) []item
	// about, if it is set, makes the item stand for its members, read from another target.
	about *target
	group bool

	// absent holds the releases that do not print the item.
	absent absence
	// shown, if it is set, says whether the item is there at all.
	shown func(*target) bool
	// section is the word for -d that selects a top-level item.
	section string
	// onRequest keeps an item out of the text unless -d asks for its section.
	onRequest bool

	// indent sets a row deeper in the text than its neighbours, and shifts a
	// group's members in the XML.
	indent int
	// labelWidth, if it is set, moves the colons of a group's rows.
	labelWidth int
	// flat spills a group's members into its parent in the text.
	flat bool
	// bare drops a value's "0x" in the XML, and escaped escapes it even under quirks.unescapedXML.
	bare, escaped bool
	// none is what an empty group holds in the XML.
	none string
}

func row(label, tag string, value reading) item { return item{label: label, tag: tag, value: value} }

func group(label, tag string, items ...item) item {
	return item{label: label, tag: tag, items: items, group: true}
}

// record is one entry of a list: an element in the XML, and plain rows in the text.
func record(tag string, items ...item) item {
	return item{tag: tag, items: items, group: true, flat: true}
}

func varying(expand func(*target) []item) item { return item{expand: expand} }

// currentAndPending is the usual group for a mode.
func currentAndPending(label, tag, suffix string, current, pending reading) item {
	return group(label, tag, row("Current", "current_"+suffix, current), row("Pending", "pending_"+suffix, pending))
}

func (i item) when(shown func(*target) bool) item {
	i.shown = shown
	return i
}

// since leaves an item out of the releases before one.
func (i item) since(first release) item {
	i.absent |= before(first)
	return i
}

// until leaves an item out of the releases after one.
func (i item) until(last release) item {
	i.absent |= after(last)
	return i
}

// except leaves an item out of one release.
func (i item) except(r release) item {
	i.absent |= 1 << r
	return i
}

// guardedBy shrinks a group to one row when a reading fails.
func (i item) guardedBy(guard reading) item {
	i.value = guard
	return i
}

// under puts an item in a section.
func (i item) under(section string) item {
	i.section = section
	return i
}

// onlyUnder puts an item in a section, and out of the full text report.
func (i item) onlyUnder(section string) item {
	i.section, i.onRequest = section, true
	return i
}

func (i item) deeper() item {
	i.indent++
	return i
}

func (i item) bareHex() item {
	i.bare = true
	return i
}

func (i item) escape() item {
	i.escaped = true
	return i
}
