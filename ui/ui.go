// Package ui is the Boardsmith page.
package ui

import (
	"github.com/boardsmith-dev/boardsmith/ui/internal/compare"
	"github.com/boardsmith-dev/boardsmith/ui/internal/gpus"
	"github.com/boardsmith-dev/boardsmith/ui/internal/importer"
	"github.com/boardsmith-dev/boardsmith/ui/internal/kubernetes"
	"github.com/boardsmith-dev/boardsmith/ui/internal/migtab"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/shell"
	"github.com/boardsmith-dev/boardsmith/ui/internal/statichtml"
	"github.com/boardsmith-dev/boardsmith/ui/internal/terminal"
	"github.com/boardsmith-dev/boardsmith/ui/internal/topology"
)

// Run shows the page and never returns. Outside a browser it does nothing.
func Run() { shell.Run(parts()) }

// Preview returns an HTML template of the page as a new visitor first sees it.
// The page's script shows that until the program has started.
func Preview() string {
	tabs, _, guide := parts()
	return statichtml.Render(shell.Preview(tabs, guide))
}

func parts() ([]panel.Tab, []panel.Importer, panel.Guide) {
	comparison := compare.New()
	imports := &importer.Card{Imported: comparison.Offer}
	tabs := []panel.Tab{
		&terminal.Tab{Import: imports.Take},
		new(migtab.Tab),
		new(topology.Tab),
		new(gpus.Tab),
		new(kubernetes.Tab),
		comparison,
	}
	// These see opened, dropped and pasted files before they are read as YAML.
	importers := []panel.Importer{comparison.Take, imports.Take}
	return tabs, importers, imports
}
