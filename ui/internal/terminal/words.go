package terminal

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

const program = "nvidia-smi"

// words is a command line split as a shell would, with nothing expanded.
type words struct {
	// all ends in the word that is being typed, which is empty after a space.
	all []string
	// lastStart is the offset at which the last word begins, and begun whether it has.
	lastStart int
	begun     bool
	err       error
}

// split reads quotes and backslashes. The libraries for this do not say where
// the last word begins, which completion needs.
func split(line string) words {
	var (
		w       words
		word    strings.Builder
		quote   rune
		escaped bool
	)
	for i, r := range line {
		switch {
		case escaped:
			if escaped = false; quote == '"' && !strings.ContainsRune("\"\\$`", r) {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
		case r == '\\' && quote != '\'':
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			quote = r
		case unicode.IsSpace(r):
			if w.begun {
				w.all = append(w.all, word.String())
				word.Reset()
			}
			w.begun, w.lastStart = false, i+len(string(r))
			continue
		case strings.ContainsRune("|&;<>", r) && w.err == nil:
			w.err = fmt.Errorf("there is no shell here to act on %c; run one nvidia-smi command at a time, or put the %c in quotes", r, r)
		default:
			word.WriteRune(r)
		}
		w.begun = true
	}
	w.all = append(w.all, word.String())
	switch {
	case quote != 0:
		w.err = fmt.Errorf("the quote %c is not closed", quote)
	case escaped:
		w.err = errors.New("nothing follows the backslash")
	}
	return w
}

// withoutProgram drops what comes before the arguments in a pasted command.
func withoutProgram(all []string) []string {
	for _, word := range []string{"$", "sudo", program} {
		if len(all) > 0 && all[0] == word {
			all = all[1:]
		}
	}
	return all
}

// arguments returns what nvidia-smi would be given. Its name may be left out.
func arguments(line string) ([]string, error) {
	w := split(line)
	if !w.begun {
		w.all = w.all[:len(w.all)-1]
	}
	return withoutProgram(w.all), w.err
}

// quoted returns a word as it has to be typed.
func quoted(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"\|&;<>`, r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
