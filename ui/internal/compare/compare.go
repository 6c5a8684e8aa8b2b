// Package compare is the Compare tab: the one-box verdict on two machines, and
// the static readings that differ between them.
package compare

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// What a side can be, besides a built-in board, which goes by its name. None
// is empty, since go-app leaves an option's empty value out.
const (
	nothing   = "(nothing)"
	openBoard = "(open)"
	loaded    = "(loaded)"
)

// side is one of the two things compared.
type side struct {
	choice string
	// name and subject are what was last loaded, which stays on offer.
	name    string
	subject *equivalence.Subject
	// byUser is set once the user has chosen, after which imports leave the side alone.
	byUser bool
	// memory and chassis are as typed.
	memory, chassis string
	// earlierHost is set while those figures date from before the side's machine was replaced.
	earlierHost bool
	// pasted is text that could not be read, and fault says why.
	pasted  string
	fault   error
	builtIn panel.Memo[string, *equivalence.Subject]
}

// Tab is the Compare tab. Make one with [New].
type Tab struct {
	sides  [2]side
	policy string
	exact  bool

	board    panel.Memo[int, subjectOrFault]
	readings panel.Memo[[2]*capture.Capture, capture.Comparison]
}

type subjectOrFault struct {
	subject *equivalence.Subject
	fault   error
}

// New returns the tab with the open board as its first side.
func New() *Tab { return &Tab{sides: [2]side{{choice: openBoard}, {choice: nothing}}} }

// Title implements [panel.Tab].
func (t *Tab) Title() string { return "Compare" }

// Offer makes an imported capture the second side, unless the user has chosen that.
func (t *Tab) Offer(name string, c *capture.Capture) {
	if s := &t.sides[1]; !s.byUser {
		s.set(name, &equivalence.Subject{Kind: equivalence.KindCapture, Fingerprint: equivalence.FromCapture(c), Readings: c})
	}
}

// set makes a loaded subject the side's machine.
func (s *side) set(name string, subject *equivalence.Subject) {
	s.replace(loaded)
	s.name, s.subject = name, subject
	// These describe their host, which figures typed for another must not overrule.
	if subject.Kind == equivalence.KindFingerprint || subject.Kind == equivalence.KindRecord {
		s.memory, s.chassis, s.earlierHost = "", "", false
	}
}

func (s *side) choose(choice string) {
	s.replace(choice)
	s.byUser = true
}

// replace changes the side's machine. The host's figures stay as they were typed.
func (s *side) replace(choice string) {
	s.earlierHost = s.memory+s.chassis != "" && (s.earlierHost || s.choice != nothing)
	s.choice, s.pasted, s.fault = choice, "", nil
}

// fail leaves the side with no machine, so that the last verdict does not pass for this input's.
func (s *side) fail(fault error) {
	pasted := s.pasted
	s.replace(nothing)
	s.pasted, s.fault = pasted, fault
}

func (s *side) load(source, table profile.Source) {
	source.Name = cmp.Or(source.Name, "Pasted text")
	subject, err := equivalence.Read(source, table)
	if err != nil {
		s.fail(err)
		return
	}
	s.byUser = true
	s.set(source.Name, subject)
}

func (s *side) paste(text string) {
	if s.pasted, s.fault = text, nil; strings.TrimSpace(text) != "" {
		s.load(profile.Source{Data: []byte(text)}, profile.Source{})
	}
}

// Take is a [panel.Importer]. It takes what only a comparison can use and, while
// the tab shows, captures too. YAML is left to be opened.
func (t *Tab) Take(h panel.Host, files []profile.Source) (rest []profile.Source) {
	return t.take(h, files, &t.sides[1], false)
}

// take loads files into a side. If they were chosen for it, it takes YAML too.
func (t *Tab) take(h panel.Host, files []profile.Source, target *side, asked bool) (rest []profile.Source) {
	showing := h.Showing(t.Title())
	var machines, tables []profile.Source
	memory := ""
	for _, file := range files {
		text, _, _ := profile.ReadText(file.Data)
		switch {
		case strings.EqualFold(path.Ext(file.Name), ".toml"):
			t.policy = text
		case showing && memTotalLine(text) != "" && !capture.Detect(file.Data):
			memory = memTotalLine(text)
		case asked && strings.HasSuffix(file.Name, ".mig.yaml"):
			tables = append(tables, file)
		case asked || showing && capture.Detect(file.Data) || describesHost(text):
			machines = append(machines, file)
		default:
			rest = append(rest, file)
		}
	}
	tables = append(tables, profile.Source{})
	switch len(machines) {
	case 0:
		if tables[0].Name != "" {
			target.fail(errors.New("a MIG table alone describes no machine; choose it together with its profile"))
		}
	case 1:
		target.load(machines[0], tables[0])
	case len(t.sides):
		for i, file := range machines {
			own := slices.IndexFunc(tables, func(table profile.Source) bool {
				return table.Name == profile.SiblingTable(file.Name) || table.Name == ""
			})
			t.sides[i].load(file, tables[own])
		}
	default:
		h.Report(errors.New("a comparison has two sides; open one or two files, or import these from another tab"))
	}
	target.memory = cmp.Or(memory, target.memory)
	if len(rest) < len(files) {
		h.Show(t.Title())
	}
	return rest
}

// memTotalLine returns that line of /proc/meminfo, which may have a prompt above it, or "".
func memTotalLine(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(bom.Strip(line)); strings.HasPrefix(line, "MemTotal:") {
			return strings.Join(strings.Fields(line), " ")
		}
	}
	return ""
}

// describesHost reports whether text is a fingerprint or a gate record.
func describesHost(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(bom.Strip(text)), "{") && slices.ContainsFunc(
		[]string{`"sm_clock_max_mhz"`, `"driver_major"`, `"hardware"`}, func(key string) bool { return strings.Contains(text, key) })
}

// subjectOf returns nil and no error for a side that is not chosen yet.
func (t *Tab) subjectOf(h panel.Host, s *side) (*equivalence.Subject, error) {
	switch s.choice {
	case nothing:
		return nil, nil
	case loaded:
		return s.subject, nil
	case openBoard:
		w := h.Workspace()
		board := t.board.Get(w.Revision(), func() subjectOrFault {
			if w.Served() == nil || w.Stale() {
				return subjectOrFault{fault: errors.New("the open board does not load; fix the errors under Problems")}
			}
			state := w.State()
			subject, err := equivalence.FromBoard(w.Served(), state.Source(profile.KindOverrides))
			return subjectOrFault{subject, err}
		})
		return board.subject, board.fault
	}
	return s.builtIn.Get(s.choice, func() *equivalence.Subject {
		board, _ := profiles.Lookup(s.choice)
		var table profile.Source
		if board.Table != "" {
			table = profile.Source{Name: "table", Data: []byte(board.Table)}
		}
		subject, _ := equivalence.Read(profile.Source{Name: board.Name, Data: []byte(board.Profile)}, table) // they all load
		return subject
	}), nil
}

// fingerprint adds the host's figures. One that cannot be read counts as not reported.
func (s *side) fingerprint(subject *equivalence.Subject) (f equivalence.Fingerprint, memoryFault, chassisFault error) {
	if subject != nil {
		f = subject.Fingerprint
	}
	if memoryFault = f.SetMemory(s.memory); memoryFault != nil {
		f.MemTotalKB = nil
	}
	if chassisFault = f.SetChassis(s.chassis); chassisFault != nil {
		f.HottestChassisC = nil
	}
	return f, memoryFault, chassisFault
}
