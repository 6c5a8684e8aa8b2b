package compare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// adoptable returns the capture whose values the open board can take, or nil.
func (t *Tab) adoptable() *capture.Capture {
	for i := range t.sides {
		other := &t.sides[1-i]
		if t.sides[i].choice == openBoard && other.choice == loaded && other.subject.Kind == equivalence.KindCapture {
			return other.subject.Readings
		}
	}
	return nil
}

// adopt gives the open board the capture's side of some differences.
func (t *Tab) adopt(w *workspace.Workspace, differences ...capture.Difference) error {
	state := w.State()
	source := profile.Source{Name: w.FileName(profile.KindProfile), Data: []byte(w.Text(profile.KindProfile))}
	text, err := t.adoptable().Adopt(source, state.Source(profile.KindMIG), differences...)
	switch {
	case err != nil:
		return err
	case text == w.Text(profile.KindProfile):
		return errors.New("the profile already has this value, but the Overrides tab changes it")
	}
	w.SetText(profile.KindProfile, text)
	return nil
}

// adoptAll adopts every difference that can be, and says which are left.
func (t *Tab) adoptAll(h panel.Host, differences []capture.Difference) {
	if err := t.adopt(h.Workspace(), differences...); err != nil {
		h.Report(err)
		return
	}
	// A new driver version or architecture can bring up readings that were not compared before.
	left := t.differences(h)
	if more := slices.DeleteFunc(slices.Clone(left), notAdoptable); len(more) > 0 && t.adopt(h.Workspace(), more...) == nil {
		left = t.differences(h)
	}
	var readings []string
	for _, d := range left {
		readings = append(readings, d.Reading)
	}
	if readings = slices.Compact(readings); len(readings) == 0 {
		h.Notify("Adopted all of the capture's values.")
		return
	}
	const most = 4
	if len(readings) > most {
		readings = append(readings[:most-1], fmt.Sprint(len(readings)-most+1, " more"))
	}
	h.Notify(fmt.Sprintf("%s could not be adopted: %s. Import the capture to see how such values are written.",
		wording.Count(len(left), "row"), wording.List(readings, "and")))
}

func notAdoptable(d capture.Difference) bool { return !d.Adoptable }

// differences compares the two sides as they now are.
func (t *Tab) differences(h panel.Host) []capture.Difference {
	a, _ := t.subjectOf(h, &t.sides[0])
	b, _ := t.subjectOf(h, &t.sides[1])
	if a == nil || b == nil {
		return nil
	}
	return t.compareReadings(a.Readings, b.Readings).Differences
}

func (t *Tab) compareReadings(a, b *capture.Capture) capture.Comparison {
	return t.readings.Get([2]*capture.Capture{a, b}, func() capture.Comparison { return capture.Compare(a, b) })
}
