//go:build !js

// Package bench measures the page in Chromium, beside a bare CodeMirror and an
// empty go-app page. `make bench` runs it, and prints the rows of the table in
// docs/performance.md.
package bench
