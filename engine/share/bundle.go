package share

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

const noteName = "README.txt"

// files returns the workspace's documents that are not blank, under the names
// that the library looks for.
func (w *Workspace) files() []profile.Source {
	var files []profile.Source
	for _, kind := range Kinds() {
		if source := w.Source(kind); source.Name != "" {
			files = append(files, source)
		}
	}
	return files
}

// Bundle returns a zip of the documents that are not blank, with a note on loading them.
// The same workspace always gives the same bytes.
func Bundle(w Workspace) (profile.Source, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range append(w.files(), profile.Source{Name: noteName, Data: []byte(note(&w))}) {
		header := &zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(file.Data)
		}
		if err != nil {
			return profile.Source{}, err
		}
	}
	err := archive.Close()
	name := w.FileName(profile.KindProfile)
	return profile.Source{Name: strings.TrimSuffix(name, path.Ext(name)) + ".zip", Data: out.Bytes()}, err
}

// IsBundle reports whether a file is a zip.
func IsBundle(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// ReadBundle returns the YAML files in a zip, without their folders. Of a file
// past the size limit it reads just enough for ReadDocument to report that.
func ReadBundle(bundle profile.Source) ([]profile.Source, error) {
	damaged := func(err error) error {
		return fmt.Errorf("%s is cut off or damaged (%w)", wording.Quote(bundle.Name), err)
	}
	archive, err := zip.NewReader(bytes.NewReader(bundle.Data), int64(len(bundle.Data)))
	if err != nil {
		return nil, damaged(err)
	}
	var files []profile.Source
	for _, entry := range archive.File {
		name := path.Base(entry.Name)
		// macOS adds a "._" file beside each one that it zips.
		if ext := strings.ToLower(path.Ext(name)); ext != ".yaml" && ext != ".yml" && ext != ".json" || strings.HasPrefix(name, ".") {
			continue
		}
		if len(files) == len(Kinds()) {
			return nil, fmt.Errorf("%s holds more than a profile, its MIG table and its overrides; unpack it and open those", wording.Quote(bundle.Name))
		}
		data, err := readEntry(entry)
		if err != nil {
			return nil, damaged(err)
		}
		files = append(files, profile.Source{Name: name, Data: data})
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no YAML file", wording.Quote(bundle.Name))
	}
	return files, nil
}

func readEntry(entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, profile.MaxDocumentBytes+1))
}

func note(w *Workspace) string {
	var out strings.Builder
	out.WriteString("A GPU board for a mock NVML, exported from Boardsmith.\n\n")
	about := map[profile.Kind]string{
		profile.KindProfile:   "the profile",
		profile.KindMIG:       "its MIG table, found by its name beside the profile",
		profile.KindOverrides: "settings that lie on top of the profile",
	}
	for _, kind := range Kinds() {
		if !w.Document(kind).Blank() {
			fmt.Fprintf(&out, "  %s: %s\n", w.FileName(kind), about[kind])
		}
	}
	name := w.FileName(profile.KindProfile)
	fmt.Fprintf(&out, `
To run a program on this board, keep the files in one folder and, from there:

  export MOCK_NVML_CONFIG="$PWD/%s"
  export MOCK_NVML_OVERRIDES="$PWD/%s"
  LD_LIBRARY_PATH=/folder/with/the/library nvidia-smi

The library is libnvidia-ml.so.1, from Boardsmith or from Mokka.

To check the files:

  boardsmith validate .
`, name, overridesName)
	return out.String()
}
