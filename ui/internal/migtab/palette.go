package migtab

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit/migplan"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// renderPalette draws each profile's placements under the layout. A free one
// adds an instance there.
func (p *planner) renderPalette() app.UI {
	lines := []app.UI{app.H3().Text("Add an instance")}
	for _, offer := range migplan.Offers(p.g.Table, p.g.Layout) {
		lines = append(lines, p.renderOffer(offer))
	}
	return app.Section().Class("mig-palette").Aria("label", "Profiles").Body(lines...)
}

func (p *planner) add(layout mig.Layout) {
	p.set(layout)
	p.instance = int(layout[len(layout)-1].Start) + 1
}

// addAndFocus is add for a control that is gone or disabled afterwards.
func (p *planner) addAndFocus(layout mig.Layout) {
	p.set(layout)
	p.focus(layout[len(layout)-1])
}

func (p *planner) renderOffer(o migplan.Offer) app.UI {
	row, note := o.Row, fmt.Sprint("room for ", o.Room)
	if o.Room == 0 {
		note = "no room"
	}
	whyID := fmt.Sprint("mig-why-", row.Index)
	// It stays focusable when dimmed, so that the keyboard can reach the reason.
	name := panel.Clickable(p.h, func() {
		if o.Room > 0 {
			p.add(o.Added)
		}
	}).Class("mig-name").DataSet("add", row.Name).Aria("disabled", o.Room == 0).Aria("describedby", whyID).
		Title(fmt.Sprintf("Add %s at its first free placement: %s, %d SMs", row.Name, gibibytes(row.MemoryMiB), row.Multiprocessors)).
		Body(panel.Plus.Render(), app.Span().Class("mono").Text(row.Name), app.Span().Class("muted small").Text(note))

	track := app.Div().Class("mig-track").ID(whyID)
	offer := line(name, track).Class("mig-offer", tint(row.Index))
	if o.Room == 0 {
		reason := []app.UI{app.Span().Text(o.Why)}
		if o.Added != nil {
			rearrange := panel.Button(p.h, "Rearrange to fit", func() { p.addAndFocus(o.Added) })
			reason = append(reason, rearrange.Class("small").Aria("label", "Rearrange to fit "+row.Name))
		}
		track.Class("mig-why").Body(reason...)
		return offer.Class("dimmed")
	}
	var slots []app.UI
	byStart := func(a, b profile.Placement) int { return cmp.Compare(a.Start, b.Start) }
	for _, at := range slices.SortedStableFunc(slices.Values(row.Placements), byStart) {
		label := fmt.Sprintf("Add %s at %d", row.Name, at.Start)
		// The arrow keys move an instance, so these need not be tab stops.
		add := func() { p.addAndFocus(migplan.With(p.g.Layout, row, at)) }
		slots = append(slots, panel.Button(p.h, "", add).Class("mig-slot").TabIndex(-1).
			Attr(place(at, p.g.Table.Units)).Aria("label", label).Title(label).Disabled(!p.g.Layout.Free(at)).Body(panel.Plus.Render()))
	}
	track.Body(slots...)
	return offer
}
