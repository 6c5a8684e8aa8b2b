// Package migtext writes MIG layouts for people: as a diagram, and as the
// commands that make them on a real GPU. It also reads the names that people give.
package migtext

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Lanes divides placements among lines on which none overlap. A real board's
// row needs one line.
func Lanes(placements []profile.Placement) (lanes [][]profile.Placement) {
	for _, p := range placements {
		overlaps := func(q profile.Placement) bool { return p.Start < q.Start+q.Size && q.Start < p.Start+p.Size }
		at := slices.IndexFunc(lanes, func(lane []profile.Placement) bool { return !slices.ContainsFunc(lane, overlaps) })
		if at < 0 {
			at, lanes = len(lanes), append(lanes, nil)
		}
		lanes[at] = append(lanes[at], p)
	}
	return lanes
}

// Bar is one labelled part of a diagram.
type Bar struct {
	Label      string
	Placements []profile.Placement
	// Fill is the character that the placements are drawn with.
	Fill string
}

// Diagram draws bars over a grid of memory units.
func Diagram(units int, bars []Bar) string {
	const heading = "memory unit"
	width := len(heading)
	for _, bar := range bars {
		width = max(width, len(bar.Label))
	}
	var out strings.Builder
	line := func(label, cells string) {
		fmt.Fprintf(&out, "  %-*s  %s\n", width, label, strings.TrimRight(cells, " "))
	}
	var ruler string
	for unit := range units {
		ruler += fmt.Sprintf(" %d ", unit)
	}
	line(heading, ruler)
	for _, bar := range bars {
		for _, lane := range Lanes(bar.Placements) {
			cells := []byte(strings.Repeat(" . ", units))
			for _, p := range lane {
				copy(cells[3*p.Start:], "["+strings.Repeat(bar.Fill, int(3*p.Size-2))+"]")
			}
			line(bar.Label, string(cells))
		}
	}
	return out.String()
}

// Commands returns the shell commands that create a layout on the GPU with
// this index, whose MIG mode is on.
func Commands(gpu int, layout mig.Layout) (commands []string) {
	prefix := fmt.Sprintf("nvidia-smi mig -i %d", gpu)
	var whole, bare []string
	for _, gi := range layout {
		switch spec := fmt.Sprintf("%s:%d", specifier(gi.Row), gi.Start); {
		case gi.Unsplit():
			whole = append(whole, spec)
		case len(gi.Computes) == 0:
			bare = append(bare, spec)
		default:
			var ids []string
			for _, ci := range gi.Computes.ByStart() {
				ids = append(ids, strconv.Itoa(ci.Row.ID))
			}
			// The driver picks the instance's id, so it has to be read back.
			commands = append(commands,
				keepIDBefore+prefix+" -cgi "+spec+keepIDAfter,
				fmt.Sprintf("%s -gi %s -cci %s", prefix, InstanceVariable, strings.Join(ids, ",")))
		}
	}
	if len(whole) > 0 {
		commands = append(commands, fmt.Sprintf("%s -cgi %s -C", prefix, strings.Join(whole, ",")))
	}
	if len(bare) > 0 {
		commands = append(commands, fmt.Sprintf("%s -cgi %s", prefix, strings.Join(bare, ",")))
	}
	return commands
}

// The shell text with which Commands passes the id of a new GPU instance to the next line.
const (
	keepIDBefore = "gi=$("
	keepIDAfter  = ` | sed -n 's/.*` + idLabel + ` *\([0-9]*\).*/\1/p')`
	idLabel      = "GPU instance ID"
	// InstanceVariable stands for that id.
	InstanceVariable = `"$gi"`
)

// CreationIn returns the nvidia-smi command inside a line of [Commands] that
// keeps a new instance's id. Any other line comes back as it is.
func CreationIn(line string) (command string, keepsID bool) {
	command, opens := strings.CutPrefix(line, keepIDBefore)
	if command, closes := strings.CutSuffix(command, keepIDAfter); opens && closes {
		return command, true
	}
	return line, false
}

// CreatedID returns the id that such a line would keep of the command's output, or "".
func CreatedID(output string) string {
	_, rest, _ := strings.Cut(output, idLabel)
	id, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return id
}

// specifier returns a row's name if both a shell and nvidia-smi accept it as it
// is, and otherwise its id. Quotes would not do: they cannot protect a
// comma or a leading dash from nvidia-smi.
func specifier(row *mig.Row) string {
	if _, sized := NamedSlices(row.Name); sized && row.String() == row.Name {
		return row.Name
	}
	return strconv.Itoa(row.ID)
}
