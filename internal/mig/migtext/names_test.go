package migtext

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestSuggest(t *testing.T) {
	board, _ := profiles.Lookup("a100")
	table := mig.NewTable(profile.LoadTable(profile.Source{Name: "a100.mig.yaml", Data: []byte(board.Table)}).Profile.DeviceDefaults.MIG)
	for name, want := range map[string]string{
		"3g.40gb": "3g.20gb", "7g.80gb": "7g.40gb", "1g.20gb": "1g.10gb", "1g.10gb+me": "1g.5gb+me", "MIG 2G.10GB": "2g.10gb",
		"3c.3g.20gb": "3g.20gb", "1c.3g.40gb": "1c.3g.20gb", "4g": "4g.20gb", "4g20gb": "4g.20gb", "1g.5gbme": "1g.5gb+me", "whole": "",
		"1g.24gb+gfx": "1g.10gb", "1g.24gb-me": "1g.10gb", "2g.12gb+me": "2g.10gb", "8g.80gb": "7g.40gb", "1g.10bg": "1g.10gb",
		"nvidia.com/mig-1g.5gb.me": "1g.5gb+me",
	} {
		if got := Suggest(table, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
