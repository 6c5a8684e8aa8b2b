package profile

import (
	"strconv"
	"strings"
)

// step is one part of a path: a key's name, or else a list's index.
type step struct {
	name  string
	index int // -1 for a key
}

// cutStep splits the first step off a path such as "devices[1].pci".
func cutStep(path string) (first step, rest string) {
	if inside, ok := strings.CutPrefix(path, "["); ok {
		digits, rest, _ := strings.Cut(inside, "]")
		index, _ := strconv.Atoi(digits)
		return step{index: max(index, 0)}, strings.TrimPrefix(rest, ".")
	}
	end := strings.IndexAny(path, ".[")
	if end < 0 {
		end = len(path)
	}
	return step{name: path[:end], index: -1}, strings.TrimPrefix(path[end:], ".")
}
