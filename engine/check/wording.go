package check

import (
	"fmt"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// digits writes a number without an exponent.
func digits(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// inWords joins names for a sentence, cutting a long list short.
func inWords(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return wording.List(names, "and")
}

func gpusInWords(indices []string) string {
	if len(indices) == 1 {
		return "GPU " + indices[0]
	}
	return "GPUs " + inWords(indices)
}
