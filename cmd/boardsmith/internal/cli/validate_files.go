package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/cmd/boardsmith/internal/report"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/native"
)

// validation is one run of the validate command.
type validation struct {
	sys   System
	flags *validateFlags
	// files holds each file that was read under its absolute path, and standard
	// input under "-". named are those to check, in the order given.
	files map[string]*checkedFile
	named []*checkedFile
	// found is set once a file is recognised or asked for by name, and failed once one
	// could not be read or written.
	found, failed bool
}

// checkedFile is a file with its present content.
type checkedFile struct {
	profile.Source
	path string
	// kind is empty for a manifest, and for a file that has only a note.
	kind profile.Kind
	// note says why the file is not checked, if it is not.
	note string
	// manifest is kept for the first file, until it is checked or fixed. Keeping every file's would take too much memory.
	manifest *check.Manifest
	// named is set once the file is among those to check.
	named bool
}

func (f *checkedFile) source() profile.Source {
	if f == nil {
		return profile.Source{}
	}
	return f.Source
}

// takeManifest returns the documents in a file that is known to be a manifest.
func (f *checkedFile) takeManifest() *check.Manifest {
	kept := f.manifest
	if f.manifest = nil; kept != nil {
		return kept
	}
	return check.OpenManifest(f.Source)
}

// maxScanBytes is how much of a file is searched for a sign that it is ours, so that one
// past the limit for a document is refused and not passed over.
const maxScanBytes = 16 << 20

var yamlExtensions = []string{".yaml", ".yml", ".json"}

func (v *validation) fail(err error) {
	v.failed = true
	fmt.Fprintln(v.sys.Stderr, "boardsmith:", report.Printable(err.Error()))
}

// open returns the file at path, reading it only once, since it may be a pipe.
func (v *validation) open(path string) (*checkedFile, error) {
	key := path
	if absolute, err := filepath.Abs(path); err == nil && path != "-" {
		key = absolute
	}
	if file := v.files[key]; file != nil {
		return file, nil
	}
	if path == "" {
		return nil, errors.New("a file's name is empty")
	}
	source, err := v.sys.read(path, maxScanBytes)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		source.Name = v.flags.stdinName
	}
	v.files[key] = &checkedFile{Source: source, path: path}
	return v.files[key], nil
}

// sibling is open for a file that need not exist.
func (v *validation) sibling(path string) *checkedFile {
	file, err := v.open(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.fail(err)
	}
	return file
}

// collect adds the files that an argument stands for.
func (v *validation) collect(arg string) {
	if info, err := os.Stat(arg); arg == "-" || err != nil || !info.IsDir() {
		v.consider(arg, !v.flags.skipUnknown)
		return
	}
	// With a separator at its end, a link to a directory is followed.
	root := arg + string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			v.fail(err)
		case entry.IsDir():
			if path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
				return filepath.SkipDir
			}
		case slices.Contains(yamlExtensions, strings.ToLower(filepath.Ext(path))):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				v.consider(path, false)
			} else if err != nil && chart.KindByName(path) != "" {
				v.fail(err) // a link that leads nowhere
			}
		}
		return nil
	})
}

// consider adds a file if it is ours by its content or its name, or else if the user insists.
func (v *validation) consider(path string, insist bool) {
	file, err := v.open(path)
	if err != nil {
		v.fail(err)
		return
	}
	if file.named && !insist {
		return
	}
	var known, noted bool
	switch manifest := check.OpenManifest(file.Source); {
	case manifest == nil && insist && unwrap.OtherObject(file.Source):
		v.fail(fmt.Errorf("%s is a Kubernetes object, but its kind is not ConfigMap", file.Name))
		return
	case manifest == nil:
		known = file.classify(insist)
		noted = file.note != ""
	case !manifest.Empty():
		if known = true; len(v.named) == 0 {
			file.manifest = manifest
		}
	case insist:
		v.fail(fmt.Errorf("%s is a ConfigMap or Helm values, but holds no profile; if it is a template, render it first", file.Name))
		return
	default:
		if noted = len(manifest.Check()) > 0; !noted && unwrap.Conceals(file.Source) {
			noted, file.note = true, concealedNote
		}
	}
	v.found = v.found || known || insist
	if (known || insist || noted) && !file.named {
		file.named, v.named = true, append(v.named, file)
	}
	if len(file.Data) > profile.MaxDocumentBytes && !file.named {
		file.Data = slices.Clone(file.Data[:profile.MaxDocumentBytes+1]) // no more of it will be needed
	}
}

const concealedNote = "this file has the keys of a profile or a MIG table, " +
	"but not at its top, in a ConfigMap's data or in gpu.customConfig, so they are not checked"

// classify gives a file that is no manifest its kind, or else a note if it is not to be
// passed over in silence. It reports whether the file is known to be ours.
func (f *checkedFile) classify(insist bool) (known bool) {
	f.kind, known = check.Detect(f.Source)
	f.note = ""
	switch {
	case known:
	case insist && unwrap.ForeignValues(f.Source):
		f.note = "these Helm values hold no profile and nothing else that is particular to Mokka's chart, so they are not checked; " +
			"if they are for that chart, name its board in gpu.profile"
	case insist:
	// Detect reads no further than the limit, which the check will name.
	case len(f.Data) > profile.MaxDocumentBytes && unwrap.Conceals(f.Source), f.hasTable() && !unwrap.ForeignValues(f.Source):
		f.kind, known = profile.KindProfile, true
	case chart.KindByName(f.path) != "":
		f.note = "this file is named like one of Mokka's documents but does not read like one, so it is not checked"
	case unwrap.Conceals(f.Source):
		f.note = concealedNote
	case len(f.Data) > maxScanBytes:
		f.note = fmt.Sprintf("this file is not checked: its first %d MiB hold no profile, and the rest was not read", maxScanBytes>>20)
	}
	if f.note != "" {
		f.kind = ""
	}
	return known
}

// hasTable reports whether there is a MIG table that would go with the file as a profile.
func (f *checkedFile) hasTable() bool {
	table, err := native.ReadOptional(profile.SiblingTable(f.path))
	if err != nil || table.Name == "" {
		return false
	}
	kind, sure := check.Detect(table)
	return sure && kind == profile.KindMIG
}
