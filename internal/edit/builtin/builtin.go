// Package builtin gives the built-in boards another number of GPUs.
package builtin

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// Load loads a built-in board with its MIG table.
func Load(board profiles.Board) *profile.Board {
	source, table := profile.Source{Name: board.Name + ".yaml", Data: []byte(board.Profile)}, profile.Source{}
	if board.Table != "" {
		table = profile.Source{Name: profile.SiblingTable(source.Name), Data: []byte(board.Table)}
	}
	return profile.Load(source, table)
}

// Title returns the title of a board with this many GPUs, such as "H100, 2 GPUs".
func Title(board profiles.Board, count int) string {
	model, _, _ := strings.Cut(board.Title, ", ")
	return model + ", " + wording.Count(count, "GPU")
}

// WithGPUs returns a board with this many GPUs, and a title and a first comment that say so.
func WithGPUs(board profiles.Board, count int) (profiles.Board, error) {
	loaded := Load(board)
	resized, err := edit.Resize(loaded, count)
	if err != nil || resized == loaded {
		return board, err
	}
	board.Title = Title(board, count)
	board.Profile = fmt.Sprintf("# The built-in %s, changed to have %s.\n# The other comments describe the original, which has %d.\n%s",
		board.Name, wording.Count(count, "GPU"), loaded.Profile.Count(), resized.Doc.Text)
	return board, nil
}
