package check

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

//go:embed testdata
var testdata embed.FS

// files returns the test data that matches a pattern, by name.
func files(tb testing.TB, pattern string) map[string]string {
	tb.Helper()
	names, err := fs.Glob(testdata, "testdata/"+pattern)
	if err != nil || len(names) == 0 {
		tb.Fatalf("no test data matches %s (%v)", pattern, err)
	}
	texts := map[string]string{}
	for _, name := range names {
		data, err := testdata.ReadFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		texts[path.Base(name)] = string(data)
	}
	return texts
}

// grave returns the errors and warnings.
func grave(found []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(found), func(f finding.Finding) bool { return f.Severity == finding.Hint })
}

func listed(found []finding.Finding) (text string) {
	for _, f := range found {
		text += "\n" + f.String()
	}
	return text
}

func allText(in Input) (text string) {
	for _, kind := range profile.Kinds() {
		text += string(in.Source(kind).Data)
	}
	return text
}

// slip is a case from testdata/slips. After its "== name" comes a profile, which
// gets a head unless it has a system, and then any of "-- mig", "-- overrides"
// and "-- topology". A line marked "# <-- severity rule" draws that finding, and
// no other draws an error or a warning. Each "-- mended" is text that the files
// hold after Mend; with none, Mend changes nothing.
type slip struct {
	name   string
	input  Input
	mended []string
}

func slips(tb testing.TB) (all []slip) {
	tb.Helper()
	for _, text := range files(tb, "slips/*.txt") {
		for _, text := range strings.Split("\n"+strings.ReplaceAll(text, "<NBSP>", "\u00A0"), "\n== ")[1:] {
			sections := strings.Split(strings.TrimRight(text, "\n"), "\n-- ")
			name, board, _ := strings.Cut(sections[0], "\n")
			if board != "" && !strings.Contains(board, "driver_ver") {
				board = head + "\n" + board
			}
			s := slip{name: name}
			if board != "" {
				s.input.Profile = profile.Source{Name: "profile", Data: []byte(board + "\n")}
			}
			for _, section := range sections[1:] {
				if kind, body, _ := strings.Cut(section, "\n"); kind == "mended" {
					s.mended = append(s.mended, body)
				} else {
					*s.input.Source(profile.Kind(kind)) = profile.Source{Name: kind, Data: []byte(body + "\n")}
				}
			}
			all = append(all, s)
		}
	}
	return all
}

func TestSlipsDrawTheirMarkedFindingsAndNoOthers(t *testing.T) {
	for _, s := range slips(t) {
		var want, got []string
		for _, kind := range profile.Kinds() {
			for i, line := range strings.Split(string(s.input.Source(kind).Data), "\n") {
				if _, mark, ok := strings.Cut(line, "# <-- "); ok {
					want = append(want, fmt.Sprintf("%s:%d %s", kind, i+1, mark))
				}
			}
		}
		found := grave(Run(s.input).Findings)
		for _, f := range found {
			got = append(got, fmt.Sprintf("%s:%d %s %s", f.File, f.Start.Line, f.Severity, f.Rule))
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: want %q, got:%s", s.name, want, listed(found))
		}
	}
}

func TestSlipsAreMendedAsExpected(t *testing.T) {
	for _, s := range slips(t) {
		mended, count := Mend(s.input)
		text := allText(mended)
		if len(s.mended) == 0 && (count > 0 || text != allText(s.input)) {
			t.Errorf("%s: the mend is not clear, but the text became:\n%s", s.name, text)
		}
		for _, want := range s.mended {
			if !strings.Contains(regexp.MustCompile(` *# <-- .*`).ReplaceAllString(text, ""), want) {
				t.Errorf("%s: no\n%s\nin:\n%s", s.name, want, text)
			}
		}
		if got, want := strings.Count(text, "#"), strings.Count(allText(s.input), "#"); got != want {
			t.Errorf("%s: %d comments became %d:\n%s", s.name, want, got, text)
		}
		if _, again := Mend(mended); again > 0 {
			t.Errorf("%s: a second mend makes %d more fixes", s.name, again)
		}
	}
}

func TestMendingKeepsEncodingAndLineEnds(t *testing.T) {
	saved := func(in Input, encoding profile.Encoding) Input {
		for _, kind := range profile.Kinds() {
			if source := in.Source(kind); source.Name != "" {
				source.Data = encoding.Bytes("\uFEFF" + strings.ReplaceAll(string(source.Data), "\n", "\r\n"))
			}
		}
		return in
	}
	for _, s := range slips(t) {
		plain, _ := Mend(s.input)
		for _, encoding := range []profile.Encoding{profile.UTF8, profile.UTF16LE} {
			if got, _ := Mend(saved(s.input, encoding)); allText(got) != allText(saved(plain, encoding)) {
				t.Errorf("%s in encoding %d: got %q", s.name, encoding, allText(got))
			}
			if got, want := listed(Run(saved(s.input, encoding)).Findings), listed(Run(s.input).Findings); got != want {
				t.Errorf("%s in encoding %d: got%s\nwant%s", s.name, encoding, got, want)
			}
		}
	}
}
