package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// EntryPath returns the path of a GPU's entry in the devices list. If the GPU has
// none, it adds one, and sets system.num_devices so that the number of GPUs stays.
func EntryPath(e *profile.Editor, p *profile.Profile, index int) string {
	if position := p.GPUs()[index].Entry; position >= 0 {
		return entryAt(position)
	}
	// An earlier step of the same edit may have added it.
	position := len(p.Devices)
	for ; e.Root().Get(entryAt(position)) != nil; position++ {
		if written, _ := e.Root().Get(entryAt(position) + ".index").Float(); int(written) == index {
			return entryAt(position)
		}
	}
	if p.System.NumDevices <= 0 {
		e.Set(keyCount, profile.ValueOf(p.Count()))
	}
	e.Append("devices", profile.ValueOf(profile.DeviceEntry{Index: index}))
	return entryAt(position)
}

func entryAt(position int) string { return fmt.Sprintf("devices[%d]", position) }

// DropEmptied removes the entries that the edits so far have left with nothing
// but an index. One stays if it counts its GPU, or has a comment or an anchor.
func DropEmptied(e *profile.Editor, board *profile.Board) {
	before, after := board.Root().Get("devices"), e.Root().Get("devices")
	if before == nil || after == nil {
		return
	}
	var emptied []*profile.Node
	for position, entry := range after.Children {
		if onlyIndex(entry) && !onlyIndex(before.At(position)) && !entry.Aliased() && !Commented(entry) {
			emptied = append(emptied, entry)
		}
	}
	rest := profile.Profile{System: board.Profile.System, Devices: make([]profile.DeviceEntry, len(after.Children)-len(emptied))}
	switch {
	case emptied == nil || rest.Count() != board.Profile.Count():
	case len(rest.Devices) == 0 && !Commented(after):
		e.Remove("devices")
	default:
		for _, entry := range slices.Backward(emptied) {
			e.Remove(entry.Path())
		}
	}
}

func onlyIndex(entry *profile.Node) bool {
	return entry == nil || !slices.ContainsFunc(entry.Children, func(key *profile.Node) bool { return key.Name != "index" })
}

// Commented reports whether a value may have a comment, on its own lines or on
// the one above. A # in a string counts too.
func Commented(n *profile.Node) bool {
	text, start, end := n.Document().Text, n.KeySpan().Start.Offset, n.Span().End.Offset
	if rest := strings.IndexAny(text[end:], "\r\n"); rest >= 0 {
		end += rest
	} else {
		end = len(text)
	}
	above := strings.TrimSpace(text[:start])
	above = strings.TrimSpace(above[strings.LastIndexAny(above, "\r\n")+1:])
	return strings.HasPrefix(above, "#") || start < end && strings.Contains(text[start:end], "#")
}
