package profile

import (
	"slices"
	"strings"
)

// Vocabulary is the set of words that a key understands.
type Vocabulary struct {
	// Words are the spellings to offer.
	Words []string
	// Synonyms are further spellings that are understood.
	Synonyms []string
	// Loose is set when letter case and surrounding space do not matter.
	Loose bool
	// Otherwise says what any other word is taken for, as in "it counts as P0".
	Otherwise string
}

// Has reports whether word is understood. The empty word always is: it stands
// for the key's default.
func (v *Vocabulary) Has(word string) bool {
	word = v.normal(word)
	return word == "" || slices.Contains(v.Words, word) || slices.Contains(v.Synonyms, word)
}

func (v *Vocabulary) normal(word string) string {
	if v.Loose {
		return strings.ToLower(strings.TrimSpace(word))
	}
	return word
}

// worded is a string type with a vocabulary.
type worded interface{ vocabulary() *Vocabulary }

// term is one meaning and its spellings. The first spelling is the one offered.
type term[V comparable] struct {
	value     V
	spellings []string
}

func means[V comparable](value V, spellings ...string) term[V] { return term[V]{value, spellings} }

// lexicon is a vocabulary together with what each word means.
type lexicon[V comparable] struct {
	Vocabulary
	terms []term[V]
}

func exact[V comparable](otherwise string, terms ...term[V]) *lexicon[V] {
	l := &lexicon[V]{Vocabulary: Vocabulary{Otherwise: otherwise}, terms: terms}
	for _, t := range terms {
		l.Words = append(l.Words, t.spellings[0])
		l.Synonyms = append(l.Synonyms, t.spellings[1:]...)
	}
	return l
}

func loose[V comparable](otherwise string, terms ...term[V]) *lexicon[V] {
	l := exact(otherwise, terms...)
	l.Loose = true
	return l
}

func (l *lexicon[V]) lookup(word string) (value V, ok bool) {
	word = l.normal(word)
	for _, t := range l.terms {
		if slices.Contains(t.spellings, word) {
			return t.value, true
		}
	}
	return value, false
}

func (l *lexicon[V]) or(word string, fallback V) V {
	if value, ok := l.lookup(word); ok {
		return value
	}
	return fallback
}

// spell returns the word for value, or "" if there is none.
func (l *lexicon[V]) spell(value V) string {
	for _, t := range l.terms {
		if t.value == value {
			return t.spellings[0]
		}
	}
	return ""
}

// orBlank adds a word that is a deliberate way to give no value.
func (l *lexicon[V]) orBlank(word string) *lexicon[V] {
	l.Words = append(l.Words, word)
	return l
}
