// Package keypath works on paths such as "devices[1].pci.bus_id". The empty
// path stands for the place that a path starts from.
package keypath

import "strings"

// Join returns the path that leads along parent and then along below, which
// starts with a key.
func Join(parent, below string) string {
	if parent == "" || below == "" {
		return parent + below
	}
	return parent + "." + below
}

// Within reports whether path is outer or lies below it.
func Within(path, outer string) bool {
	rest, ok := strings.CutPrefix(path, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
