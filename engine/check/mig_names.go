package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/migsize"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

var migComputedName = Rule{
	ID: "mig-computed-name", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "A row has the name that NVIDIA's tools compute from its `nvml_profile` and its share of the GPU's memory. " +
		"mig-parted, the device plugin and the DRA driver ignore the table's name, so they would disagree with nvidia-smi. " +
		"A GPU without a `memory` block has 40 GiB. " +
		"The fix renames every such row and the layouts that use it, and moves `memory_mb` as far as Mokka requires for the new name.",
	Example: Example{Table: halvesTable, Profile: head + `
device_defaults:
  memory: {total_bytes: 15032385536, free_bytes: 15032385536}
  mig: {max_gpu_instances: 2}
`},
	check: func(p *pass) {
		for _, g := range p.migViews() {
			total := p.Board.Origin(g.index, "memory.total_bytes").Node
			// Where the table and the memory are far apart, that has its own finding.
			certain := number(total) > 0 && p.valid(total) || p.omitsMemory(g)
			if g.table == nil || g.overridden || !certain || !p.eachValidOrOmitted(g.rows, "memory_mb") {
				continue
			}
			if renames := p.rowRenames(g); len(renames) > 0 {
				p.reportRenames(g, total, renames)
			}
		}
	},
}

// rowRename gives a row its computed name.
type rowRename struct {
	row  *mig.Row
	node *profile.Node
	name string
}

// memoryMiB returns the memory nearest to the row's that Mokka accepts for the new name.
func (r rowRename) memoryMiB() uint64 {
	least, most := migsize.MemoryForName(r.name)
	return min(max(r.row.MemoryMiB, least), most)
}

func (p *pass) memoryOf(g *migGPU) uint64 { return migtext.MemoryOf(&p.gpus[g.index].Device) }

// omitsMemory reports whether the author gave a GPU no memory block, so that it has the default.
func (p *pass) omitsMemory(g *migGPU) bool {
	return p.omitted(p.root, "device_defaults.memory") && p.omitted(p.entries().At(p.gpus[g.index].Entry), "memory")
}

func (p *pass) rowRenames(g *migGPU) (renames []rowRename) {
	for row, n := range (writtenTable{g.table, g.rows}).validRows() {
		if name := migtext.ComputedName(row, row.Slices, p.memoryOf(g)); name != row.Name && p.widthCertain(n) {
			renames = append(renames, rowRename{row, n, name})
		}
	}
	return renames
}

// reportRenames makes one finding of all the rows, since their usual cause is one: the table is another board's.
func (p *pass) reportRenames(g *migGPU, total *profile.Node, renames []rowRename) {
	first, others := renames[0], ""
	if len(renames) > 1 {
		others = " (and so on for " + wording.Count(len(renames)-1, "more row") + ")"
	}
	const problem = "Kubernetes and mig-parted will know %s as %s%s, because they compute the name from nvml_profile %s " +
		"and the row's %d of the GPU's %d MiB; %s"
	advice := "check that this is the board's own table, or rename the row"
	if total == nil {
		advice = "that is the default, so give the board its own under device_defaults.memory"
	}
	f := p.report(first.node.Get("name"), problem,
		first.row, first.name, others, first.node.Get("nvml_profile").Text(), first.row.MemoryMiB, p.memoryOf(g)>>20, advice)
	if total != nil {
		f.Note(total.Mark(), "the GPU's memory")
	}
	for _, r := range renames[1:] {
		f.Note(r.node.Get("name").Mark(), "%s is computed as %s", r.row, r.name)
		p.markInvalid(r.node.Get("name"))
	}
	if total != nil && p.suitsEveryGPU(g.rows, renames) && p.spendEditBudget(f, p.Board.Doc, reloadSteps) {
		f.Fix = p.renameFix(g.rows, renames)
	}
}

// sameText reports whether two values are written in one place, which aliases can bring to several.
func sameText(a, b *profile.Node) bool {
	return a != nil && b != nil && a.Document() == b.Document() && a.Span().Start.Offset == b.Span().Start.Offset
}

// suitsEveryGPU reports whether each GPU that has the table would compute the new names for the changed rows.
func (p *pass) suitsEveryGPU(rows *profile.Node, renames []rowRename) bool {
	return !slices.ContainsFunc(p.migViews(), func(g *migGPU) bool {
		return sameText(g.rows, rows) && slices.ContainsFunc(renames, func(r rowRename) bool {
			changed := *r.row
			changed.MemoryMiB = r.memoryMiB()
			return migtext.ComputedName(&changed, changed.Slices, p.memoryOf(g)) != r.name
		})
	})
}

// renameFix returns the fix that renames rows and the layouts' references to them, or nil if that cannot be done cleanly.
func (p *pass) renameFix(rows *profile.Node, renames []rowRename) *finding.Fix {
	edits := map[*profile.Document][]finding.Edit{}
	write := func(n *profile.Node, scalar string) {
		if edit := newValue(n, scalar); !slices.Contains(edits[n.Document()], edit) {
			edits[n.Document()] = append(edits[n.Document()], edit)
		}
	}
	title := "Rename to " + renames[0].name
	if len(renames) > 1 {
		title = fmt.Sprintf("Rename %d rows", len(renames))
	}
	resized := false
	for _, r := range renames {
		write(r.node.Get("name"), quoted(r.name))
		if r.memoryMiB() != r.row.MemoryMiB {
			write(r.node.Get("memory_mb"), strconv.FormatUint(r.memoryMiB(), 10))
			resized = true
		}
	}
	if resized {
		title += " and adjust memory_mb"
	}
	own, others := p.layoutReferences(rows)
	for _, n := range own {
		if name := renamedReference(n.Text(), renames); name != "" {
			if slices.ContainsFunc(others, func(other *profile.Node) bool { return sameText(n, other) }) {
				return nil
			}
			write(n, quoted(name))
		}
	}
	if !p.loadsWith(edits) {
		return nil
	}
	fix := &finding.Fix{Title: title, File: rows.Document().Name, Edits: edits[rows.Document()]}
	for _, doc := range p.Documents {
		if doc != rows.Document() && len(edits[doc]) > 0 {
			fix.Also = append(fix.Also, finding.Change{File: doc.Name, Edits: edits[doc]})
		}
	}
	return fix
}

// renamedReference returns the new form of a name such as "3g.40gb" or "1c.3g.40gb", or "" if its row keeps its name.
func renamedReference(name string, renames []rowRename) string {
	for _, r := range renames {
		if name == r.row.Name || r.row.Computes.ByName(name) != nil {
			return strings.TrimSuffix(name, r.row.Name) + r.name
		}
	}
	return ""
}

// layoutReferences returns the profile names in every layout, in force or not: those
// that refer to this table, and those that refer to another. A shared layout is in both.
func (p *pass) layoutReferences(rows *profile.Node) (own, others []*profile.Node) {
	for _, g := range p.migViews() {
		index := strconv.Itoa(g.index)
		blocks := []*profile.Node{
			p.defaults().Get("mig"), p.entries().At(p.gpus[g.index].Entry).Get("mig"),
			p.overrides().Get("all.mig"), p.overrides().Get("devices." + index + ".mig"),
		}
		names := &others
		if sameText(g.rows, rows) {
			names = &own
		}
		for i, block := range blocks {
			// A GPU with its own table and layout has no use for the default layout.
			if i == 0 && names == &others && (g.list == nil || g.list.Parent != block) {
				continue
			}
			for _, key := range []string{mig.KeyCounted, mig.KeyExplicit} {
				for n := range block.Get(key).All() {
					if n.Key != nil && n.Key.Name == "profile" {
						*names = append(*names, n)
					}
				}
			}
		}
	}
	return own, others
}

// loadsWith reports whether the profile and its table load no worse after some edits.
func (p *pass) loadsWith(edits map[*profile.Document][]finding.Edit) bool {
	var sources [2]profile.Source
	for i, doc := range p.Board.Documents() {
		text, err := finding.Apply(doc.Text, edits[doc])
		if err != nil {
			return false
		}
		sources[i] = profile.Source{Name: doc.Name, Data: []byte(text)}
	}
	return !worse(p.Board.Findings(), profile.Load(sources[0], sources[1]).Findings())
}
