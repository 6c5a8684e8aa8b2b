package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/chart/unwrap"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Files are documents that were opened together, at most one of each kind.
type Files map[profile.Kind]File

// File is an opened document. Pasted text has no name.
type File struct {
	Name string
	share.Document
}

// noun returns what the page calls a kind of document, within a sentence.
func noun(kind profile.Kind) string {
	if kind == profile.KindMIG {
		return "MIG table"
	}
	return string(kind)
}

// ReadFiles tells files apart by their content, and unpacks exported zips,
// ConfigMaps and Helm values.
func ReadFiles(sources []profile.Source) (Files, error) {
	files := Files{}
	if documents := slices.DeleteFunc(slices.Clone(sources), besideDocuments); len(documents) > 0 {
		sources = documents
	}
	for _, source := range sources {
		members := []profile.Source{source}
		if share.IsBundle(source.Data) {
			var err error
			if members, err = share.ReadBundle(source); err != nil {
				return nil, err
			}
		}
		for _, member := range members {
			if err := files.add(member); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// besideDocuments reports whether a file is one that comes along with a board's
// in a folder, as an export's README and the system's hidden files do.
func besideDocuments(source profile.Source) bool {
	name := strings.ToLower(source.Name)
	return strings.HasPrefix(name, ".") || slices.Contains([]string{"readme", "readme.txt", "readme.md", "thumbs.db", "desktop.ini"}, name)
}

func (files Files) add(source profile.Source) error {
	doc, err := share.ReadDocument(source)
	if err != nil {
		return err
	}
	kind, sure := check.Detect(source)
	switch manifest := check.OpenManifest(source); {
	case manifest != nil && (!sure || !manifest.Empty()):
		return files.unpack(manifest, source.Name)
	case unwrap.ForeignValues(source):
		return errors.New("these Helm values hold no profile under gpu.customConfig")
	case source.Name == "" && !sure:
		return errors.New("the pasted text is not a profile, a MIG table, overrides, a capture or a link; " +
			"to add it to a document, paste it in the editor")
	case !sure && strings.ContainsRune(doc.Text, 0):
		return fmt.Errorf("%s is not a text file", wording.Quote(source.Name))
	case kind == profile.KindTopology:
		return errors.New("a cluster topology has no place in the page; check it with `boardsmith validate`")
	}
	return files.put(kind, File{source.Name, doc})
}

func (files Files) put(kind profile.Kind, file File) error {
	if earlier, taken := files[kind]; taken {
		return fmt.Errorf("%s and %s each hold a board's %s; open one board at a time",
			wording.Quote(earlier.Name), wording.Quote(file.Name), noun(kind))
	}
	files[kind] = file
	return nil
}

// unpack adds the documents that a stream of Kubernetes objects or Helm values carries.
func (files Files) unpack(manifest *check.Manifest, name string) error {
	carried, whole := manifest.Unpack()
	if !whole {
		return errors.New("this Kubernetes or Helm file cannot be read; " +
			"render it if it is a template, or find its fault with `boardsmith validate`")
	}
	before := len(files)
	for _, input := range carried {
		for _, kind := range share.Kinds() {
			source := input.Source(kind)
			// These keys are the same for every board, so the file's name says more.
			if name != "" && (source.Name == "customConfig.yaml" || source.Name == chart.OperatorKey) {
				source.Name = fleet.NameOf(name) + ".yaml"
			}
			if file := (File{source.Name, share.Document{Text: string(source.Data)}}); !file.Blank() {
				if err := files.put(kind, file); err != nil {
					return err
				}
			}
		}
	}
	if len(files) == before {
		return errors.New("this Kubernetes or Helm file holds no profile, MIG table or overrides")
	}
	return nil
}

// Onto returns a workspace with the files in place of its documents.
func (files Files) Onto(state share.Workspace) share.Workspace {
	for kind, file := range files {
		*state.Document(kind) = file.Document
	}
	if file, ok := files[profile.KindProfile]; ok {
		state.Name = file.Name
	} else if state.Name == "" {
		state.Name = strings.Replace(files[profile.KindMIG].Name, ".mig.", ".", 1)
	}
	return state
}

// BelongTo reports whether the files add to the board in a workspace, rather
// than being another board. A profile joins a MIG table that is waiting for
// one. A table joins a profile of the user's own that has none or is its sibling.
func (files Files) BelongTo(state share.Workspace, builtIn bool) bool {
	_, hasProfile := files[profile.KindProfile]
	table, hasTable := files[profile.KindMIG]
	switch {
	case hasProfile:
		return !hasTable && state.Profile.Blank() && !state.Table.Blank()
	case hasTable:
		sibling := strings.EqualFold(files.Onto(share.Workspace{}).Name, state.Name) ||
			strings.EqualFold(table.Name, state.FileName(profile.KindMIG))
		return !builtIn && !state.Profile.Blank() && (state.Table.Blank() || sibling)
	}
	return true
}
