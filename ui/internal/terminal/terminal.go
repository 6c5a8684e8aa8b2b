// Package terminal is the nvidia-smi tab.
package terminal

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// Tab shows what the node answers.
type Tab struct{}

// Title implements [panel.Tab].
func (*Tab) Title() string { return "nvidia-smi" }

// Render implements [panel.Tab].
func (*Tab) Render(h panel.Host) app.UI {
	node := h.Workspace().Node()
	if node == nil {
		return panel.NoBoard(h)
	}
	count, _ := node.DeviceGetCount()
	return app.Pre().Class("terminal-output").TabIndex(0).DataSet("testid", "smi-output").Text(panel.Count(count, "GPU"))
}
