package capture

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Comparison sets the static readings of two captures side by side. GPUs are
// paired by index, and a reading matches if it does on every pair.
type Comparison struct {
	// Compared counts the readings that both sides print and at least one reports.
	Compared, Matched int
	// Differences has an entry for each pair of values of a reading that does not match.
	Differences []Difference
	// NotHeld names the readings of a machine that no profile could match. They are not counted.
	NotHeld []string
}

// Difference is a reading with one value in A and another in B.
type Difference struct {
	// Reading is named as in nvidia-smi -q, as in "FB Memory Usage / Total".
	Reading string
	A, B    string
	// GPUs are those with these two values. It is nil for a reading of the
	// node, and if all pairs have them.
	GPUs []int
	// Adoptable is set if one side is a profile and [Capture.Adopt] has keys
	// in which to give it the other's value.
	Adoptable bool

	path string
}

// Where names the GPUs that have the difference, as in "0, 3" or "all".
func (d Difference) Where() string {
	if d.GPUs == nil {
		return "all"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(d.GPUs), "[]"), " ", ", ")
}

const gpuCount = "attached_gpus"

var nodeReadings = []reading{
	{"driver_version", "Driver Version", "", static},
	{"cuda_version", "CUDA Version", "", static},
	{gpuCount, "Attached GPUs", "", static},
}

// value returns a reading of a GPU, or of the node for index -1. It is "" if
// the reading is not printed.
func (c *Capture) value(index int, path string) string {
	switch {
	case path == gpuCount:
		return strconv.Itoa(c.GPUs())
	case index < 0:
		return c.query.node[path]
	case index >= c.GPUs() || c.query.gpus[index].values[path] == gpuIsLost:
		return ""
	}
	return c.query.gpus[index].values[path]
}

// comparer holds what is the same for every reading.
type comparer struct {
	a, b *Capture
	// Between a machine and a profile, best is the closest that any profile
	// comes to that machine: the one imported from it.
	machine, best *Capture
	Comparison
}

// roundTrip returns nil if no profile can be made. Then every difference is simply listed.
func (c *Capture) roundTrip() (served *Capture) {
	if _, board, err := c.newImporter(Options{}).validated(); err == nil {
		served, _ = Render(board, profile.Source{})
	}
	return served
}

// Compare compares the static readings of a and b, leaving out identifiers.
// Without the output of -q on both sides, it compares nothing.
func Compare(a, b *Capture) Comparison {
	if a.query == nil || b.query == nil {
		return Comparison{}
	}
	c := comparer{a: a, b: b}
	if a.served != b.served {
		if c.machine = a; a.served {
			c.machine = b
		}
		c.best = c.machine.closest()
	}
	for _, r := range nodeReadings {
		c.add(r, []int{-1})
	}
	pairs := make([]int, min(a.GPUs(), b.GPUs()))
	for index := range pairs {
		pairs[index] = index
	}
	for _, r := range readings {
		if r.nature == static {
			c.add(r, pairs)
		}
	}
	return c.Comparison
}

func (c *comparer) add(r reading, pairs []int) {
	var found []Difference
	compared, held := false, true
	for _, index := range pairs {
		a, b := c.a.value(index, r.path), c.b.value(index, r.path)
		switch {
		case a == "" || b == "" || a == notAvailable && b == notAvailable:
			continue
		case a == b:
		case c.best != nil && r.path != gpuCount && c.best.value(index, r.path) != c.machine.value(index, r.path):
			held = false
			continue
		default:
			a, b = strings.Map(printable, a), strings.Map(printable, b)
			i := slices.IndexFunc(found, func(d Difference) bool { return d.A == a && d.B == b })
			if i < 0 {
				adoptable := c.best != nil && len(keysFor(r.path)) > 0
				i = len(found)
				found = append(found, Difference{Reading: r.title(), A: a, B: b, Adoptable: adoptable, path: r.path})
			}
			found[i].GPUs = append(found[i].GPUs, index)
		}
		compared = true
	}
	if len(found) == 1 && len(found[0].GPUs) == len(pairs) {
		found[0].GPUs = nil
	}
	switch {
	case len(found) > 0:
		c.Compared++
		c.Differences = append(c.Differences, found...)
	case !held:
		c.NotHeld = append(c.NotHeld, r.title())
	case compared:
		c.Compared++
		c.Matched++
	}
}
