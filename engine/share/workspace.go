// Package share turns a workspace into a link or a set of files, and back.
//
// [Link] and [Open] write and read a link, and [Bundle] and [ReadBundle] a zip.
// Both forms keep every document byte for byte, with its line endings, byte
// order mark and encoding.
package share

import (
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// Workspace is everything that decides what the page shows.
type Workspace struct {
	// Name is the profile's file name. It may be anything: FileName makes it safe.
	Name string
	// Table is the MIG table. It and Overrides may be blank.
	Profile, Table, Overrides Document
	// Command is the nvidia-smi command line. Empty, it is the summary table.
	Command string
	// Layout is nvidia-smi's output layout. Empty, it follows the driver.
	Layout string
	// Seed is the seed of dynamic readings.
	Seed int64
	// Time is the simulated time. Zero, it is left to the reader.
	Time time.Time
	// Kubernetes holds the settings of that tab.
	Kubernetes Kubernetes
}

// Document is a file's exact content.
type Document struct {
	// Text is the file as UTF-8, with its byte order mark and line endings.
	Text string
	// Encoding is how the file stores that text.
	Encoding profile.Encoding
}

// ReadDocument returns a file as a Document, unless it is past the size limit
// or is UTF-16 that could not be written back as it came.
func ReadDocument(source profile.Source) (Document, error) {
	if len(source.Data) > profile.MaxDocumentBytes {
		return Document{}, fmt.Errorf("%s is larger than 1 MiB, the limit for a YAML document", wording.Quote(source.Name))
	}
	text, encoding, err := profile.ReadText(source.Data)
	if err != nil {
		return Document{}, fmt.Errorf("%s: %w", wording.Quote(source.Name), err)
	}
	return Document{text, encoding}, nil
}

// Bytes returns the file. Text that has lost its byte order mark is written as
// UTF-8, since nothing would know it for UTF-16.
func (d Document) Bytes() []byte {
	if bom.Len(d.Text) == 0 {
		return []byte(d.Text)
	}
	return d.Encoding.Bytes(d.Text)
}

// Blank reports whether the document has nothing but white space, which
// counts as having no such document.
func (d Document) Blank() bool { return strings.TrimLeft(bom.Strip(d.Text), " \t\r\n") == "" }

// Kinds lists the kinds of document that a workspace holds.
func Kinds() []profile.Kind {
	return []profile.Kind{profile.KindProfile, profile.KindMIG, profile.KindOverrides}
}

// Document returns the document of one of the Kinds, or nil for another.
func (w *Workspace) Document(kind profile.Kind) *Document {
	switch kind {
	case profile.KindProfile:
		return &w.Profile
	case profile.KindMIG:
		return &w.Table
	case profile.KindOverrides:
		return &w.Overrides
	}
	return nil
}

const (
	overridesName = "overrides.yaml"
	maxStemRunes  = 60
)

// FileName returns the name under which the library finds a document beside
// the profile. It has no folder and nothing that a shell would interpret.
func (w *Workspace) FileName(kind profile.Kind) string {
	switch kind {
	case profile.KindMIG:
		return profile.SiblingTable(w.FileName(profile.KindProfile))
	case profile.KindOverrides:
		return overridesName
	}
	stem, extension := path.Base(strings.ReplaceAll(w.Name, `\`, "/")), ".yaml"
	switch written := path.Ext(stem); strings.ToLower(written) {
	case ".yaml", ".yml", ".json":
		stem, extension = strings.TrimSuffix(stem, written), written
	}
	runes := []rune(strings.Join(strings.FieldsFunc(stem, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_'
	}), "-"))
	stem = strings.Trim(string(runes[:min(len(runes), maxStemRunes)]), ".-")
	if stem == "" || strings.EqualFold(stem+extension, overridesName) {
		stem = "board"
	}
	return stem + extension
}

// Source returns a document as the loaders take it: the zero Source if it is blank.
func (w *Workspace) Source(kind profile.Kind) profile.Source {
	doc := w.Document(kind)
	if doc == nil || doc.Blank() {
		return profile.Source{}
	}
	return profile.Source{Name: w.FileName(kind), Data: doc.Bytes()}
}
