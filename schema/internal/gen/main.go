// Command gen writes the JSON Schemas, the keys' descriptions and the key
// reference from the types in package profile. It runs in the schema directory.
package main

import (
	"log"
	"os"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	docs, err := readComments("../engine/profile")
	if err != nil {
		return err
	}
	for _, kind := range profile.Kinds() {
		text, err := jsonSchema(kind, docs)
		if err != nil {
			return err
		}
		if err := os.WriteFile(string(kind)+".schema.json", text, 0o644); err != nil {
			return err
		}
	}
	if err := generate.WriteGo("descriptions_gen.go", "schema/internal/gen", docs.goSource()); err != nil {
		return err
	}
	return os.WriteFile("../docs/keys.md", reference(docs), 0o644)
}
