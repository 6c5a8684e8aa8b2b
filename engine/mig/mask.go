package mig

import (
	"iter"
	"math/bits"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// maxUnits is the longest grid, and so also the most instances in a layout.
const maxUnits = profile.MaxMIGWidth

// mask is a set of units, one to a bit.
type mask uint8

func maskOf(p profile.Placement) mask { return (1<<p.Size - 1) << p.Start }

func (m mask) units() int { return bits.OnesCount8(uint8(m)) }

// maskSet is a set of masks: every way in which some instances can cover the
// grid. The solver works on the whole set at once, and so need not try each of
// the millions of arrangements that a table can have.
type maskSet [4]uint64

func setOf(m mask) (s maskSet) {
	s[m/64] = 1 << (m % 64)
	return s
}

// clearOf returns the masks that share no unit with m.
func clearOf(m mask) maskSet {
	s := setOf(0)
	for unit := mask(1); unit != 0; unit <<= 1 {
		if m&unit == 0 {
			s = s.or(s.with(unit))
		}
	}
	return s
}

func (s maskSet) empty() bool { return s == maskSet{} }

func (s maskSet) has(m mask) bool { return s[m/64]>>(m%64)&1 != 0 }

func (s maskSet) and(o maskSet) maskSet {
	return maskSet{s[0] & o[0], s[1] & o[1], s[2] & o[2], s[3] & o[3]}
}

func (s maskSet) or(o maskSet) maskSet {
	return maskSet{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]}
}

func (s maskSet) without(o maskSet) maskSet {
	return maskSet{s[0] &^ o[0], s[1] &^ o[1], s[2] &^ o[2], s[3] &^ o[3]}
}

// with adds the units of m to every member. No member may have any of them yet,
// so each member's value grows by exactly m, which shifts the whole set by m bits.
// For the same reason no bit is carried from one word to the next.
func (s maskSet) with(m mask) (shifted maskSet) {
	for word := int(m / 64); word < len(s); word++ {
		shifted[word] = s[word-int(m/64)] << (m % 64)
	}
	return shifted
}

func (s maskSet) all() iter.Seq[mask] {
	return func(yield func(mask) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(mask(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
