// Package plural words a count for a message.
package plural

import "strconv"

// Count returns "1 error" or "2 errors". The noun's plural has to end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
