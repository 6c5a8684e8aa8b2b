package gpus

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/ui/internal/entries"
)

// top returns the device's key that a field is in.
func (l field) top() *profile.Key {
	name, _, _ := strings.Cut(strings.ReplaceAll(l.path, "[", "."), ".")
	return profile.Format(profile.KindProfile).Get("devices[0]." + name)
}

// shared reports whether a GPU's field can only be set for all GPUs at once.
func (f form) shared(l field) bool { return f.scope >= 0 && l.top().Merge == profile.MergeIgnored }

// open returns the path at which a field takes effect. Since a GPU's own block
// replaces the default one whole, the GPU first gets a copy of that.
func (f form) open(editor *profile.Editor, l field) string {
	if f.scope < 0 || f.shared(l) {
		return f.prefix() + l.path
	}
	entry, top := entries.Ensure(editor, f.board.Profile, int(f.scope)), l.top()
	inherited := f.board.Root().Get("device_defaults." + top.Name)
	if top.Merge == profile.MergeBlock && inherited != nil && editor.Root().Get(entry+"."+top.Name) == nil {
		editor.Set(entry+"."+top.Name, inherited.Copy())
	}
	return entry + "." + l.path
}

// add writes an empty block, or appends one to a list.
func (f form) add(editor *profile.Editor, l field) {
	if path := f.open(editor, l); l.key.Type == profile.List {
		editor.Append(path, profile.BlockOf())
	} else {
		editor.Set(path, profile.BlockOf())
	}
}

// removable reports whether the field is written where this scope can take it out.
func (f form) removable(l field) bool {
	if l.State == profile.Inherited && !f.shared(l) {
		return l.top().Merge == profile.MergeBlock && l.path != l.top().Name
	}
	return l.path != "" && l.site() != nil && l.State != profile.Zeroed
}

// remove takes out a key, block or item. Of an ignored value it removes that,
// not the one in force.
func (f form) remove(editor *profile.Editor, l field) {
	switch {
	case l.State == profile.Ignored:
		editor.Prune(l.Cause.Path())
	case f.removable(l):
		editor.Remove(f.open(editor, l))
	}
	entries.DropEmptied(editor, f.board)
}
