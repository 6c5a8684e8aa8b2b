package topology

import (
	"fmt"
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/edit"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/workspace"
)

// beat is the real time that a simulated second takes in play.
const beat = 250 * time.Millisecond

// clock is the state of the time control. The time itself is the workspace's.
type clock struct {
	playing bool
	// run tells the timer of the present play from those of earlier ones.
	run int
	// start is the first moment of the plots and the slider.
	start time.Time
}

type plotKey struct {
	revision, gpu int
	start         time.Time
}

func (c *clock) pause() {
	c.playing = false
	c.run++
}

// second returns the time's place in the window, moving the window to hold it.
func (c *clock) second(now time.Time) int {
	const span = Window * time.Second
	if now.Before(c.start) || now.Sub(c.start) > span {
		c.start = now.Truncate(span)
	}
	return int(now.Sub(c.start) / time.Second)
}

// play advances the time until it is paused, or the tab that could pause it is hidden.
func (t *Tab) play(h panel.Host) {
	t.clock.playing = true
	run := t.clock.run
	h.After(beat, func() {
		switch w := h.Workspace(); {
		case run != t.clock.run:
		case !h.Showing(t.Title()) || w.Served() == nil:
			t.clock.pause()
		default:
			w.SetTime(w.Time().Add(time.Second))
			t.play(h)
		}
	})
}

// uptime spells how long the simulated driver has been loaded.
func uptime(now time.Time) string {
	seconds := now.Unix() - workspace.Start().Unix()
	if seconds < 0 || seconds >= 3600 {
		return now.Format(time.DateTime)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func (t *Tab) renderTime(h panel.Host, s scene) app.UI {
	w := h.Workspace()
	second := t.clock.second(w.Time())
	icon, label, toggle := panel.Play, "Play", func() { t.play(h) }
	if t.clock.playing {
		icon, label, toggle = panel.Pause, "Pause", t.clock.pause
	}
	plots := t.plots.Get(plotKey{w.Revision(), t.gpu, t.clock.start}, func() []Plot {
		return Plots(w.Served(), w.Checked().Overrides, w.State().Seed, t.gpu, t.clock.start)
	})
	figures := make([]app.UI, len(plots))
	for i := range plots {
		figures[i] = renderPlot(&plots[i], t.gpu, second)
	}
	return app.Section().Class("stack card").Aria("label", "Readings over time").Body(
		app.Div().Class("row").Body(
			app.H4().Text(fmt.Sprintf("GPU %d over time", t.gpu)),
			panel.IconButton(h, icon, label, toggle).DataSet("testid", "play"),
			app.Input().Type("range").Class("spacer").Min(0).Max(Window).Attr(panel.Shows(strconv.Itoa(second))).
				Aria("label", "Simulated time").Aria("valuetext", uptime(w.Time())).DataSet("testid", "scrub").
				Attr(h.On("input", func(e panel.Event) {
					to, _ := strconv.Atoi(e.Value)
					t.clock.pause()
					w.SetTime(t.clock.start.Add(time.Duration(to) * time.Second))
				})),
			app.Span().Class("mono").DataSet("testid", "time").Text(uptime(w.Time())),
			panel.IconButton(h, panel.Reset, "Back to the start", func() { w.SetTime(workspace.Start()) }),
		),
		app.Div().Class("plots").Body(figures...),
		app.Div().Class("row muted").Hidden(s.varies).Body(
			app.Span().Text("These readings are fixed."),
			panel.Button(h, "Add dynamic metrics", func() {
				change(h, edit.AddDynamicMetrics(w.Checked().Board), profile.KindProfile, "device_defaults.dynamic_metrics")
			}).Class("small").DataSet("testid", "animate"),
		),
	)
}

func renderPlot(p *Plot, gpu, second int) app.UI {
	var scale, area string
	if len(p.Values) > 0 {
		scale, area = fmt.Sprintf("%.0f to %.0f %s", p.Low, p.High, p.Unit), fmt.Sprintf("%sV%dH0z", p.Path, plotHeight)
	}
	return app.Figure().Class("plot").Body(
		app.FigCaption().Body(app.Span().Class("muted").Text(p.Name), app.Strong().DataSet("testid", "reading").Text(p.At(second))),
		panel.SVG("svg").Attr("viewBox", fmt.Sprintf("0 0 %d %d", Window, plotHeight)).Attr("preserveAspectRatio", "none").
			Role("img").Aria("label", fmt.Sprintf("%s of GPU %d over %d seconds", p.Name, gpu, Window)).Body(
			panel.SVG("path").Class("area").Attr("d", area),
			panel.SVG("path").Class("trace").Attr("d", p.Path),
			panel.SVG("path").Class("cursor").Attr("d", fmt.Sprintf("M%d 0V%d", second, plotHeight)),
		),
		app.Span().Class("muted small").Text(scale),
	)
}
