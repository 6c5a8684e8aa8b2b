package parted

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
)

// canonicalName returns a profile's name in the one spelling that NVIDIA's tools
// print, such as "3g.20gb" for "3c.3g.20gb", or false if they cannot parse it.
func canonicalName(name string) (string, bool) {
	sizes, suffix := name, ""
	if at := strings.IndexAny(name, "+-"); at >= 0 {
		sizes, suffix = name[:at], name[at:]
		attributes := strings.Split(suffix[1:], ",")
		slices.Sort(attributes)
		if slices.ContainsFunc(attributes, malformedAttribute) || len(slices.Compact(attributes)) < len(attributes) {
			return "", false
		}
	}
	fields, units := strings.Split(sizes, "."), []string{"c", "g", "gb"}
	if len(fields) != 2 && len(fields) != 3 {
		return "", false
	}
	units = units[len(units)-len(fields):]
	numbers := make([]int, len(fields))
	for i, field := range fields {
		digits, hasUnit := strings.CutSuffix(field, units[i])
		number, err := strconv.Atoi(digits)
		if !hasUnit || err != nil {
			return "", false
		}
		numbers[i], fields[i] = number, strconv.Itoa(number)+units[i]
	}
	if len(fields) == 3 && numbers[0] == numbers[1] {
		fields = fields[1:]
	}
	return strings.Join(fields, ".") + suffix, true
}

// malformedAttribute checks a part of a name's suffix, such as "me.all".
func malformedAttribute(attribute string) bool {
	illegal := func(r rune) bool {
		return r > unicode.MaxASCII || r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	return attribute == "" || !unicode.IsLetter(rune(attribute[0])) || strings.HasSuffix(attribute, ".") ||
		strings.ContainsFunc(attribute, illegal)
}

// spellingAdvice says how to write a name that mig-parted cannot parse.
func spellingAdvice(name string) string {
	// nvidia-smi puts "MIG " before a name. Kubernetes puts "nvidia.com/mig-" there, and writes +me as .me.
	meant := strings.NewReplacer(" ", "", "nvidia.com/", "", "mig-", "", "mig", "", "gb.", "gb+").Replace(strings.ToLower(name))
	if canonical, ok := canonicalName(meant); ok {
		return fmt.Sprintf("did you mean %s?", canonical)
	}
	return "write it like 3g.40gb, 1c.3g.40gb or 1g.10gb+me"
}

// Resolve finds a MIG device by name as NVIDIA's tools do. Unlike Mokka, they
// take "3c.3g.20gb" for "3g.20gb". The compute row is nil for a row that has no
// default compute instance.
func Resolve(table *mig.Table, name string) (gpu, compute *mig.Row) {
	if canonical, ok := canonicalName(name); ok && table.ByName(name) == nil {
		name = canonical
	}
	if gpu, compute = table.Lookup(name); gpu != nil {
		return gpu, compute
	}
	return table.ByName(name), nil
}
