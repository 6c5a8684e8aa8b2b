package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
)

// KeyAddress is the path of a GPU's PCI address.
const KeyAddress = "pci.bus_id"

// Key is one key of a board that has a profile, whether or not it is written.
type Key struct {
	Board *profile.Board
	// GPU is the index of the GPU whose key it is, or AllGPUs or Node.
	GPU int
	// Path starts at the device, as in "power.max_limit_mw", or for Node at the profile's root.
	Path string
}

// top returns the key of a device that the path starts with.
func (k Key) top() *profile.Key {
	name, _, _ := strings.Cut(strings.ReplaceAll(k.Path, "[", "."), ".")
	return profile.Format(profile.KindProfile).Get("devices[0]." + name)
}

// Shared reports whether it is one GPU's key that can only be set for all GPUs at once.
func (k Key) Shared() bool { return k.GPU >= 0 && k.top().Merge == profile.MergeIgnored }

// commonPath returns the key's path in the profile, if it is not in a GPU's own entry.
func (k Key) commonPath() string {
	if k.GPU == Node {
		return k.Path
	}
	return "device_defaults." + k.Path
}

// Origin says where the key's value comes from.
func (k Key) Origin() profile.Origin {
	if k.GPU >= 0 {
		return k.Board.Origin(k.GPU, k.Path)
	}
	if n := k.Board.Root().Get(k.commonPath()); n != nil {
		return profile.Origin{State: profile.Set, Node: n}
	}
	return profile.Origin{State: profile.Unset}
}

// Prepare returns the path in the profile at which the key takes effect. It first
// writes out what a new block there would wipe out, so that only this key changes.
func (k Key) Prepare(e *profile.Editor) string {
	if k.GPU == Node {
		return k.Path
	}
	device, top, gpus := "device_defaults.", k.top(), k.Board.Profile.GPUs()
	if k.GPU >= 0 && !k.Shared() {
		device, gpus = EntryPath(e, k.Board.Profile, k.GPU)+".", gpus[k.GPU:k.GPU+1]
	}
	inherited := e.Root().Get("device_defaults." + top.Name)
	switch {
	case e.Root().Get(device+top.Name) != nil:
	case top.Merge == profile.MergeBlock && inherited != nil:
		// A GPU's own block replaces the default one whole.
		e.Set(device+top.Name, inherited.Copy())
	case top.Name == "pci" && inherited == nil && slices.ContainsFunc(gpus, func(gpu profile.GPU) bool { return gpu.PCI == nil }):
		e.Set(device+top.Name, profile.ValueOf(defaultPCI()))
	}
	return device + k.Path
}

// defaultPCI returns the ids of a GPU without a pci block. Any such block turns them off.
func defaultPCI() *profile.PCI {
	return &profile.PCI{DeviceID: pciaddr.DefaultDeviceID, SubsystemID: pciaddr.DefaultSubsystemID}
}

// AllowIn adds the key to a scope, for each GPU that it has an effect on.
func (k Key) AllowIn(scope *Scope) {
	path := k.Path
	if strings.HasSuffix(path, "]") {
		// Removing an item moves those after it.
		path = path[:strings.LastIndex(path, "[")]
	}
	if k.Shared() {
		k.GPU = AllGPUs
	}
	scope.Allow(k.GPU, path)
}

func (k Key) change(write func(*profile.Editor)) Change {
	// A form can be halfway through a fix, so its edits may leave an error. Two GPUs
	// at one address are the exception, since their links could no longer be told apart.
	change := Change{Profile: write, FollowAliases: true, MayBreak: k.Path != KeyAddress}
	k.AllowIn(&change.Scope)
	change.Scope.Rewires = k.GPU == Node
	return change
}

// Set gives the key a value. Links and root complexes follow a GPU to a new address.
func (k Key) Set(value profile.Value) Change {
	moves := k.GPU >= 0 && k.Path == KeyAddress
	change := k.change(func(e *profile.Editor) {
		e.Set(k.Prepare(e), value)
		if moves {
			FollowAddresses(e, k.Board, map[int]profile.Value{k.GPU: value})
		}
	})
	if moves {
		change.Scope.AllowReferences()
	}
	return change
}

// Add writes the key as an empty block or, if it is a list, appends one to it.
func (k Key) Add() Change {
	return k.change(func(e *profile.Editor) {
		switch path := k.Prepare(e); {
		case profile.Format(profile.KindProfile).Get(path).Type == profile.List:
			e.Append(path, profile.BlockOf())
		case e.Root().Get(path) == nil:
			e.Set(path, profile.BlockOf())
		}
	})
}

// Removable reports whether Remove has something to take out.
func (k Key) Removable() bool {
	if k.Path == "" {
		return false
	}
	origin := k.Origin()
	if origin.State == profile.Inherited && !k.Shared() {
		// The GPU can get a copy of the default block that lacks the key.
		return k.top().Merge == profile.MergeBlock && k.Path != k.top().Name
	}
	return cmp.Or(origin.Cause, origin.Node) != nil && origin.State != profile.Zeroed
}

// Remove takes out the key, block or list item. If a value is written for it that
// has no effect, it removes that value and not the one in force.
func (k Key) Remove() Change {
	return k.change(func(e *profile.Editor) {
		switch origin := k.Origin(); {
		case origin.State == profile.Ignored && k.top().Name == "pci":
			// Even an empty pci block has an effect, so it stays.
			e.Remove(origin.Cause.Path())
		case origin.State == profile.Ignored:
			e.Prune(origin.Cause.Path())
		case k.Removable():
			e.Remove(k.Prepare(e))
		}
		DropEmptied(e, k.Board)
	})
}

// AllowReferences adds the lists that name GPUs to the scope. What those lists
// mean, each GPU's links and root complex, still has to stay as it is.
func (s *Scope) AllowReferences() {
	s.NodeKeys = append(s.NodeKeys, keyLinks, keyDeviceLinks, keyRoots)
}

// FollowAddresses writes GPUs' new addresses, given by index, in the links and root
// complexes that name them. All move at once, so one may take another's old address.
func FollowAddresses(e *profile.Editor, board *profile.Board, addresses map[int]profile.Value) {
	model := wiring.Resolve(board.Profile)
	for _, list := range []string{keyLinks, keyDeviceLinks, keyRoots} {
		for n := range board.Root().Get(list).All() {
			address, moved := addresses[model.GPUAt(n.Value)]
			// An alias may have the new address already.
			if moved && e.Root().Get(n.Path()).Copy().String() != address.String() {
				e.Set(n.Path(), address)
			}
		}
	}
}
