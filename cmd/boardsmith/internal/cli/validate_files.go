package cli

import (
	"bytes"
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
	"github.com/boardsmith-dev/boardsmith/internal/atomicfile"
)

// validation is one run of the validate command.
type validation struct {
	sys   System
	flags *validateFlags
	// files holds each file that was read under its absolute path, and standard
	// input under "-". named are those to check, in the order given.
	files map[string]*checkedFile
	named []*checkedFile
	// failed is set once a file could not be read or written.
	failed bool
}

// checkedFile is a file with its present content.
type checkedFile struct {
	profile.Source
	path string
	// kind is empty for a manifest.
	kind profile.Kind
}

func (f *checkedFile) source() profile.Source {
	if f == nil {
		return profile.Source{}
	}
	return f.Source
}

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
	source, err := v.sys.readSource(path)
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
			}
		}
		return nil
	})
}

// consider adds a file if it is of a known kind, or else if the user insists.
func (v *validation) consider(path string, insist bool) {
	file, err := v.open(path)
	if err != nil {
		v.fail(err)
		return
	}
	var known bool
	if manifest := check.OpenManifest(file.Source); manifest == nil {
		file.kind, known = check.Detect(file.Source)
	} else if known = !manifest.Empty(); !known && insist {
		v.fail(fmt.Errorf("%s is a ConfigMap or Helm values, but holds no profile; if it is a template, render it first", file.Name))
		return
	}
	if (known || insist) && !slices.Contains(v.named, file) {
		v.named = append(v.named, file)
	}
}

// save replaces a file's content if it has changed.
func (v *validation) save(file *checkedFile, data []byte) error {
	if file == nil || bytes.Equal(file.Data, data) {
		return nil
	}
	if file.path != "-" {
		if err := atomicfile.Write(file.path, data, 0o644); err != nil {
			return fmt.Errorf("%s is not fixed: %w", file.Name, err)
		}
	}
	file.Data = data
	return nil
}
