package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// change is a setter's edit of the overrides document.
type change struct {
	editor *profile.Editor
	// touched holds the GPUs whose overrides have to decode afterwards.
	touched []*gpu
}

// edit is the part of a change that concerns one GPU.
type edit struct {
	*change
	gpu *gpu
}

// of returns the part of the change that concerns g.
func (c *change) of(g *gpu) edit {
	c.touched = append(c.touched, g)
	return edit{c, g}
}

// write sets a path from the document's root, such as "all.nvlink_bw_mode".
func (c *change) write(path string, value profile.Value) {
	if root := c.editor.Root(); root != nil && root.Type == profile.Null {
		c.editor.Set("version", profile.Plain("1"))
	}
	c.editor.Set(path, value)
	// Overrides merge by exact spelling, so a value under "Power" would lose to
	// the profile's "power". Correct the keys' letter case.
	for n := c.editor.Root().Nearest(path); n != nil; n = n.Parent {
		if n.Key != nil && n.Key.Name != "" && n.Name != n.Key.Name {
			c.editor.Rename(n.Path(), n.Key.Name)
		}
	}
}

func (e edit) path(key string) string { return "devices." + strconv.Itoa(e.gpu.base.Index) + "." + key }

// put writes one of the GPU's keys, and changes no other.
func (e edit) put(key string, value profile.Value) {
	for end := range key {
		if key[end] == '.' {
			e.keepCleared(key[:end])
		}
	}
	e.write(e.path(key), value)
}

// keepCleared prepares a write inside a block that the overrides set to null.
// The write replaces that null, which would bring back the block's other keys, so
// each of them first gets a null of its own.
func (e edit) keepCleared(path string) {
	root, board := e.editor.Root(), e.gpu.node.board
	own, all := e.path(path), "all."+path
	if root.Get(own) != nil || !isNull(root, own) && !isNull(root, all) {
		return
	}
	for _, lower := range []*profile.Node{
		root.Get(all), board.Origin(e.gpu.base.Index, path).Node, board.Root().Get("device_defaults." + path),
	} {
		for _, child := range block(lower).Children {
			if child.Key != nil && child.Key.Status == profile.Read {
				e.write(own+"."+cmp.Or(child.Key.Name, child.Name), profile.Value{})
			}
		}
	}
}

// isNull reports whether a null is written at just this path, and not above it.
func isNull(root *profile.Node, path string) bool {
	holder := root.Get(path[:strings.LastIndexByte(path, '.')])
	return holder != nil && root.Nearest(path).Type == profile.Null
}

// set gives one of the GPU's keys a value: a scalar, a list or a block of the format.
func set[T any](e edit, key string, value T) nvml.Return {
	e.put(key, profile.ValueOf(value))
	return nvml.SUCCESS
}

// unset leaves one of the GPU's keys without a value. It writes a null only
// where a lower layer would show through.
func (e edit) unset(key string) nvml.Return {
	if e.gpu.node.board.Origin(e.gpu.base.Index, key).Node != nil || e.editor.Root().Get("all."+key) != nil {
		e.put(key, profile.Value{})
	} else {
		e.editor.Prune(e.path(key))
	}
	return nvml.SUCCESS
}

// errUnchanged keeps the store from writing.
var errUnchanged = errors.New("nothing to record")

// record runs a setter. It calls decide with the store locked and every state
// up to date, and keeps the edits if decide succeeds. They are in force when
// record returns. decide runs under n.mu, so it must not make NVML calls.
func (n *Node) record(decide func(*change) nvml.Return) nvml.Return {
	n.mu.Lock()
	defer n.mu.Unlock()
	ret := nvml.SUCCESS
	var written profile.Source
	err := n.options.Store.Update(func(current profile.Source) ([]byte, error) {
		n.adopt(current)
		doc := n.overrides.latest.Doc
		if err := refusal(n.overrides.latest); err != nil {
			return nil, err
		}
		c := &change{editor: doc.Edit().KeepAliases()}
		if ret = decide(c); ret != nvml.SUCCESS {
			return nil, errUnchanged
		}
		text, err := c.editor.Text()
		if err != nil {
			return nil, err
		}
		written = profile.Source{Name: current.Name, Data: []byte(text)}
		if err = c.verify(written); err == nil && text == doc.Text {
			err = errUnchanged
		}
		return written.Data, err
	})
	switch {
	case err == nil:
		n.adopt(written)
	case !errors.Is(err, errUnchanged):
		n.report(fmt.Errorf("a change was not recorded: %w", err))
		if errors.Is(err, fs.ErrPermission) {
			return nvml.ERROR_NO_PERMISSION
		}
		return nvml.ERROR_UNKNOWN
	}
	return ret
}

// verify makes sure that the edited document would take effect.
func (c *change) verify(edited profile.Source) error {
	patches := profile.LoadOverrides(edited)
	err := refusal(patches)
	for _, g := range c.touched {
		if err == nil {
			_, err = patches.Apply(&g.base.Device, g.base.Index)
		}
	}
	return err
}

// record is enter and Node.record together, for a setter of one GPU.
func (d *Device) record(c *call, decide func(*state, edit) nvml.Return) nvml.Return {
	if _, ret := d.enter(c); ret != nvml.SUCCESS {
		return ret
	}
	return d.node.record(func(c *change) nvml.Return { return decide(d.state.Load(), c.of(d.gpu)) })
}

// setSwitch records a mode that is enabled or disabled.
func setSwitch(e edit, key string, mode nvml.EnableState) nvml.Return {
	return setWord(e, key, profile.SwitchFor(mode))
}

// setWord records the word for an NVML value, refusing a value that has none.
func setWord[W ~string](e edit, key string, word W) nvml.Return {
	if word == "" {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return set(e, key, word)
}
