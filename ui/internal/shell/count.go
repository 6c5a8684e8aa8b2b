package shell

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/builtin"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// gpuCount is the number of GPUs that the Boards menu gives a board. With 0, each keeps its own.
type gpuCount int

func (c *gpuCount) render(h panel.Host) app.UI {
	options := []app.UI{app.Option().Value(0).Text("As on each board")}
	for count := 1; count <= profile.MaxGPUs; count++ {
		options = append(options, app.Option().Value(count).Text(count))
	}
	choose := func(e panel.Event) {
		count, _ := strconv.Atoi(e.Value)
		*c = gpuCount(count)
	}
	return app.Label().Class("row menu-setting").Body(
		app.Span().Class("spacer").Text("Number of GPUs"),
		app.Select().DataSet("testid", "board-gpus").Attr(panel.Shows(strconv.Itoa(int(*c)))).Attr(h.On("change", choose)).Body(options...))
}

func (c *gpuCount) title(board profiles.Board) string {
	if *c == 0 {
		return board.Title
	}
	return builtin.Title(board, int(*c))
}

// openWithCount opens a built-in board with this many GPUs.
func (p *page) openWithCount(board profiles.Board, count gpuCount) {
	var err error
	if count > 0 {
		board, err = builtin.WithGPUs(board, int(count))
	}
	if p.Report(err); err == nil {
		p.openBoard(board)
	}
}
