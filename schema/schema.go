// Package schema holds the JSON Schemas of the four kinds of document, which
// are generated from the types in package profile.
package schema

import (
	"embed"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

//go:generate go run ./internal/gen

//go:embed *.schema.json
var files embed.FS

// FileName returns the name of a kind's schema, here and under /schema/ on the server.
func FileName(kind profile.Kind) string { return string(kind) + ".schema.json" }

// JSON returns a kind's schema, or nil for an unknown kind.
func JSON(kind profile.Kind) []byte {
	text, err := files.ReadFile(FileName(kind))
	if err != nil {
		return nil
	}
	return text
}

// Description returns what a key means, in a sentence or two. The item of a
// list or map is described by its list.
func Description(key *profile.Key) string {
	for key.Name == "" && key.Parent != nil {
		key = key.Parent
	}
	if key.Owner == nil {
		return description(key.GoType.Name())
	}
	return description(key.Owner.Name() + "." + key.Name)
}
