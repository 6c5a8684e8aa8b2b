// Command empty is the least that a go-app page can be.
package main

import "github.com/maxence-charriere/go-app/v10/pkg/app"

type page struct{ app.Compo }

func (*page) Render() app.UI { return app.P().Text("Ready") }

func main() {
	app.Route("/", func() app.Composer { return new(page) })
	app.RunWhenOnBrowser()
}
