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
// no other draws an error or a warning. Each "-- fixed" is text that the files
// hold after Mend; with none, Mend changes nothing. Each "-- suggested" is text
// that they hold only once one of the remaining suggestions is taken as well.
type slip struct {
	name             string
	input            Input
	fixed, suggested []string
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
				if kind, body, _ := strings.Cut(section, "\n"); kind == "fixed" {
					s.fixed = append(s.fixed, body)
				} else if kind == "suggested" {
					s.suggested = append(s.suggested, body)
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

// holds reports whether the files, without their marks, have a text. A number in it must be there whole.
func holds(in Input, want string) bool {
	text := regexp.MustCompile(` *# <-- .*`).ReplaceAllString(allText(in), "")
	if last := want[len(want)-1]; last >= '0' && last <= '9' {
		return regexp.MustCompile(regexp.QuoteMeta(want) + `\D`).MatchString(text)
	}
	return strings.Contains(text, want)
}

func withFix(tb testing.TB, in Input, f finding.Finding) Input {
	tb.Helper()
	s, err := applyFixes([]profile.Source{in.Profile, in.Table, in.Overrides, in.Topology}, []finding.Finding{f})
	if err != nil {
		tb.Fatalf("%v: %v", f, err)
	}
	return Input{s[0], s[1], s[2], s[3]}
}

func TestSlipsAreFixedAsExpected(t *testing.T) {
	for _, s := range slips(t) {
		fixed, count := Mend(s.input)
		text := allText(fixed)
		if len(s.fixed) == 0 && (count > 0 || text != allText(s.input)) {
			t.Errorf("%s: no fix is safe, but the text became:\n%s", s.name, text)
		}
		for _, want := range s.fixed {
			if !holds(fixed, want) {
				t.Errorf("%s: no\n%s\nin:\n%s", s.name, want, text)
			}
		}
		for _, want := range s.suggested {
			gives := func(f finding.Finding) bool { return f.Fix != nil && !f.Fix.Safe && holds(withFix(t, fixed, f), want) }
			if holds(fixed, want) || !slices.ContainsFunc(Run(fixed).Findings, gives) {
				t.Errorf("%s: it does not take a suggestion to get\n%s\nin:\n%s", s.name, want, text)
			}
		}
		if got, want := strings.Count(text, "#"), strings.Count(allText(s.input), "#"); got != want {
			t.Errorf("%s: %d comments became %d:\n%s", s.name, want, got, text)
		}
		if _, again := Mend(fixed); again > 0 {
			t.Errorf("%s: a second run makes %d more fixes", s.name, again)
		}
	}
}

func TestFixingKeepsEncodingAndLineEnds(t *testing.T) {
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
