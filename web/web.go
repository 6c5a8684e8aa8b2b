// Package web holds the page's static files. `npm run build` makes dist/ from
// src/; the result is committed, so that building the page needs only Go.
package web

import "embed"

// Files holds the page's HTML, icon, scripts and style sheets. Those in
// css/base come before those in css/tabs, each in the order of their names.
//
//go:embed index.html icon.svg dist css
var Files embed.FS
