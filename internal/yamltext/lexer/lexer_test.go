package lexer

import (
	"fmt"
	"strings"
	"testing"
)

func TestLinesAreSplitAsYAMLSplitsThem(t *testing.T) {
	// A token is the first letter of its kind and its text. Punctuation stands for itself.
	letters := map[Kind]string{Plain: "p", Quoted: "q", Property: "a", Comment: "c"}
	for text, want := range map[string]string{
		"  - - name: Bob's GPU#1  # why":    "-|-|pname|:|pBob's GPU#1|c# why",
		`a: "x \" # y" # z`:                 `pa|:|q"x \" # y"|c# z`,
		`a: 'it''s' `:                       `pa|:|q'it''s'`,
		"a: 0000:17:00.0, [b]":              "pa|:|p0000:17:00.0, [b]",
		"a: &x !t {b: [1, -2], c:3}":        "pa|:|a&x|a!t|{|pb|:|[|p1|,|p-2|]|,|pc:3|}",
		`{"a":"b"}`:                         `{|q"a"|:|q"b"|}`,
		"-1: - b":                           "p-1|:|p- b",
		"a: [1,\n  2]\nb: c, d":             "pa|:|[|p1|,|p2|]|pb|:|pc, d",
		"a: \"one\n  # two\" # three\nb:\t": `pa|:|q"one|q# two"|c# three|pb|:`,
		`a: "x\`:                            `pa|:|q"x\`,
	} {
		var l Lexer
		var got []string
		for line := range strings.SplitSeq(text, "\n") {
			for token := range l.Tokens(line) {
				got = append(got, fmt.Sprint(letters[token.Kind], token.Text(line)))
			}
		}
		if got := strings.Join(got, "|"); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
