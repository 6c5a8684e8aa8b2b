package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/native"
)

// Both programs run with the engine's clock stopped here, a day after the driver loaded.
var (
	pinned = time.Date(2021, 3, 4, 5, 6, 7, 0, time.UTC)
	loaded = pinned.Add(-25 * time.Hour)
)

// pair is one set of documents on two machines, one for each program, so that
// a setter run by one does not show to the other.
type pair struct {
	t            *testing.T
	files        nativetest.Files
	theirs, ours *nativetest.Machine
}

func newPair(t *testing.T, files nativetest.Files) *pair {
	t.Helper()
	nativetest.SMIPath(t, "550")
	p := &pair{t: t, files: files, theirs: nativetest.NewMachine(t, files), ours: nativetest.NewMachine(t, files)}
	for _, m := range []*nativetest.Machine{p.theirs, p.ours} {
		m.Setenv("BOARDSMITH_TIME", pinned.Format(time.RFC3339))
		m.Setenv("MOCK_NVML_EPOCH", fmt.Sprint(loaded.Unix()))
		m.Setenv("BOARDSMITH_SEED", "7")
	}
	return p
}

// runOurs runs engine/smi on a fresh node, as a new process would have. It waits for no round.
func (p *pair) runOurs(args []string) nativetest.Result {
	p.t.Helper()
	return p.runOursOn(smi.Host{Wait: func(time.Duration) bool { return true }}, args)
}

func (p *pair) runOursOn(host smi.Host, args []string) nativetest.Result {
	p.t.Helper()
	node, err := native.Open(native.Machine{Getenv: func(name string) string {
		for _, variable := range slices.Backward(p.ours.Env) {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	}})
	if err != nil {
		p.t.Fatal(err)
	}
	result := host.Run(node, args, smi.Options{Layout: smi.Layout550})
	return nativetest.Result{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.Status}
}

// runTheirs runs NVIDIA's program, and puts the pinned time where it printed the wall clock's.
func (p *pair) runTheirs(args []string) nativetest.Result {
	p.t.Helper()
	start := time.Now().Add(-time.Second)
	result := p.theirs.SMI("550", args...)
	result.Stdout = pinTimes(result.Stdout, start)
	return result
}

// pinTimes puts the pinned time for each time since start.
func pinTimes(text string, start time.Time) string {
	for format, pattern := range stamps {
		text = pattern.ReplaceAllStringFunc(text, func(stamp string) string {
			if at, err := time.Parse(format, stamp); err == nil && at.After(start) && !at.After(time.Now()) {
				return pinned.Format(format)
			}
			return stamp
		})
	}
	return text
}

var stamps = map[string]*regexp.Regexp{
	time.ANSIC:                regexp.MustCompile(`\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}`),
	"2006/01/02 15:04:05.000": regexp.MustCompile(`\d{4}/\d\d/\d\d \d\d:\d\d:\d\d\.\d{3}`),
	"20060102    15:04:05":    regexp.MustCompile(`\d{8}    \d\d:\d\d:\d\d`),
	"20060102, 15:04:05":      regexp.MustCompile(`\d{8}, \d\d:\d\d:\d\d`),
}

// agree runs command lines, split at spaces, under both programs.
func (p *pair) agree(commands ...string) {
	p.t.Helper()
	for _, command := range commands {
		p.agreeOn(strings.Fields(command)...)
	}
}

// agreeOn fails the test unless both programs print the same bytes and exit
// alike. It returns what NVIDIA's gave.
func (p *pair) agreeOn(args ...string) nativetest.Result {
	p.t.Helper()
	theirs, ours := p.runTheirs(args), p.runOurs(args)
	if theirs != ours {
		p.t.Errorf("nvidia-smi %.200s\n%s", strings.Join(args, " "), difference(transcript(theirs), transcript(ours)))
		p.keepFiles()
	}
	return theirs
}

// keepFiles leaves the documents where "go test -artifacts" keeps them.
func (p *pair) keepFiles() {
	p.t.Helper()
	write(p.t, p.t.ArtifactDir()+"/config.yaml", p.files.Profile)
	if p.files.Table != "" {
		write(p.t, p.t.ArtifactDir()+"/config.mig.yaml", p.files.Table)
	}
}

func transcript(r nativetest.Result) string {
	return fmt.Sprintf("%s--- standard error\n%s--- exit status %d\n", r.Stdout, r.Stderr, r.Status)
}

// difference shows where two texts first part.
func difference(want, got string) string {
	wantLines, gotLines := strings.SplitAfter(want, "\n"), strings.SplitAfter(got, "\n")
	line := 0
	for line < min(len(wantLines), len(gotLines))-1 && wantLines[line] == gotLines[line] {
		line++
	}
	column := 0
	for column < min(len(wantLines[line]), len(gotLines[line])) && wantLines[line][column] == gotLines[line][column] {
		column++
	}
	// A row of CSV runs to thousands of bytes.
	from := max(column-90, 0)
	return fmt.Sprintf("line %d, column %d, field %d, after %.100q\nNVIDIA %.180q\nours   %.180q", line+1, column+1,
		strings.Count(wantLines[line][:column], ", ")+1, wantLines[max(line-1, 0)], wantLines[line][from:], gotLines[line][from:])
}
