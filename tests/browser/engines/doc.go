//go:build linux

// Package engines runs the page in Firefox and WebKitGTK. Its program is
// rewritten after linking, so each engine's WebAssembly has to be tried on it.
//
// Both take the commands of W3C WebDriver: WebKit over HTTP, and Firefox through
// its built-in Marionette, which needs no driver program.
package engines
