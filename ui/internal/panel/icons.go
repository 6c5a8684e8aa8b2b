package panel

import "github.com/maxence-charriere/go-app/v10/pkg/app"

// Icon is an SVG path, stroked on a grid of 16 by 16.
type Icon string

const circle = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z"

// The shared icons. A tab may declare its own.
const (
	Check    Icon = circle + "M5.3 8.2l1.9 1.9 3.6-4"
	Chevron  Icon = "M4.5 6.5L8 10l3.5-3.5"
	Chip     Icon = "M4.5 4.5h7v7h-7zM6.5 2v2.5M9.5 2v2.5M6.5 11.5V14M9.5 11.5V14M2 6.5h2.5M2 9.5h2.5M11.5 6.5H14M11.5 9.5H14"
	Close    Icon = "M4 4l8 8M12 4l-8 8"
	Copy     Icon = "M5.5 5.5h8v8h-8zM3 10.5h-.5v-8h8V3"
	Download Icon = "M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11"
	Error    Icon = circle + "M6 6l4 4M10 6l-4 4"
	Folder   Icon = "M2 3.5h4.2l1.5 1.8H14v7.2H2z"
	Info     Icon = circle + "M8 7.5V11M8 5.1v.1"
	Link     Icon = "M6.5 9.5l3-3M7.3 4.4l1-1a3 3 0 0 1 4.3 4.3l-1 1M8.7 11.6l-1 1a3 3 0 0 1-4.3-4.3l1-1"
	Pause    Icon = "M5.5 3.5v9M10.5 3.5v9"
	Play     Icon = "M5 3l8 5-8 5z"
	Plus     Icon = "M8 3v10M3 8h10"
	Reset    Icon = "M2.5 3v3.5H6M2.9 6.3A5.4 5.4 0 1 1 3 10"
	Theme    Icon = circle + "M8 2v12M8 5l4-1.5M8 8l6-2M8 11l6-2"
	Trash    Icon = "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9"
	Warning  Icon = "M8 2.2l6.3 11.3H1.7zM8 6.5v3M8 11.5v.1"
)

// Render returns the icon, hidden from screen readers.
func (i Icon) Render() app.UI {
	return SVG("svg").Class("icon").Attr("viewBox", "0 0 16 16").Aria("hidden", true).Body(SVG("path").Attr("d", string(i)))
}

// SVG returns an SVG element.
func SVG(tag string) app.HTMLElem { return app.Elem(tag).XMLNS("http://www.w3.org/2000/svg") }
