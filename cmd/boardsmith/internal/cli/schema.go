package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/schema"
)

func schemaCommand(sys System) *cobra.Command {
	var kinds []string
	for _, kind := range profile.Kinds() {
		kinds = append(kinds, string(kind))
	}
	return &cobra.Command{
		Use:   "schema " + strings.Join(kinds, "|"),
		Short: "Print the JSON Schema of a kind of document",
		Example: "  boardsmith schema profile > profile.schema.json\n" +
			"  # then, as the profile's first line:\n" +
			"  # yaml-language-server: $schema=profile.schema.json",
		ValidArgs: kinds,
		RunE: func(_ *cobra.Command, args []string) error {
			text := schema.JSON(profile.Kind(strings.Join(args, " ")))
			if text == nil {
				return fmt.Errorf("name one kind of document: %s", strings.Join(kinds, ", "))
			}
			_, err := sys.Stdout.Write(text)
			return err
		},
	}
}
