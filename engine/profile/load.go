package profile

import (
	"path"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// Board is a profile together with its MIG table.
type Board struct {
	// Profile holds the values, with the table's rows in DeviceDefaults.MIG.
	// It is nil if the profile cannot be parsed. Unless the board loads, it is
	// good only for finding further faults.
	Profile *Profile
	// Doc is the profile's text. It is nil for a table loaded alone.
	Doc *Document
	// Table is the MIG table's text, or nil if there is no such file.
	Table *Document

	// decoded and rows are the values of the two files apart, for Reload.
	decoded *Profile
	rows    []MIGRow
}

// Load reads a profile and its MIG table, which may be the zero Source, and
// applies every rule that can refuse a load.
func Load(profile, table Source) *Board { return Reload(nil, profile, table) }

// Reload is Load for an editor. It gives the same board, but sooner where the
// text is that of an earlier one, which may be nil. The two then share values,
// so neither's Profile may be changed.
func Reload(earlier *Board, profile, table Source) *Board {
	b := &Board{Doc: Parse(KindProfile, profile)}
	b.Profile = decode(b.Doc, earlier.decodeAfter(b.Doc))
	if b.Table = earlier.keptTable(table); b.Table != nil {
		b.rows = earlier.rows
	} else if table.Name != "" {
		b.rows = b.readTable(table)
	}
	if b.Profile == nil {
		b.checkLoneTable(b.rows)
		return b
	}
	b.decoded = new(*b.Profile)
	checkRequired(b.Profile, b.Doc.Root)
	checkIdentities(b.Profile, b.Doc.Root)
	checkAffinities(b.Profile, b.Doc.Root)
	checkVGPU(&b.Profile.DeviceDefaults, b.Doc.Root)
	b.checkMIG(b.rows)
	return b
}

// LoadTable reads a MIG table that has no profile. The board that it returns
// holds just the rows, and is as wide as the widest of them.
func LoadTable(table Source) *Board {
	b := &Board{}
	if rows := b.readTable(table); b.Table.Root != nil {
		b.Profile = &Profile{DeviceDefaults: Device{MIG: b.checkLoneTable(rows)}}
	}
	return b
}

// SiblingTable returns the name of the MIG table that goes with a profile:
// a100.mig.yaml for a100.yaml.
func SiblingTable(profile string) string {
	extension := path.Ext(strings.ReplaceAll(profile, `\`, "/"))
	return strings.TrimSuffix(profile, extension) + ".mig.yaml"
}

// Documents returns those of the board's documents that exist.
func (b *Board) Documents() []*Document {
	return slices.DeleteFunc([]*Document{b.Doc, b.Table}, func(d *Document) bool { return d == nil })
}

// Findings returns what loading found in both documents.
func (b *Board) Findings() []finding.Finding {
	var all []finding.Finding
	for _, doc := range b.Documents() {
		all = append(all, doc.Findings...)
	}
	return finding.Sort(all)
}

// Loads reports whether the board can be served.
func (b *Board) Loads() bool {
	return b.Profile != nil && !slices.ContainsFunc(b.Documents(), func(d *Document) bool { return !d.Loads() })
}

// Root returns the profile's top node, or nil if there is none.
func (b *Board) Root() *Node {
	if b.Doc == nil {
		return nil
	}
	return b.Doc.Root
}

func checkRequired(p *Profile, root *Node) {
	if root.Type == Null {
		root.refuse(ruleid.MissingKey, "", "the profile is empty; it needs at least version and system.driver_version")
		return
	}
	if p.Version == "" {
		root.refuse(ruleid.MissingKey, "version", `the profile needs a version; write version: "1.0"`)
	}
	if p.System.DriverVersion == "" {
		root.refuse(ruleid.MissingKey, "system.driver_version", `the profile needs system.driver_version, such as "550.163.01"`)
	}
}
