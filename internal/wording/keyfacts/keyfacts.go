// Package keyfacts words what the format knows about a key, so that the
// schemas, the reference page and the editor all say the same.
package keyfacts

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Type returns a key's type in words, such as "list of whole numbers".
func Type(key *profile.Key) string {
	switch key.Type {
	case profile.List, profile.Map:
		item := string(key.Item.Type)
		if key.Item.Type != profile.String {
			item += "s"
		}
		return string(key.Type) + " of " + item
	case profile.Opaque:
		return "anything"
	}
	return string(key.Type)
}

// Values returns short sentences on the values that a key takes: their unit,
// range, limit and vocabulary.
func Values(key *profile.Key) (facts []string) {
	value := key
	if key.Item != nil {
		value = key.Item
	}
	if value.Unit != "" && value.Unit != "PCI id" {
		facts = append(facts, "Unit: "+value.Unit+".")
	}
	switch low, high := !math.IsInf(value.Min, 0), !math.IsInf(value.Max, 0); {
	case low && high:
		facts = append(facts, fmt.Sprintf("From %g to %g.", value.Min, value.Max))
	case low:
		facts = append(facts, fmt.Sprintf("At least %g.", value.Min))
	}
	if value.LaterMax > 0 {
		facts = append(facts, fmt.Sprintf("Up to %g after Mokka v0.6.0.", value.LaterMax))
	}
	if key.Limit > 0 && math.IsInf(key.Max, 0) {
		measure := map[profile.Type]string{profile.String: " bytes", profile.List: " entries"}[key.Type]
		facts = append(facts, "At most "+strconv.Itoa(key.Limit)+measure+".")
	}
	if value.Words != nil {
		facts = append(facts, "One of: "+strings.Join(value.Words.Words, ", ")+".")
	}
	return facts
}

// Status returns a sentence on whether the key is read, or "" for one that is,
// or whose block has already said.
func Status(key *profile.Key) string {
	if key.Parent != nil && key.Parent.Status == key.Status {
		return ""
	}
	return map[profile.Status]string{
		profile.Unread:  "The NVML library does not read it.",
		profile.Later:   "It is from after Mokka v0.6.0 and has no effect here.",
		profile.Retired: "It is retired and has no effect.",
	}[key.Status]
}

// Merge returns a sentence on what the key does in a devices[] entry, or "" if
// it simply takes the default's place.
func Merge(key *profile.Key) string {
	return map[profile.MergeRule]string{
		profile.MergeBlock:   "Under devices, it replaces the default whole.",
		profile.MergeFields:  "Under devices, its fields replace the default's one by one.",
		profile.MergeIgnored: "Under devices, it is ignored.",
	}[key.Merge]
}
