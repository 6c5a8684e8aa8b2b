// Package capture turns the output of a real nvidia-smi into a profile, and
// compares the readings of captures and profiles.
//
// [Read] recognises each kind of output by its content. [Capture.Import] writes
// the profile, serves it, and reports whatever did not come back as captured.
package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// MaxBytes is the size limit of one file.
const MaxBytes = 16 << 20

// maxGPUs bounds the GPUs of a capture, of which a profile holds eight.
const maxGPUs = 256

// Command names a kind of output by the arguments that produce it, such as "mig -lgip".
type Command string

// The kinds of output that Read knows.
const (
	commandQueryXML         Command = "-q -x"
	commandQueryText        Command = "-q"
	commandProfiles         Command = "mig -lgip"
	commandPlacements       Command = "mig -lgipp"
	commandComputeProfiles  Command = "mig -lcip"
	commandInstances        Command = "mig -lgi"
	commandComputeInstances Command = "mig -lci"
	commandTopology         Command = "topo -m"
	commandLinks            Command = "nvlink -s"
)

// Capture is what nvidia-smi printed on one machine.
type Capture struct {
	commands []Command
	// query is nil without -q output.
	query *query
	// listed holds what the other commands say, by GPU index.
	listed map[int]*listing
	// refusals are the lines that nvidia-smi printed in place of a listing.
	refusals []string
	// headless is the fault of a -q output that has lost its start, if one was met.
	headless error
	// served is set if the engine gave the output, and no machine.
	served bool
	// closest returns what the profile imported from this capture gives back,
	// or nil. It is kept, since the page compares after every edit.
	closest func() *Capture
}

// GPUs returns the number of GPUs in the output of -q, which is 0 without it.
func (c *Capture) GPUs() int {
	if c.query == nil {
		return 0
	}
	return len(c.query.gpus)
}

// DriverVersion returns the driver's version, or "" if it is not given.
func (c *Capture) DriverVersion() string {
	if c.query == nil {
		return ""
	}
	return c.query.node.get("driver_version")
}

// Reading returns a GPU's reading by the path of its element in the XML of the
// newest drivers, such as "max_clocks.sm_clock". It is "" if there is none.
func (c *Capture) Reading(gpu int, element string) string {
	if gpu < 0 || gpu >= c.GPUs() {
		return ""
	}
	return c.query.gpus[gpu].get(element)
}

// Lost reports whether a GPU reads as lost, and so lacks most of its readings.
func (c *Capture) Lost(gpu int) bool { return gpu >= 0 && gpu < c.GPUs() && c.query.gpus[gpu].lost() }

// Commands returns the kinds of output that the capture holds, in the order met.
func (c *Capture) Commands() []Command { return slices.Clone(c.commands) }

// Read reads the files of one machine. Each may hold the output of several
// commands, in any order and between shell prompts.
func Read(files ...profile.Source) (*Capture, error) {
	c := &Capture{listed: map[int]*listing{}}
	c.closest = sync.OnceValue(c.roundTrip)
	for _, file := range files {
		if err := c.readFile(file); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	switch {
	case c.query == nil && c.headless != nil:
		return nil, c.headless
	case c.query != nil || len(c.listed) > 0:
		return c, nil
	case len(c.refusals) > 0:
		return nil, fmt.Errorf("nvidia-smi printed only %s; %s", wording.Quote(c.refusals[0]), runQuery)
	}
	return nil, errors.New("there is nothing to import; " + runQuery)
}

const runQuery = "capture the output of nvidia-smi -q -x"

// Detect reports whether data is the output of nvidia-smi, even if it is cut
// off or of a kind that Read turns down.
func Detect(data []byte) bool {
	text, _ := decode(data[:min(len(data), MaxBytes)])
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); sectionAt(line) != nil || misfit(line) != "" {
			return true
		}
	}
	return false
}

func (c *Capture) readFile(file profile.Source) error {
	if len(file.Data) > MaxBytes {
		return fmt.Errorf("the file is larger than the limit for a capture, %d MiB", MaxBytes>>20)
	}
	text, err := decode(file.Data)
	if err != nil {
		return err
	}
	in, found, cause := &scanner{rest: text}, false, ""
	for in.rest != "" {
		line := in.peek()
		read := sectionAt(line)
		if read == nil {
			in.next()
			// The rest of a cut-off output must not pass for a prompt between whole ones.
			if strings.HasPrefix(line, "|") && boxRowStart().MatchString(line) {
				return in.errorf("this is part of a table whose heading is cut off; capture it again, from its top border")
			}
			if lost := lostStart(line); lost != "" && c.headless == nil {
				c.headless = fmt.Errorf("%s: %s; %s", file.Name, lost, runQuery)
			}
			if cause == "" {
				cause = misfit(line)
			}
			continue
		}
		switch err := read(c, in); {
		case errors.Is(err, errGPUList):
			cause = err.Error()
		case err != nil:
			return err
		default:
			found = true
		}
	}
	if !found {
		return unrelated(text, cause)
	}
	return nil
}

// sectionAt returns the reader for the output that a trimmed line opens, or nil.
// A reader takes at least that line.
func sectionAt(line string) func(*Capture, *scanner) error {
	switch {
	case line == "":
	case line[0] == '<' && strings.Contains(line, xmlRoot):
		return (*Capture).readXML
	case line[0] == '=' && strings.Contains(line, "NVSMI LOG"):
		return (*Capture).readQueryText
	case line[0] == '|' && boxCommand(line) != "":
		return (*Capture).readBox
	case strings.HasPrefix(line, "GPU0") && topologyHeading().MatchString(line):
		return (*Capture).readTopology
	case strings.HasPrefix(line, "GPU ") && placementStart().MatchString(line):
		return (*Capture).readPlacements
	case strings.HasPrefix(line, "GPU ") && gpuHeading().MatchString(line):
		return (*Capture).readLinks
	case (line[0] == 'N' || line[0] == 'F') && refusal().MatchString(line):
		return (*Capture).readRefusal
	}
	return nil
}

var refusal = lazy.Regexp(`^(No MIG-(enabled|supported) devices found|No (GPU|compute) instances found|Failed to display (GPU|compute) instance)`)

func (c *Capture) readRefusal(in *scanner) error {
	const enough = 8
	if line := in.next(); len(c.refusals) < enough && !slices.Contains(c.refusals, line) {
		c.refusals = append(c.refusals, line)
	}
	return nil
}

// misfit says what a line of nvidia-smi output that opens no section belongs to, or returns "".
func misfit(line string) string {
	switch {
	case strings.HasPrefix(line, "| NVIDIA-SMI "):
		return "this is nvidia-smi's summary table, which holds too few readings"
	case strings.HasPrefix(line, "NVIDIA-SMI has failed"),
		strings.HasPrefix(line, "Failed to initialize NVML"), line == "No devices were found":
		return "nvidia-smi failed on that machine with " + wording.Quote(line)
	case strings.HasPrefix(line, "<!DOCTYPE nvidia_smi_log"):
		return "the XML is cut off before its first element"
	case strings.HasPrefix(line, "|") && strings.Contains(line, " MIG "):
		return "this is part of a table whose heading is cut off"
	}
	return lostStart(line)
}

// lostStart is misfit for the lines that belong inside the output of -q.
func lostStart(line string) string {
	switch {
	case strings.HasPrefix(line, "</nvidia_smi_log"), strings.HasPrefix(line, "<gpu id="):
		return "the start of the XML is cut off"
	case strings.HasPrefix(line, "Product Name  "), strings.HasPrefix(line, "Max Clocks"):
		return "the start of the nvidia-smi -q output is cut off"
	}
	return ""
}

func unrelated(text, cause string) error {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	switch {
	case cause != "":
	case first == "":
		cause = "the file is empty"
	case strings.Contains(text, "\x00"):
		cause = "this is a binary file, not text"
	case strings.Contains(first, ", ") && (strings.Contains(first, " [") || strings.Contains(first, "name")):
		cause = "this looks like the CSV of --query-gpu, which cannot be imported"
	default:
		cause = "this is no output of nvidia-smi that can be imported; it starts with " + wording.Quote(first)
	}
	return fmt.Errorf("%s; %s", cause, runQuery)
}

func (c *Capture) saw(command Command) {
	if !slices.Contains(c.commands, command) {
		c.commands = append(c.commands, command)
	}
}
