package capture

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// styles matches the escapes that underline topo's heading and colour a prompt.
// A terminal's copy may have lost the escape character itself.
var styles = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]|(\^\[)?\[[04]m`)

// decode returns a file as plain UTF-8 with Unix line endings.
func decode(data []byte) (string, error) {
	// Without its byte order mark, UTF-16 shows in the zero half of each ASCII letter.
	if len(data) >= 4 && data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0 {
		data = append([]byte{0xFF, 0xFE}, data...)
	} else if len(data) >= 4 && data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0 {
		data = append([]byte{0xFE, 0xFF}, data...)
	}
	text, _, err := profile.ReadText(data)
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00A0", " ").Replace(bom.Strip(strings.ToValidUTF8(text, "\uFFFD")))
	return unstyle(text), err
}

// unstyle works line by line, so that the pattern runs on few of them.
func unstyle(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.Contains(line, "\x1b") || strings.Contains(line, "[4m") {
			line = styles().ReplaceAllString(line, "")
		}
		plain.WriteString(line)
	}
	return plain.String()
}

// scanner hands out the lines of a file.
type scanner struct {
	rest string
	// line is the number of the last line taken.
	line int
}

// raw returns the next line with its indentation, without taking it.
func (s *scanner) raw() string {
	line, _, _ := strings.Cut(s.rest, "\n")
	return line
}

func (s *scanner) peek() string { return strings.TrimSpace(s.raw()) }

func (s *scanner) next() (line string) {
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	s.line++
	return strings.TrimSpace(line)
}

// skipBlank passes over empty lines, which a paste can put between all others.
func (s *scanner) skipBlank() {
	for s.rest != "" && s.peek() == "" {
		s.next()
	}
}

// errorf reports a fault in the line last taken.
func (s *scanner) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
}
