package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var fleetIdentifier = Rule{
	ID: "fleet-identifier", Severity: finding.Error, Mokka: finding.Accepts,
	Doc: "With `validate --fleet`, no two nodes share a GPU's UUID, a serial or the host name that selects them. " +
		"A shared NVSwitch UUID, stored hostname or place in a rack is a warning.",
	Example: Example{Profile: head + `
devices:
  - {index: 0, uuid: "GPU-5f2c9a10-77be-4d03-8a61-91d4c6e8b2a7"}
`},
}

// maxShared is the most shared identifiers that are listed for a fleet.
const maxShared = 1000

// Fleet checks boards as the nodes of one cluster. It finds what [Run] and
// [Manifest.Check] do, and the identifiers that a node shares with an earlier one.
// The zero Fleet has no nodes yet, and a nil one checks each board alone.
type Fleet struct {
	// owners holds where each identifier was first written.
	owners map[identifierKey]finding.Span
	listed int
}

// Run is [Run] for the fleet's next node.
func (f *Fleet) Run(in Input) Result {
	result := Run(in)
	if shared := f.join(result.Board, nil, func(span finding.Span) finding.Span { return span }); len(shared) > 0 {
		result.Findings = finding.Sort(append(result.Findings, shared...))
	}
	return result
}

// Check is [Manifest.Check], with each board in the manifest as the fleet's next node.
func (f *Fleet) Check(m *Manifest) []finding.Finding { return m.check(f) }

// identifierKey is an identifier in the form in which two count as the same.
type identifierKey struct{ kind, value string }

// identifier is something that only one node of a cluster should have.
type identifier struct {
	identifierKey
	at       *profile.Node
	severity finding.Severity
	// subject starts the finding's sentence.
	subject string
}

// join adds a node, and reports what it shares with the earlier ones. values are the
// chart values around its profile, or nil, and place gives a span its place in the file.
func (f *Fleet) join(board *profile.Board, values *release, place func(finding.Span) finding.Span) (found []finding.Finding) {
	if f == nil || board.Doc == nil || board.Profile == nil || board.Root().Type != profile.Block {
		return nil
	}
	if f.owners == nil {
		f.owners = map[identifierKey]finding.Span{}
	}
	p, ids := newPass(), identifiers(board, values)
	p.rule = &fleetIdentifier
	p.silences.read(board.Doc)
	for _, id := range ids {
		if owner, taken := f.owners[id.identifierKey]; taken && f.listed < maxShared {
			const advice = "give each node its own, as export --nodes does"
			shared := p.add(id.at.Site(), id.severity, "%s is also that of another node; %s", id.subject, advice)
			if shared.Rule == "" || p.silenced(shared) {
				continue
			}
			if f.listed++; f.listed == maxShared {
				shared.Message += fmt.Sprintf(" (no more than %d are listed for a fleet)", maxShared)
			}
			shared.Span, shared.Path = place(shared.Span), id.at.Path()
			found = append(found, *shared.Note(owner, "the other node's"))
		}
	}
	// Only now, since the GPUs of one node may share a serial.
	for _, id := range ids {
		if _, taken := f.owners[id.identifierKey]; !taken {
			f.owners[id.identifierKey] = place(id.at.Site())
		}
	}
	return found
}

func identifiers(board *profile.Board, values *release) (ids []identifier) {
	add := func(severity finding.Severity, kind, value string, at *profile.Node, subject string) {
		key := identifierKey{kind, strings.ToLower(value)}
		if at != nil && !at.Faulty() && value != "" && !slices.ContainsFunc(ids, func(id identifier) bool { return id.identifierKey == key }) {
			ids = append(ids, identifier{key, at, severity, subject})
		}
	}
	written := func(severity finding.Severity, kind string, at *profile.Node) {
		add(severity, kind, at.Text(), at, kind+" "+wording.Quote(at.Text()))
	}
	gpus, root := board.Profile.GPUs(), board.Root()
	if values != nil {
		gpus = gpus[:min(len(gpus), values.Count(board.Profile))]
		written(finding.Error, "the selected host name", values.Hostname())
	}
	for _, gpu := range gpus {
		origin := func(path string) *profile.Node { return board.Origin(gpu.Index, path).Node }
		if at := origin("uuid"); at.Text() != "" {
			written(finding.Error, "UUID", at)
			// MIG overwrites the fourth group with instance ids.
			subject := "but for its fourth group, which MIG overwrites, UUID " + wording.Quote(gpu.UUID)
			add(finding.Error, "MIG UUID", uuids.MIG(gpu.UUID, 0, 0), at, subject)
		} else {
			add(finding.Error, "UUID", gpu.UUID, root.Nearest(fmt.Sprintf("devices[%d]", max(gpu.Entry, 0))),
				"the UUID that is derived for a GPU without one")
		}
		if fleet.IsSerial(gpu.Serial) {
			written(finding.Error, "serial", origin("serial"))
		}
		written(finding.Warning, "hostname", origin("hostname"))
		if p := gpu.Platform; p != nil && fleet.IsSerial(p.ChassisSerialNumber) {
			where := fmt.Sprintf("chassis %s, slot %d, tray %d, host %d", wording.Quote(p.ChassisSerialNumber), p.SlotNumber, p.TrayIndex, p.HostID)
			add(finding.Warning, "place", where, origin("platform.chassis_serial_number"), "the place ("+where+")")
		}
	}
	for _, n := range items(root.Get("nvlink.switches")) {
		written(finding.Warning, "NVSwitch UUID", n.Get("uuid"))
	}
	return ids
}
