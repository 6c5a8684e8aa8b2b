// Package profiles holds the built-in boards as YAML text.
package profiles

import "embed"

//go:embed boards
var files embed.FS

// Board is a profile with the documents that go with it.
type Board struct {
	// Name is what "boardsmith new" takes, such as "h100".
	Name string
	// Title is the name for people, such as "H100 SXM5, 8 GPUs".
	Title string
	// Profile is the profile's text.
	Profile string
	// Table is the MIG table's text, or "" for a board without MIG.
	Table string
}

// Boards returns the built-in boards.
func Boards() []Board {
	return []Board{
		board("a100", "A100 40GB"),
		board("h100", "H100, 8 GPUs"),
		board("t4", "T4"),
	}
}

// Lookup returns the board with this name.
func Lookup(name string) (Board, bool) {
	for _, b := range Boards() {
		if b.Name == name {
			return b, true
		}
	}
	return Board{}, false
}

func board(name, title string) Board {
	return Board{Name: name, Title: title, Profile: read("boards/" + name + ".yaml"), Table: read("boards/" + name + ".mig.yaml")}
}

// read returns an embedded file, or "" if there is none.
func read(path string) string {
	data, err := files.ReadFile(path)
	if err != nil {
		return ""
	}
	return string(data)
}
