package profile

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/repair"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

// reportSyntax reports the cause of the error that the parser met in what it read from reader.
func (d *Document) reportSyntax(reader *repair.Reader, err error) {
	if d.reportCharacter() {
		return
	}
	problem := repair.Diagnose(reader, err, repairFormats()[d.Kind])
	span := d.Span(problem.Start, problem.End)
	if problem.TooDeep {
		d.report(ruleid.Limit, span, "", fmt.Sprintf("values are nested more than %d levels deep, the limit; flatten them", maxDepth))
		return
	}
	if problem.Fix != nil {
		problem.Fix.File = d.Name
	}
	d.report(ruleid.Syntax, span, "", problem.Message).Fix = problem.Fix
}

// reportCharacter reports the first character that YAML does not allow.
func (d *Document) reportCharacter() bool {
	for i, r := range d.Text {
		var message string
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(d.Text[i:], "\uFFFD"):
			message = fmt.Sprintf("the byte 0x%02X is not UTF-8; save the file as UTF-8", d.Text[i])
		case r == 0:
			message = "the file has NUL bytes, so it is binary or UTF-16 without a byte order mark; save it as UTF-8"
		case r < ' ' && !strings.ContainsRune("\t\r\n", r), r >= 0x7F && r < 0xA0 && r != 0x85, r == 0xFFFE, r == 0xFFFF:
			message = fmt.Sprintf("YAML does not allow the control character %U; remove it", r)
		default:
			continue
		}
		_, size := utf8.DecodeRuneInString(d.Text[i:])
		d.report(ruleid.Syntax, d.Span(i, i+size), "", message)
		return true
	}
	return false
}

// reportUndecodable reports text that parses, but that Mokka's reader gives up on.
// No repair can be tried on it, since every one would seem to work.
func (d *Document) reportUndecodable(err error) {
	if d.reportCharacter() {
		return
	}
	named, message := repair.Explain(err)
	start := d.lines.starts[min(max(named, 1), len(d.lines.starts))-1]
	span := d.Span(start, textline.End(d.Text, start))
	if strings.Contains(err.Error(), "excessive aliasing") {
		message = "nearly all of the document comes from aliases, which Mokka's reader refuses; use fewer of them"
		for n := range d.Root.All() {
			if n.alias != nil {
				span = n.Site()
				break
			}
		}
	}
	d.report(ruleid.Syntax, span, "", message)
}

// Reindentations returns the fixes that put misplaced keys into the blocks that
// the format gives them, by changing indentation alone. They are in written
// order and do not overlap. A document that does not parse has none.
func (d *Document) Reindentations() []finding.Fix {
	if d.Root == nil {
		return nil
	}
	fixes := repair.Reindentations(d.Text, repairFormats()[d.Kind])
	for i := range fixes {
		fixes[i].File = d.Name
	}
	return fixes
}

// repairFormats is each kind's keys in the form that package repair takes.
var repairFormats = sync.OnceValue(func() map[Kind]repair.Format {
	all := map[Kind]repair.Format{}
	for _, kind := range Kinds() {
		all[kind] = repair.NewFormat(repairKey(Format(kind)))
	}
	return all
})

func repairKey(key *Key) *repair.Key {
	switch key.Type {
	case Opaque:
		return &repair.Key{Shape: repair.Any}
	case List:
		return &repair.Key{Shape: repair.List, Item: repairKey(key.Item)}
	case Map:
		return &repair.Key{Shape: repair.Block, Item: repairKey(key.Item)}
	case Block:
		members := make(map[string]*repair.Key, len(key.Keys))
		for _, member := range key.Keys {
			members[member.Name] = repairKey(member)
		}
		return &repair.Key{Shape: repair.Block, Members: members}
	}
	return &repair.Key{Shape: repair.Scalar}
}
