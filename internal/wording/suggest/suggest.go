// Package suggest finds the word that a misspelling was meant to be.
package suggest

import (
	"strings"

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
	best, least := "", max(1, len(word)/3)+1
	for _, candidate := range candidates {
		if d := distance(word, squeeze(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// squeeze drops what naming styles disagree on, so busID is bus_id.
func squeeze(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word))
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
