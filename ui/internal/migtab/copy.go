package migtab

import (
	"errors"
	"fmt"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

func (t *Tab) renderCopyMenu(h panel.Host, node *migplan.Node) app.UI {
	item := func(what, detail string, write func(*profile.Patches) (migplan.Export, error)) app.UI {
		return panel.MenuItem(h, what, detail, func() {
			if err := copyAs(h, "the "+what, write); err != nil {
				h.Report(fmt.Errorf("nothing was copied, since %w", err))
			}
		})
	}
	commands := func(detail string, gpus []*migplan.GPU) app.UI {
		return item("nvidia-smi commands", detail, func(o *profile.Patches) (migplan.Export, error) { return migplan.Commands(gpus, o) })
	}
	items := []app.UI{commands(fmt.Sprint("GPU ", t.gpu), node.GPUs[t.gpu:t.gpu+1])}
	if len(node.GPUs) > 1 {
		items = append(items, commands("all GPUs", node.GPUs))
	}
	return panel.Menu("mig-copy", append(items, item("mig-parted config", "all GPUs", node.Parted))...)
}

// copyAs copies the setup in force, and tells the user where that differs from what the tab shows.
func copyAs(h panel.Host, what string, write func(*profile.Patches) (migplan.Export, error)) error {
	w := h.Workspace()
	overrides := w.Checked().Overrides
	switch {
	case w.Stale():
		return errors.New("the board does not load, and the layout shown is from an earlier text; fix the errors under Problems")
	case overrides != nil && !overrides.Doc.Loads():
		return errors.New("the overrides do not load, and they may change the layout; fix the errors under Problems")
	}
	export, err := write(overrides)
	if err != nil {
		return err
	}
	if len(export.Notes) > 0 {
		what += ". " + strings.Join(export.Notes, " ")
	}
	h.Copy(what, export.Text)
	return nil
}
