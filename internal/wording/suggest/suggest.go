// Package suggest finds the word that a misspelling was meant to be.
package suggest

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestWord keeps the quadratic edit distance away from pasted paragraphs.
const longestWord = 80

// Nearest returns the candidate closest to word, or "" if none is close
// enough to have been meant. Of equally close ones, the first wins.
func Nearest(word string, candidates []string) string {
	if len(word) > longestWord {
		return ""
	}
	word = squeeze(word)
	best, least, letters := "", max(1, len(word)/3)+1, utf8.RuneCountInString(word)
	for _, candidate := range candidates {
		// Each letter that one has more than the other is a slip, except in a forgotten ending.
		if more := squeezedLength(candidate) - letters; -more >= least || more >= least && more > letters {
			continue
		}
		if d := distance(word, squeeze(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// squeeze drops what naming styles disagree on, so busID is bus_id.
func squeeze(word string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

func isSeparator(r rune) bool { return r == '_' || r == '-' || r == ' ' }

// squeezedLength counts the letters that squeeze would leave, at much less cost.
func squeezedLength(word string) (letters int) {
	for _, r := range word {
		if !isSeparator(r) {
			letters++
		}
	}
	return letters
}

// distance is the edit distance, except that two swapped letters or a
// forgotten ending, such as a unit, count as a single slip.
func distance(word, candidate string) int {
	d := levenshtein.ComputeDistance(word, candidate)
	if d > 1 && (swapped(word, candidate) || len(word) >= 4 && 2*len(word) >= len(candidate) && strings.HasPrefix(candidate, word)) {
		return 1
	}
	return d
}

func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Misspelled returns the candidates that word is plainly a misspelling of. It is
// stricter than [Nearest]: it allows one slip, and none that changes a number or
// may be a negation. Two slips can turn a meaning round, as in "included".
func Misspelled(word string, candidates []string) (closest []string) {
	if len(word) > longestWord {
		return nil
	}
	word = squeeze(word)
	letters := utf8.RuneCountInString(word)
	for _, candidate := range candidates {
		if more := squeezedLength(candidate) - letters; more < -1 || more > 1 {
			continue
		}
		squeezed := squeeze(candidate)
		if squeezed == word {
			return []string{candidate}
		}
		oneSlip := levenshtein.ComputeDistance(word, squeezed) == 1 || swapped(word, squeezed)
		if oneSlip && (digitsOf(word) == "" || digitsOf(word) == digitsOf(squeezed)) && !Negates(word, squeezed) {
			closest = append(closest, candidate)
		}
	}
	return closest
}

// Negates reports whether word starts with a negation that other does not have.
func Negates(word, other string) bool {
	word, other = squeeze(word), squeeze(other)
	for _, prefix := range []string{"un", "non", "not", "no", "in", "dis", "de"} {
		rest, negated := strings.CutPrefix(word, prefix)
		if negated && !strings.HasPrefix(other, prefix) && !swapped(word, other) {
			// The other prefixes also start many words that negate nothing.
			if prefix == "un" || levenshtein.ComputeDistance(rest, other) < levenshtein.ComputeDistance(word, other) {
				return true
			}
		}
	}
	return false
}

func digitsOf(word string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, word)
}
