package cli

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// job is files that are checked together: a manifest alone, or a document of
// each kind at most.
type job struct {
	files map[profile.Kind]*checkedFile
	// subjects are those of the files that are reported on and fixed. The rest
	// are there to check them against.
	subjects []*checkedFile
}

// plan groups the files, so that each is the subject of one job. A table that
// --mig names serves every profile.
func (v *validation) plan() (jobs []job, err error) {
	var shared *checkedFile
	if v.flags.mig != "" {
		if shared, err = v.open(v.flags.mig); err != nil {
			return nil, err
		}
	}
	claimed := map[*checkedFile]bool{}
	for _, file := range v.named {
		if file.kind != profile.KindProfile || file == shared {
			continue
		}
		j, table := job{map[profile.Kind]*checkedFile{file.kind: file}, []*checkedFile{file}}, shared
		if table == nil && file.path != "-" {
			table = v.sibling(profile.SiblingTable(file.path))
		}
		if table != nil {
			j.files[profile.KindMIG], j.subjects = table, append(j.subjects, table)
		}
		claimed[file], claimed[table], jobs = true, true, append(jobs, j)
	}
	if shared != nil && len(jobs) == 0 && !v.failed {
		return nil, errors.New("--mig names the table of a profile, but no profile file is given")
	}
	boards := jobs
	for _, file := range v.named {
		if claimed[file] {
			continue
		}
		j := job{map[profile.Kind]*checkedFile{}, []*checkedFile{file}}
		if file.kind == profile.KindMIG {
			j.files[profile.KindProfile] = v.profileBeside(file, ".mig.yaml")
		} else if file.kind != "" {
			j.files[profile.KindProfile], j.files[profile.KindMIG] = v.boardOf(file, boards)
		}
		j.files[file.kind] = file
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// profileBeside returns the profile whose name is the file's without suffix, or nil.
func (v *validation) profileBeside(file *checkedFile, suffix string) *checkedFile {
	stem, ok := strings.CutSuffix(file.path, suffix)
	if !ok {
		return nil
	}
	for _, extension := range yamlExtensions {
		if found := v.sibling(stem + extension); found != nil && check.OpenManifest(found.Source) == nil {
			if kind, _ := check.Detect(found.Source); kind == profile.KindProfile {
				return found
			}
		}
	}
	return nil
}

// boardOf returns the board that overrides or a topology go with: the one that
// they are named after, or else the only one that is checked in their directory.
func (v *validation) boardOf(file *checkedFile, boards []job) (board, table *checkedFile) {
	board = v.profileBeside(file, "."+string(file.kind)+".yaml")
	boards = slices.DeleteFunc(slices.Clone(boards), func(j job) bool {
		other := j.files[profile.KindProfile]
		return board != nil && other != board || filepath.Dir(other.path) != filepath.Dir(file.path)
	})
	switch {
	case len(boards) == 1:
		return boards[0].files[profile.KindProfile], boards[0].files[profile.KindMIG]
	case board != nil:
		return board, v.sibling(profile.SiblingTable(board.path))
	}
	return nil, nil
}

func (j job) input() (in check.Input) {
	for _, kind := range profile.Kinds() {
		*in.Source(kind) = j.files[kind].source()
	}
	return in
}

func (j job) subjectNames() (names []string) {
	for _, file := range j.subjects {
		names = append(names, file.Name)
	}
	return names
}

// findings checks the job's files. Its boards become nodes of the fleet, unless that is nil.
func (j job) findings(fleet *check.Fleet) []finding.Finding {
	switch file := j.subjects[0]; {
	case file.note != "":
		return []finding.Finding{{
			Span: profile.Locator(file.Name, "")(0, 0), Rule: ruleid.NotChecked, Severity: finding.Hint, Mokka: finding.Accepts, Message: file.note,
		}}
	case file.kind == "":
		return fleet.Check(file.takeManifest())
	case file.kind != profile.KindProfile:
		fleet = nil // the profile is there only to check against
	}
	// A changed table can break its profile's MIG block, and cannot be judged
	// beside a profile that does not parse.
	names, tableAlone := j.subjectNames(), j.subjects[0].kind == profile.KindMIG
	return slices.DeleteFunc(fleet.Run(j.input()).Findings, func(f finding.Finding) bool {
		return !slices.Contains(names, f.File) && (!tableAlone || !strings.HasPrefix(f.Rule, "mig-") && f.Rule != ruleid.Syntax)
	})
}

// check runs the jobs. All fixing comes first, since jobs can share a file.
func (v *validation) check(jobs []job) *report.Report {
	result := &report.Report{}
	if v.flags.fix {
		for _, j := range jobs {
			if fixed, err := j.fix(); err != nil {
				v.fail(err)
			} else {
				result.Fixed += fixed
			}
		}
	}
	var fleet *check.Fleet
	if v.flags.fleet {
		fleet = &check.Fleet{}
	}
	subjects := map[*checkedFile]bool{}
	found := make([][]finding.Finding, len(jobs))
	for i, j := range jobs {
		found[i] = j.findings(fleet)
		for _, file := range j.subjects {
			subjects[file] = true
		}
	}
	result.Findings, result.Files = finding.Sort(slices.Concat(found...)), len(subjects)
	if v.flags.format == "text" && !v.flags.fix {
		result.Fixable = countFixable(jobs, found)
	}
	result.Texts = v.quotedTexts(result.Findings)
	return result
}

// quotedTexts returns the text of each file that the findings or their fixes point into.
func (v *validation) quotedTexts(findings []finding.Finding) map[string]string {
	texts := map[string]string{}
	for _, f := range findings {
		texts[f.File] = ""
		for _, related := range f.Related {
			texts[related.File] = ""
		}
		if f.Fix != nil {
			for _, change := range f.Fix.Changes() {
				texts[change.File] = ""
			}
		}
	}
	for _, file := range v.files {
		if _, quoted := texts[file.Name]; quoted {
			texts[file.Name], _, _ = profile.ReadText(file.Data)
		}
	}
	return texts
}
