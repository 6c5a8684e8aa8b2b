package smi

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Layout is the generation of nvidia-smi whose output to give.
type Layout string

// The layouts.
const (
	// LayoutAuto is the layout of the profile's driver. Below driver 510, over
	// which the 550 binary cannot even show memory, it falls back on older calls.
	LayoutAuto Layout = ""
	// Layout550 is nvidia-smi 550.163.01, byte for byte.
	Layout550 Layout = "550"
	// Layout580 follows captures from driver 580, and where there are none, from 590.
	Layout580 Layout = "580"
	// Layout590 follows captures from driver 590.
	Layout590 Layout = "590"
	// Layout595 follows captures from driver 595.
	Layout595 Layout = "595"
	// Layout610 follows captures from driver 610.
	Layout610 Layout = "610"
)

// release is a version of nvidia-smi whose output differs from the one before.
// Releases are ordered, so a row of the output can say since and until which it is printed.
type release uint8

const (
	r550 release = iota
	r580
	// r580Update is the 580 branch from 580.173 on, which took over some rows of later branches.
	r580Update
	r590
	r595
	r610
)

// releaseTable describes each release. A layout with several has the last that
// the driver has reached, or else its first.
var releaseTable = [...]struct {
	layout Layout
	// firstDriver is the oldest driver that gets the release by default.
	firstDriver drivers.Version
	quirks      quirks
}{
	r550:       {Layout550, nil, quirksOf550},
	r580:       {Layout580, drivers.Version{570}, quirks{}},
	r580Update: {Layout580, drivers.Version{580, 173}, quirks{}},
	r590:       {Layout590, drivers.Version{590}, quirks{}},
	r595:       {Layout595, drivers.Version{595}, quirks{}},
	r610:       {Layout610, drivers.Version{610}, quirks{}},
}

// Layouts lists the layouts that can be asked for, oldest first.
func Layouts() (all []Layout) {
	for _, r := range releaseTable {
		all = append(all, r.layout)
	}
	return slices.Compact(all)
}

// ParseLayout reads the name of one of [Layouts]. "auto" and "" are LayoutAuto.
func ParseLayout(text string) (Layout, error) {
	if text == "" || text == "auto" {
		return LayoutAuto, nil
	}
	var names []string
	for _, layout := range Layouts() {
		if text == string(layout) {
			return layout, nil
		}
		names = append(names, string(layout))
	}
	return LayoutAuto, fmt.Errorf("there is no layout %q; use %s", text, wording.List(names, "or"))
}

// oldestDriverOf550 is the first driver that has the calls with which the 550 binary reads memory.
const oldestDriverOf550 = 510

// chooseRelease picks the release for a layout and the node's driver.
func (s *session) chooseRelease(layout Layout) {
	text, _ := s.node.SystemGetDriverVersion()
	driver, _ := drivers.ParseVersion(text)
	auto := !slices.Contains(Layouts(), layout)
	found := false
	for r, row := range releaseTable {
		if (auto || row.layout == layout) && (!found || slices.Compare(driver, row.firstDriver) >= 0) {
			s.release, found = release(r), true
		}
	}
	s.layout, s.quirks = releaseTable[s.release].layout, releaseTable[s.release].quirks
	if auto && driver.At(0) < oldestDriverOf550 {
		s.quirks.callsMissingFunctions = false
	}
}

// absence is the set of releases that lack a row or a column, with a bit for each.
// The zero value is for one that all have.
type absence uint32

func before(r release) absence { return 1<<r - 1 }

func after(r release) absence { return ^before(r + 1) }

func (a absence) covers(r release) bool { return a>>r&1 != 0 }

// variants holds a word or a size that has changed between releases.
type variants[T any] [len(releaseTable)]T

// initially gives every release the same value. Later ones get theirs from since.
func initially[T any](value T) variants[T] { return variants[T]{}.since(0, value) }

func (v variants[T]) since(first release, value T) variants[T] {
	for r := int(first); r < len(v); r++ {
		v[r] = value
	}
	return v
}
