package capture

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// maxListed bounds each list of one GPU.
const maxListed = 256

// listing is what the commands other than -q say about one GPU.
type listing struct {
	name string
	// rows have neither an enum, placements nor compute instances yet.
	rows        []profile.MIGRow
	placements  map[int][]profile.Placement     // by profile id
	computeRows map[string][]profile.ComputeRow // by the name of the GPU instance's profile
	instances   map[int]listedInstance          // by instance id
	computes    map[int]map[int]int             // profile ids, by GPU instance id and compute instance id

	// links is nil unless nvlink -s lists some. A link that is down has speed 0.
	links map[int]int
	// place is nil without topo -m.
	place *place
}

type listedInstance struct {
	name      string
	profileID int
	at        profile.Placement
}

// listing returns the listing of the GPU whose index is written.
func (c *Capture) listing(in *scanner, index string) (*listing, error) {
	gpu, err := strconv.Atoi(index)
	if err != nil || gpu >= maxGPUs {
		return nil, in.errorf("GPU %s is past the limit of %d GPUs", wording.Quote(index), maxGPUs)
	}
	if c.listed[gpu] == nil {
		c.listed[gpu] = &listing{
			placements: map[int][]profile.Placement{}, computeRows: map[string][]profile.ComputeRow{},
			instances: map[int]listedInstance{}, computes: map[int]map[int]int{},
		}
	}
	l := c.listed[gpu]
	if max(len(l.rows), len(l.placements), len(l.computeRows), len(l.instances), len(l.computes), len(l.links)) > maxListed {
		return nil, in.errorf("GPU %d has more rows than the limit, %d", gpu, maxListed)
	}
	return l, nil
}

func boxCommand(line string) Command {
	switch strings.Trim(line, "| \t") {
	case "GPU instance profiles:":
		return commandProfiles
	case "GPU instances:":
		return commandInstances
	case "Compute instance profiles:":
		return commandComputeProfiles
	case "Compute instances:":
		return commandComputeInstances
	}
	return ""
}

// boxRows holds the shape of a row of each table, with the cells of its lines
// joined by single spaces. In it, # is a number and NAME is a profile's name.
var boxRows = map[Command]func() *regexp.Regexp{
	commandProfiles:         rowPattern(`# MIG NAME # \d+/# (\d{1,6}(?:[.,]\d+)?) \w+ # # # # # #`),
	commandInstances:        rowPattern(`# MIG NAME # # #:#`),
	commandComputeProfiles:  rowPattern(`# # MIG (?:\dc\.)?NAME #\*? \d+/# # # # # # #`),
	commandComputeInstances: rowPattern(`# # MIG (?:\dc\.)?NAME # (\d\d?)(?: \d+:\d+)?`),
}

// boxRowStart matches a row of any of them, and none of the summary table.
var boxRowStart = lazy.Regexp(`^\|(\s+\d+){1,2}\s+MIG \d`)

func rowPattern(shape string) func() *regexp.Regexp {
	shape = strings.ReplaceAll(shape, "#", `(\d{1,4})`)
	return lazy.Regexp("^" + strings.ReplaceAll(shape, "NAME", `([1-8]g\.\d{1,4}gb[-+.,a-z]{0,24})`) + "$")
}

// readBox reads one of the tables of nvidia-smi mig. Their widths vary by
// driver, so it goes by the order of the cells.
func (c *Capture) readBox(in *scanner) error {
	const longestRow = 256
	command := boxCommand(in.next())
	row, inBody, closed := "", false, false
	for in.skipBlank(); ; in.skipBlank() {
		line := in.peek()
		if !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "|") || boxCommand(line) != "" || closed && line[0] == '+' {
			break
		}
		switch in.next(); {
		case strings.HasPrefix(line, "|="):
			inBody = true
		case !inBody:
		case line[0] == '|' && len(row) < longestRow:
			row, closed = row+" "+strings.Trim(line, "|"), false
		default:
			if err := c.addRow(in, command, strings.Join(strings.Fields(row), " ")); err != nil {
				return err
			}
			row, closed = "", true
		}
	}
	if !closed {
		return in.errorf("the table of nvidia-smi %s is cut off; capture it again, down to its bottom border", command)
	}
	c.saw(command)
	return nil
}

func (c *Capture) addRow(in *scanner, command Command, row string) error {
	cells := boxRows[command]().FindStringSubmatch(row)
	if cells == nil {
		return in.errorf("the row above is not one of nvidia-smi %s: %s", command, wording.Quote(row))
	}
	l, err := c.listing(in, cells[1])
	if err != nil {
		return err
	}
	n := func(cell int) int { return atoi(cells[cell]) }
	switch command {
	case commandProfiles:
		l.rows = append(slices.DeleteFunc(l.rows, func(r profile.MIGRow) bool { return r.ProfileID == n(3) }), profile.MIGRow{
			Name: cells[2], ProfileID: n(3), Instances: n(4), MemoryMB: mebibytes(cells[5]),
			Multiprocessors: n(6), Decoders: n(7), Encoders: n(8), CopyEngines: n(9), JPEG: n(10), OFA: n(11),
		})
	case commandInstances:
		l.instances[n(4)] = listedInstance{name: cells[2], profileID: n(3), at: profile.Placement{Start: uint32(n(5)), Size: uint32(n(6))}}
	case commandComputeProfiles:
		enum := profile.ComputeInstanceProfileFor(n(4))
		rows := slices.DeleteFunc(l.computeRows[cells[3]], func(r profile.ComputeRow) bool { return r.NVMLProfile == enum })
		l.computeRows[cells[3]] = append(rows, profile.ComputeRow{
			NVMLProfile: enum, Instances: n(5), Multiprocessors: n(6),
			Decoders: n(7), Encoders: n(8), OFA: n(9), SharedCopyEngines: n(10), JPEG: n(11),
		})
	default:
		if l.computes[n(2)] == nil {
			l.computes[n(2)] = map[int]int{}
		}
		l.computes[n(2)][n(5)] = n(4)
	}
	return nil
}

// atoi converts digits that a pattern has already bounded.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// mebibytes undoes the rounding of GiB to two places: instances are sized in
// steps of 16 MiB or more, so 19.62 stands for 19.625.
func mebibytes(gibibytes string) uint64 {
	const step = 16
	size, _ := strconv.ParseFloat(strings.Replace(gibibytes, ",", ".", 1), 64)
	return uint64(math.Round(size*1024/step)) * step
}

var (
	placementStart = lazy.Regexp(`^GPU\s+\d+\s+Profile`)
	placementLine  = lazy.Regexp(`^GPU\s+(\d+)\s+Profile ID\s+(\d{1,4})\s+Placements?\s*:\s*\{([\d, ]{0,200})\}:(\d{1,3})$`)
)

func (c *Capture) readPlacements(in *scanner) error {
	line := in.next()
	cells := placementLine().FindStringSubmatch(line)
	if cells == nil {
		return in.errorf("this line of nvidia-smi %s is cut off or damaged: %s", commandPlacements, wording.Quote(line))
	}
	l, err := c.listing(in, cells[1])
	if err != nil {
		return err
	}
	var placements []profile.Placement
	for start := range strings.FieldsSeq(strings.ReplaceAll(cells[3], ",", " ")) {
		placements = append(placements, profile.Placement{Start: uint32(min(atoi(start), math.MaxUint16)), Size: uint32(atoi(cells[4]))})
	}
	l.placements[atoi(cells[2])] = placements
	c.saw(commandPlacements)
	return nil
}
