package profile

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestMokkasProfilesLoadWithEveryKeyKnown(t *testing.T) {
	for _, path := range testenv.CorpusGlob(t, "mokka/*.yaml") {
		if strings.HasSuffix(path, ".mig.yaml") {
			continue
		}
		var table Source
		if found, _ := filepath.Glob(SiblingTable(path)); len(found) > 0 {
			table = Source{found[0], testenv.Read(t, found[0])}
		}
		board := Load(Source{path, testenv.Read(t, path)}, table)
		if !board.Loads() || len(board.Findings()) > 0 {
			t.Errorf("%s: %v", path, board.Findings())
		}
		for _, doc := range board.Documents() {
			for n := range doc.Root.All() {
				if n.Key == nil {
					t.Errorf("%s: %s is not in the format", doc.Name, n.Path())
				}
			}
		}
	}
}
