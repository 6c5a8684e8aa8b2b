package share

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestABundleHoldsEachDocumentByteForByte(t *testing.T) {
	w := Workspace{
		Name:      "rack.yml",
		Profile:   Document{Text: "\uFEFFa: 1\r\nb: caf\xe9\n"},
		Table:     Document{"\uFEFFb\n", profile.UTF16BE},
		Overrides: Document{"all: {}", profile.UTF16LE},
	}
	bundle, err := Bundle(w)
	if err != nil || bundle.Name != "rack.zip" || !IsBundle(bundle.Data) {
		t.Fatalf("%s, %v", bundle.Name, err)
	}
	got, err := ReadBundle(bundle)
	want := []profile.Source{
		{Name: "rack.yml", Data: []byte("\xef\xbb\xbfa: 1\r\nb: caf\xe9\n")},
		{Name: "rack.mig.yaml", Data: []byte("\xfe\xff\x00b\x00\n")},
		{Name: "overrides.yaml", Data: []byte("all: {}")},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	archive, _ := zip.NewReader(bytes.NewReader(bundle.Data), int64(len(bundle.Data)))
	if note, _ := fs.ReadFile(archive, noteName); !strings.Contains(string(note), `MOCK_NVML_CONFIG="$PWD/rack.yml"`) {
		t.Errorf("the note says:\n%s", note)
	}
	if _, err := ReadBundle(profile.Source{Name: "x.zip", Data: bundle.Data[:100]}); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("a cut-off zip gives %v", err)
	}
}

func TestBlankDocumentsAreNoFiles(t *testing.T) {
	w := Workspace{Profile: Document{Text: "a: 1"}, Table: Document{Text: "\uFEFF \r\n"}}
	if files := w.files(); len(files) != 1 || files[0].Name != "board.yaml" {
		t.Errorf("got %v", files)
	}
}

func TestFileNamesAreSafe(t *testing.T) {
	for name, want := range map[string]string{
		"":                      "board.yaml",
		"a100-80gb.yaml":        "a100-80gb.yaml",
		"H100.YML":              "H100.YML",
		"größe.json":            "größe.json",
		"../../x.yaml":          "x.yaml",
		`C:\boards\my rig.txt`:  "my-rig.txt.yaml",
		"$(date);`id`\n.yaml":   "date-id.yaml",
		"--help":                "help.yaml",
		"..":                    "board.yaml",
		"Overrides.yaml":        "board.yaml",
		strings.Repeat("x", 99): strings.Repeat("x", 60) + ".yaml",
	} {
		if got := (&Workspace{Name: name}).FileName(profile.KindProfile); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
