package differential

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// The captures that the later layouts are held to are not in the repository.
// Snapshots of our own output guard those layouts in a checkout without them.

var update = flag.Bool("update", false, "rewrite testdata/snapshots with what engine/smi prints")

// snapshot returns a transcript of the commands that show where layouts differ.
func snapshot(t *testing.T, layout smi.Layout, driver string) string {
	t.Helper()
	var text strings.Builder
	add := func(files nativetest.Files, commands ...string) {
		files.Profile = strings.ReplaceAll(files.Profile, "550.163.01", driver)
		for _, command := range commands {
			result := render(t, files, layout, command)
			fmt.Fprintf(&text, "$ nvidia-smi %s\n%s%s[exit status %d]\n", command, result.Stdout, result.Stderr, result.Status)
		}
	}
	add(recordedFiles(t), "", "--version", "-q -i 0", "-q -x -i 1", "-q -i 2 -d ECC,TEMPERATURE,ACCOUNTING")
	add(wiredFiles(t), "mig -lgip -i 0,1", "mig -lgi", "nvlink -s", "-i 0,1 -lgc tdp,unlimited")

	// A row of CSV is unreadable in a diff, so each field gets a line.
	files := recordedFiles(t)
	files.Profile = strings.ReplaceAll(files.Profile, "550.163.01", driver)
	var fields []string
	for _, offer := range smi.Complete(nil, []string{"--query-gpu", ""}) {
		if render(t, files, layout, "-i 9 --format=csv --query-gpu="+offer.Text).Status != 2 {
			fields = append(fields, offer.Text)
		}
	}
	header, row, _ := strings.Cut(render(t, files, layout, "-i 0 --format=csv --query-gpu="+strings.Join(fields, ",")).Stdout, "\n")
	values := strings.Split(strings.TrimSuffix(row, "\n"), ", ")
	for i, heading := range strings.Split(header, ", ") {
		if name, _, _ := strings.Cut(heading, " "); name == fields[i] {
			fmt.Fprintf(&text, "%s = %s\n", heading, values[i])
		} else {
			fmt.Fprintf(&text, "%s is %s\n", fields[i], name)
		}
	}
	return text.String()
}

func compareSnapshot(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/snapshots/" + name
	if *update {
		write(t, path, got)
	}
	if want := string(testenv.Read(t, path)); got != want {
		t.Errorf("%s differs; if that is meant, run go test ./tests/differential -run Snapshots -update\n%s", path, difference(want, got))
	}
}

// linesOnlyIn lists, with their numbers, the lines of a text that another lacks.
func linesOnlyIn(sign, text, other string) string {
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		spare[line]++
	}
	var only strings.Builder
	for number, line := range slices.Collect(strings.Lines(text)) {
		if spare[line]--; spare[line] < 0 {
			fmt.Fprintf(&only, "%s%d %s", sign, number+1, line)
		}
	}
	return only.String()
}

// The first snapshot is whole, and each of the others has what differs from the one before.
func TestSnapshots(t *testing.T) {
	t.Parallel()
	before := snapshot(t, smi.Layout580, "580.105.08")
	compareSnapshot(t, "580.txt", before)
	for _, layout := range smi.Layouts()[1:] {
		// This driver also brings the 580 layout its later rows.
		now := snapshot(t, layout, "580.173.02")
		compareSnapshot(t, string(layout)+".diff", linesOnlyIn("-", before, now)+linesOnlyIn("+", now, before))
		before = now
	}
}
