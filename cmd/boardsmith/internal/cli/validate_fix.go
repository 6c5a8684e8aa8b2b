package cli

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
)

// fixed returns the new content of each file that the job's safe fixes change,
// and their number. It fails if any of those files may not be written.
func (j job) fixed() (contents map[*checkedFile][]byte, count int, err error) {
	if j.subjects[0].note != "" {
		return nil, 0, nil
	}
	contents = map[*checkedFile][]byte{}
	keep := func(file *checkedFile, data []byte) {
		if file == nil || bytes.Equal(file.Data, data) {
			return
		}
		if contents[file] = data; file.path != "-" && err == nil {
			err = atomicfile.Check(file.path)
		}
	}
	if file := j.files[""]; file != nil {
		var source profile.Source
		source, count = file.takeManifest().Mend()
		keep(file, source.Data)
	} else {
		var in check.Input
		in, count = check.Mend(j.input(), j.subjectNames()...)
		for _, kind := range profile.Kinds() {
			keep(j.files[kind], in.Source(kind).Data)
		}
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s is not fixed: %w", j.subjects[0].Name, err)
	}
	return contents, count, nil
}

// fix applies a job's safe fixes to its files and returns their number.
func (j job) fix() (int, error) {
	contents, count, err := j.fixed()
	for file, data := range contents {
		if file.path != "-" {
			if err := atomicfile.Write(file.path, data, 0o644); err != nil {
				return 0, err
			}
		}
		file.Data = data
	}
	return count, err
}

// A dry run checks the files again after each round of fixes. Past these sizes that would keep the user waiting.
const (
	maxDryRunBytes = 64 << 10
	maxDryRunFixes = 50
)

// countFixable returns how many fixes --fix would make, or [report.Uncounted].
// found holds each job's findings.
func countFixable(jobs []job, found [][]finding.Finding) (total int) {
	for i, j := range jobs {
		safe := len(slices.DeleteFunc(slices.Clone(found[i]), func(f finding.Finding) bool { return !f.Automatic() }))
		if safe == 0 {
			continue
		}
		if safe > maxDryRunFixes || slices.ContainsFunc(j.subjects, func(file *checkedFile) bool { return len(file.Data) > maxDryRunBytes }) {
			return report.Uncounted
		}
		// A file that may not be written gets no fix.
		contents, count, _ := j.fixed()
		total += count
		// Later jobs may share a file, and must see it fixed.
		for file, data := range contents {
			defer func(original []byte) { file.Data = original }(file.Data)
			file.Data = data
		}
	}
	return total
}
