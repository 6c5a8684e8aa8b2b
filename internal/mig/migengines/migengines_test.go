package migengines

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func tableOf(board profiles.Board) *mig.Table {
	loaded := profile.Load(profile.Source{Name: "p", Data: []byte(board.Profile)}, profile.Source{Name: "t", Data: []byte(board.Table)})
	return mig.NewTable(loaded.Profile.GPUs()[0].MIG)
}

func TestShortagesNameEachKindAndTheFirstInstanceWithout(t *testing.T) {
	board, _ := profiles.Lookup("rtx-pro-6000")
	table := tableOf(board)
	layout := mig.Layout{{Row: table.ByName("1g.24gb+me.all")}, {Row: table.ByName("1g.24gb-me")}, {Row: table.ByName("1g.24gb")}}
	if got := Warning(Shortages(table, layout[:2])); got != "" {
		t.Errorf("an instance without media engines draws: %s", got)
	}
	shortages := Shortages(table, layout)
	const want = "the instances claim 5 decoders (the GPU has 4), 5 encoders (the GPU has 4) and 5 JPEG decoders (the GPU has 4), " +
		"so hardware probably refuses them"
	if got := Warning(shortages); got != want || shortages[0].First != 2 {
		t.Errorf("got %s, from instance %d", got, shortages[0].First)
	}
	table.Whole().Resources = mig.Resources{}
	if got := Warning(Shortages(table, layout)); got != "" {
		t.Errorf("a table without counts draws: %s", got)
	}
}

// Only these two boards have several profiles that claim the same engines.
func TestNoLayoutOfTheOtherBoardsGoesShort(t *testing.T) {
	for _, board := range profiles.Boards() {
		if board.Table == "" || board.Name == "a30" || board.Name == "rtx-pro-6000" {
			continue
		}
		table := tableOf(board)
		for _, layout := range table.Maximal() {
			if warning := Warning(Shortages(table, layout)); warning != "" {
				t.Errorf("%s with %s: %s", board.Name, layout, warning)
			}
		}
	}
}
