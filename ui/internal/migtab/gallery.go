package migtab

import (
	"fmt"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// galleryPage is how many layouts the gallery adds at a time.
const galleryPage = 24

func (p *planner) renderGallery() app.UI {
	t := p.g.Table
	all := p.maximal.Get(t, t.Maximal)
	// The filter is of use only while the layout can grow.
	shown := slices.DeleteFunc(slices.Clone(all), func(l mig.Layout) bool { return !migplan.Holds(l, p.g.Layout) })
	grows := len(p.g.Layout) > 0 && slices.ContainsFunc(shown, func(l mig.Layout) bool { return len(l) > len(p.g.Layout) })
	filtered := grows && !p.galleryAll
	if !filtered {
		shown = all
	}
	var cards []app.UI
	for _, layout := range shown[:min(len(shown), galleryPage*(p.galleryPages+1))] {
		rows := layout.Rows()
		slices.SortFunc(rows, mig.Larger)
		current := len(layout) == len(p.g.Layout) && migplan.Holds(layout, p.g.Layout)
		cards = append(cards, panel.Clickable(p.h, func() {
			if !current {
				p.instance = 0
				p.set(migplan.Fill(layout, p.g.Layout))
			}
		}).Class("mig-choice").Aria("pressed", current).Body(app.Span().Text(wording.All(mig.Tally(rows))), miniature(t, layout, true)))
	}
	count := fmt.Sprintf("%d of the %d that leave no room", len(shown), len(all))
	if len(shown) == len(all) {
		count = wording.Count(len(all), "way") + " to leave no room"
	}
	head := []app.UI{app.H3().Text("Full layouts"), app.Span().Class("muted small spacer").Text(count)}
	if grows {
		toggle := func() { p.galleryAll, p.galleryPages = !p.galleryAll, 0 }
		head = append(head, panel.Button(p.h, "Only with my instances", toggle).Class("small").Aria("pressed", filtered))
	}
	parts := []app.UI{app.Div().Class("row").Body(head...), app.Div().Class("mig-gallery").DataSet("testid", "mig-gallery").Body(cards...)}
	if len(cards) < len(shown) {
		label := fmt.Sprintf("Show %d more", min(len(shown)-len(cards), galleryPage))
		parts = append(parts, app.Div().Body(panel.Button(p.h, label, func() { p.galleryPages++ })))
	}
	return app.Section().Class("stack mig-section").Aria("label", "Full layouts").Body(parts...)
}
