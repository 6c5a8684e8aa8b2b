package profiles_test

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestEveryBoardLoads(t *testing.T) {
	for _, b := range profiles.Boards() {
		var table profile.Source
		if b.Table != "" {
			table = profile.Source{Name: b.Name + ".mig.yaml", Data: []byte(b.Table)}
		}
		if board := profile.Load(profile.Source{Name: b.Name + ".yaml", Data: []byte(b.Profile)}, table); len(board.Findings()) > 0 {
			t.Errorf("%s: %v", b.Name, board.Findings())
		}
	}
}
