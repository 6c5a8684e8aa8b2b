package equivalence

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// Kind is what a subject was read from.
type Kind string

// The kinds of subject.
const (
	KindProfile     Kind = "profile"
	KindLink        Kind = "link"
	KindCapture     Kind = "capture"
	KindFingerprint Kind = "fingerprint"
	KindRecord      Kind = "gate record"
)

// Subject is one side of a comparison.
type Subject struct {
	// Kind is what it was read from.
	Kind Kind
	// Fingerprint is for [Judge].
	Fingerprint Fingerprint
	// Readings is what nvidia-smi shows of it. It is nil for a fingerprint or a record.
	Readings *capture.Capture
}

// Read recognises a profile, a link, a capture, a fingerprint or a gate record
// by its content. A profile may be inside a ConfigMap or Helm values. table goes
// with it, and may be the zero Source.
func Read(source, table profile.Source) (*Subject, error) {
	if len(source.Data) > capture.MaxBytes {
		return nil, fmt.Errorf("%s: the file is larger than the limit for a capture, %d MiB", source.Name, capture.MaxBytes>>20)
	}
	text, _, _ := profile.ReadText(source.Data) // damage is for the reader of its kind to report
	text = strings.TrimSpace(bom.Trim(text))
	var subject *Subject
	var err error
	switch {
	case share.IsLink(text):
		subject, err = readLink(text)
	case capture.Detect(source.Data):
		return readCapture(source)
	case check.OpenManifest(source) != nil: // which may be JSON too
	case strings.HasPrefix(text, "{") && (strings.Contains(text, `"gpu"`) || !strings.Contains(text, "driver_version")):
		subject, err = readJSON([]byte(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	} else if subject != nil {
		return subject, nil
	}
	return readBoard(source, table)
}

// readBoard reads a profile, which may be inside a ConfigMap or Helm values.
func readBoard(source, table profile.Source) (*Subject, error) {
	documents, err := unwrap.Read(source, table)
	switch {
	case err != nil:
		return nil, err
	case documents.Manifest == nil:
		return FromBoard(profile.Load(source, table), profile.Source{})
	case documents.Profile.Name == "":
		return nil, fmt.Errorf("%s holds a MIG table, but no profile", source.Name)
	}
	board, refusals := documents.Load()
	if board == nil {
		return nil, fmt.Errorf("the board does not load: %v", refusals[0])
	}
	return FromBoard(board, documents.Overrides)
}

// FromBoard returns a board as a subject. overrides may be the zero Source.
func FromBoard(board *profile.Board, overrides profile.Source) (*Subject, error) {
	if !board.Loads() {
		findings := board.Findings()
		if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
			return nil, fmt.Errorf("this is no capture, link, fingerprint or gate record, and it does not load as a profile: %v", findings[i])
		}
	}
	readings, err := capture.Render(board, overrides)
	if err != nil {
		return nil, err
	}
	return &Subject{Kind: KindProfile, Fingerprint: FromCapture(readings), Readings: readings}, nil
}

func readLink(text string) (*Subject, error) {
	w, err := share.Open(text)
	if err != nil {
		return nil, err
	}
	board := profile.Load(w.Source(profile.KindProfile), w.Source(profile.KindMIG))
	if !board.Loads() {
		return nil, errors.New("the profile in the link does not load; open the link to see why")
	}
	subject, err := FromBoard(board, w.Source(profile.KindOverrides))
	if err == nil {
		subject.Kind = KindLink
	}
	return subject, err
}

func readCapture(source profile.Source) (*Subject, error) {
	c, err := capture.Read(source)
	if err != nil {
		return nil, err
	}
	if c.GPUs() == 0 {
		return nil, fmt.Errorf("%s: a comparison needs the output of nvidia-smi -q -x, and this has only listings", source.Name)
	}
	return &Subject{Kind: KindCapture, Fingerprint: FromCapture(c), Readings: c}, nil
}

// readJSON returns nil for a profile, which can be written as JSON too.
func readJSON(data []byte) (subject *Subject, err error) {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal(data, &keys); err != nil {
		return nil, fmt.Errorf("the JSON is cut off or damaged: %w", err)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return keys[name] != nil })
	}
	subject = &Subject{}
	switch {
	case has("hardware", "hardware_state"):
		subject.Kind = KindRecord
		subject.Fingerprint, err = readRecord(data)
	case has("gpu", "driver_major", "sm_clock_max_mhz", "mem_total_kb", "thermal_alert", "hottest_chassis_c"):
		subject.Kind = KindFingerprint
		subject.Fingerprint, err = readFingerprint(data)
	case has("system"):
		return nil, nil
	default:
		err = errors.New(`this JSON is neither a fingerprint, which has "gpu", nor a gate record, which has "hardware"`)
	}
	return subject, err
}
