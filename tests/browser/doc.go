//go:build !js

// Package browser drives the page in headless Chromium.
//
// A run builds the page, and starts one server and one browser. Each test gets
// a browser context of its own from [Open], and fails if the page logs an
// error, breaks its content policy or asks any other host for anything.
// Tests in other packages can use it too, with [Main] as their TestMain.
package browser
