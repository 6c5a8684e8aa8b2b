package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// patch is part of a Device in the form of decoded JSON. It is kept untyped
// because an explicit zero or null means something that a struct cannot say.
type patch = map[string]any

// rawOverrides is Overrides as it is decoded.
type rawOverrides struct {
	Version int              `json:"version"`
	All     patch            `json:"all"`
	Devices map[string]patch `json:"devices"`
}

// Patches is an overrides document, ready to be applied. A nil Patches
// changes nothing.
type Patches struct {
	// Doc is the document's text, with its findings.
	Doc *Document
	raw rawOverrides
}

// LoadOverrides reads an overrides document. One that does not load changes
// nothing; whoever had an earlier one should keep that in force.
func LoadOverrides(source Source) *Patches {
	p := &Patches{Doc: Parse(KindOverrides, source)}
	checkOverrideKeys(p.Doc.Root)
	if raw := decode(p.Doc, strict[rawOverrides]); raw != nil && p.Doc.Loads() {
		p.raw = *raw
	}
	return p
}

// checkOverrideKeys reports the repeated and unknown keys below block, which
// other documents may have but this one may not.
func checkOverrideKeys(block *Node) {
	if block == nil {
		return
	}
	for _, n := range block.Children {
		if later := n.ShadowedBy; later != nil {
			n.doc.report(ruleid.OverrideKey, later.KeySpan(), later.Path(),
				wording.Quote(n.Name)+" is given twice, so the whole file is refused; keep one").
				Note(n.KeySpan(), "first given here")
			continue
		}
		checkOverrideKeys(n)
		known := n.Key != nil && n.Key.Status == Read
		if known || block.Type != Block || block.Key == nil || block.Key.Type != Block || block.Key.Status != Read {
			continue
		}
		n.faulty = true
		message := wording.Quote(n.Name) + " is not a key that overrides can set"
		if n.Key != nil && n.Key.Status == Later {
			message += " in Mokka v0.6.0; it is from a later release"
		}
		if n.Key == nil && len(n.doc.Findings) < maxFindings {
			message += didYouMean(n.Name, block.Key.Names(), "")
		}
		if f := n.doc.report(ruleid.OverrideKey, n.KeySpan(), n.Path(), message); n.inPatch() {
			dropsPatch(f)
		}
	}
}

// inPatch reports whether the node is inside `all` or one device's overrides.
func (n *Node) inPatch() bool {
	for n = n.Parent; n != nil && n.doc.Kind == KindOverrides; n = n.Parent {
		if n.Key != nil && n.Key.GoType == DeviceFormat().GoType {
			return true
		}
	}
	return false
}

// dropsPatch marks a fault that costs a GPU its overrides but not the file its load.
func dropsPatch(f *finding.Finding) {
	if f.Rule != ruleid.Limit {
		f.Mokka = finding.Misreads
		f.Message += " (until then, every override of the GPUs concerned is dropped)"
	}
}

// Apply returns base with the overrides of the GPU with this index merged in;
// base itself if there are none. If they do not decode, it returns base and
// the reason.
func (p *Patches) Apply(base *Device, index int) (*Device, error) {
	if p == nil {
		return base, nil
	}
	changes := deepMerge(p.raw.All, p.raw.Devices[strconv.Itoa(index)])
	if len(changes) == 0 {
		return base, nil
	}
	var view patch
	merged := new(Device)
	lean, rows := withoutTable(base, changes)
	err := recode(lean, &view)
	if err == nil {
		err = recode(deepMerge(view, changes), merged)
	}
	if err != nil {
		return base, fmt.Errorf("overrides of GPU %d: %w", index, err)
	}
	if rows != nil {
		merged.MIG.SupportedProfiles = rows
	}
	return merged, nil
}

// withoutTable sets aside a device's MIG table, which is half of its JSON, if
// the changes cannot reach it.
func withoutTable(device *Device, changes patch) (*Device, []MIGRow) {
	for key := range changes {
		if strings.EqualFold(key, "mig") {
			return device, nil
		}
	}
	if device.MIG == nil || len(device.MIG.SupportedProfiles) == 0 {
		return device, nil
	}
	lean, block := *device, *device.MIG
	lean.MIG, block.SupportedProfiles = &block, nil
	return &lean, device.MIG.SupportedProfiles
}

// Get returns the override in force at a path such as "power.max_limit_mw" for
// the GPU with this index, or the null that clears it, or nil if there is none.
func (p *Patches) Get(index int, path string) *Node {
	if p == nil || !p.Doc.Loads() {
		return nil
	}
	// open is the end of the path that a higher layer does not write.
	open := path
	for _, layer := range []string{"devices." + strconv.Itoa(index), "all"} {
		if top := p.Doc.Root.Get(layer); top != nil {
			n, rest := top.descend(path)
			// A block in a higher layer takes the place of a null.
			if rest == "" || n.Type == Null && len(rest) < len(open) {
				return n
			}
			open = rest
		}
	}
	return nil
}

// deepMerge returns over laid on under, changing neither.
func deepMerge(under, over patch) patch {
	merged := make(patch, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		inner, bothBlocks := value.(patch)
		if existing, ok := merged[key].(patch); ok && bothBlocks {
			value = deepMerge(existing, inner)
		}
		merged[key] = value
	}
	return merged
}

func recode[From, To any](from From, to *To) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(to)
}
