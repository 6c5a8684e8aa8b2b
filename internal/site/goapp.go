package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// go-app keeps its HTTP server in the same package as its browser half. Merely
// importing net/http links TLS and its ciphers into the page, which is a
// fourteenth of the download. So the page is built against go-app less those
// files. The compiler checks that nothing needs them.

const goApp = "github.com/maxence-charriere/go-app/v10"

// serverFiles are the files of go-app's package app that only its server needs.
var serverFiles = []string{"http.go", "static.go", "wasm.go"}

// withoutServer returns the flags of a go build that leaves go-app's server
// out. The files that the flags name are written to scratch.
func withoutServer(ctx context.Context, root, scratch string) ([]string, error) {
	source, err := goCommand(ctx, root, "list", "-f", "{{.Module.Dir}}", goApp+"/pkg/app")
	if err != nil {
		return nil, err
	}
	// This folder exists only in the overlay. Its name ends up in the program, so it must be the same at each build.
	replacement, err := filepath.Abs("/go-app-without-server")
	if err != nil {
		return nil, err
	}
	overlay := map[string]string{filepath.Join(replacement, "go.mod"): filepath.Join(source, "go.mod")}
	for _, dir := range []string{"pkg/app", "pkg/errors"} {
		entries, err := os.ReadDir(filepath.Join(source, dir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && !slices.Contains(serverFiles, name) {
				overlay[filepath.Join(replacement, dir, name)] = filepath.Join(source, dir, name)
			}
		}
	}
	// The browser half needs this file too, all but the lines that give a local folder its file server.
	const resource = "pkg/app/resource.go"
	edited, modFile, overlayFile := filepath.Join(scratch, "resource.go"), filepath.Join(scratch, "go.mod"), filepath.Join(scratch, "overlay")
	overlay[filepath.Join(replacement, resource)] = edited
	// A map of strings always has a JSON form.
	list, _ := json.Marshal(map[string]map[string]string{"Replace": overlay})
	return []string{"-modfile", modFile, "-overlay", overlayFile}, errors.Join(
		copyEdited(filepath.Join(source, resource), edited, withoutHTTP),
		copyEdited(filepath.Join(root, "go.mod"), modFile, func(text string) string {
			return fmt.Sprintf("%s\nreplace %s => %q\n", text, goApp, replacement)
		}),
		copyEdited(filepath.Join(root, "go.sum"), filepath.Join(scratch, "go.sum"), strings.Clone),
		os.WriteFile(overlayFile, list, 0o644),
	)
}

func withoutHTTP(code string) string {
	usesHTTP := func(line string) bool { return strings.Contains(line, `"net/http"`) || strings.Contains(line, "http.") }
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(code)), usesHTTP), "")
}

func copyEdited(from, to string, edit func(string) string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, []byte(edit(string(data))), 0o644)
}
