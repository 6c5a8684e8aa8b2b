// Command dictionary prints a preset dictionary for links, made from the
// format's keys and the built-in boards and scenarios.
//
//	go run ./engine/share/internal/dictionary > engine/share/v2.dictionary
//
// It is not part of go generate, since a released version's links can be read
// only with the dictionary that they were made with.
package main

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// commands stands in for the fields of a link that are not documents.
const commands = "overrides \nversion: 1\nall:\ndevices:\n  \"0\":\ncommand \nlayout 3\n550580seed \ntime 20\n2026-01-01T00:00:00Z" +
	"nvidia-smi -q -d topo -m mig -lgip nvlink -s --query-gpu=index,name,uuid,memory.total --format=csv,noheader\n"

func main() {
	sections := []string{words() + commands}
	for _, board := range append(profiles.Boards(), profiles.Scenarios()...) {
		sections = append(sections, board.Profile+board.Table)
	}
	fmt.Print(strings.Join(sections, "\f"))
}

// words returns each key once, indented as it is usually written, with the
// words of its vocabulary.
func words() string {
	var out strings.Builder
	seen := map[string]bool{}
	write := func(text string) {
		if key := strings.TrimSpace(text); !seen[key] {
			seen[key] = true
			out.WriteString(text)
		}
	}
	var walk func(key *profile.Key, indent string)
	walk = func(key *profile.Key, indent string) {
		if key.Item != nil {
			walk(key.Item, indent+"  ")
		}
		if key.Words != nil {
			for _, word := range key.Words.Words {
				write(`"` + word + `"`)
			}
		}
		for _, child := range key.Keys {
			write("\n" + indent + child.Name + ": ")
			walk(child, indent+"  ")
		}
	}
	walk(profile.Format(profile.KindProfile), "")
	walk(profile.Format(profile.KindMIG), "")
	return out.String() + "\n"
}
