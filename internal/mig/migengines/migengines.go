// Package migengines counts the copy and media engines that a MIG layout claims.
// Placements do not account for them, so a layout can fit and still need more than the GPU has.
package migengines

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Kind is a kind of engine.
type Kind struct {
	// Key and ComputeKey are its keys in a row and in a compute row.
	Key, ComputeKey string
	// Noun is what messages call one.
	Noun string
	// Count returns how many one instance of a row has.
	Count func(*mig.Row) int
}

// Kinds returns the kinds of engine, in the order of a row's keys.
func Kinds() []Kind {
	return []Kind{
		{"copy_engines", "shared_copy_engines", "copy engine", func(r *mig.Row) int { return r.CopyEngines }},
		{"decoders", "decoders", "decoder", func(r *mig.Row) int { return r.Decoders }},
		{"encoders", "encoders", "encoder", func(r *mig.Row) int { return r.Encoders }},
		{"jpeg", "jpeg", "JPEG decoder", func(r *mig.Row) int { return r.JPEG }},
		{"ofa", "ofa", "optical flow accelerator", func(r *mig.Row) int { return r.OFA }},
	}
}

// Shortage is a kind of engine of which a layout claims more than the GPU has.
type Shortage struct {
	Kind
	Need, Have int
	// First is the position in the layout of the first instance that goes short.
	First int
}

// String returns the shortage as in "8 decoders (the GPU has 4)".
func (s Shortage) String() string {
	return fmt.Sprintf("%s (the GPU has %d)", wording.Count(s.Need, s.Noun), s.Have)
}

// Shortages compares a layout's engines with those of the table's whole-GPU row.
// A kind of which that row has none is not compared, since a table may leave the counts out.
func Shortages(t *mig.Table, layout mig.Layout) (shortages []Shortage) {
	whole := t.Whole()
	if whole == nil {
		return nil
	}
	for _, kind := range Kinds() {
		s := Shortage{Kind: kind, Have: kind.Count(whole), First: -1}
		for i, instance := range layout {
			if s.Need += kind.Count(instance.Row); s.Need > s.Have && s.First < 0 {
				s.First = i
			}
		}
		if s.Have > 0 && s.Need > s.Have {
			shortages = append(shortages, s)
		}
	}
	return shortages
}

// Warning describes shortages in a sentence without its full stop, or returns "" if there are none.
func Warning(shortages []Shortage) string {
	if len(shortages) == 0 {
		return ""
	}
	return "the instances claim " + wording.All(shortages) + ", so hardware probably refuses them"
}
