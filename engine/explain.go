package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Reading names one answer of the node.
type Reading struct {
	// GPU is the device's PhysicalIndex, or -1 for a call on the node.
	GPU int
	// Call is the method's name, such as "GetClockInfo".
	Call string
	// Args are the call's integer arguments in order.
	Args [3]int
	// Part picks one of several results by a word of its key: "used" for
	// GetMemoryInfo, "pending" for GetEccMode. It may be empty.
	Part string
}

const fieldValuesCall = "GetFieldValues"

// subject names the reading at the start of a sentence.
func (r Reading) subject() string {
	if r.Call == fieldValuesCall {
		return "This field"
	}
	return r.Call
}

// Cause says what decides a reading.
type Cause string

// The causes.
const (
	// FromProfile: a key of the profile gives it.
	FromProfile Cause = "profile"
	// FromOverrides: a key of the overrides gives or clears it.
	FromOverrides Cause = "overrides"
	// KeyNotSet: its key has no value, so it is a default or not supported.
	KeyNotSet Cause = "key not set"
	// NoKey: the format has no key for it.
	NoKey Cause = "no key"
	// DriverTooOld: the driver lacks the call.
	DriverTooOld Cause = "driver too old"
	// WrongArchitecture: the GPU's generation lacks the feature.
	WrongArchitecture Cause = "not on this architecture"
	// MIGEnabled: the call is not supported on a GPU in MIG mode.
	MIGEnabled Cause = "MIG enabled"
	// GPULost: an injected failure has taken the GPU off the bus.
	GPULost Cause = "GPU lost"
)

// Explanation says what lies behind a reading.
type Explanation struct {
	// Cause is the sort of thing that decides the reading.
	Cause Cause
	// Key is the key to change for another answer: a path in a device, such as
	// "power.max_limit_mw", or in the profile, such as "system.driver_version".
	Key string
	// Origin says how the profile gives Key, whatever the overrides do.
	Origin profile.Origin
	// Site is where to look: the value in force, or else the place for one.
	// Its span names the document. It is nil for NoKey.
	Site *profile.Node
	// Text says all this in a sentence.
	Text string
}

// Explain says which key lies behind a reading, or which gate blocks it. It
// needs no Init and does not count as a call.
func (n *Node) Explain(r Reading) Explanation {
	n.refresh()
	n.mu.Lock()
	defer n.mu.Unlock()
	c, r := n.decidingCall(r)
	s := &blank
	if within(r.GPU, len(n.gpus)) {
		s = n.gpus[r.GPU].state.Load()
	}
	gate := func(cause Cause, key, format string, args ...any) Explanation {
		e := n.trace(r.GPU, key)
		e.Cause, e.Text = cause, fmt.Sprintf(format, args...)
		return e
	}
	switch {
	case c == nil:
		return Explanation{Cause: NoKey, Text: "This reading is not simulated."}
	case c.driver > n.driver:
		return gate(DriverTooOld, "/system.driver_version", "%s needs driver %d or later, and system.driver_version is %s.",
			r.subject(), c.driver, wording.Quote(n.profile.System.DriverVersion))
	case c.class != unaffected && s.fault.lost():
		return gate(GPULost, "failure.mode", "The GPU is lost, because failure.mode is %s.", s.fault.Mode)
	case c.arch != 0 && s != &blank && !s.atLeast(c.arch):
		return gate(WrongArchitecture, "architecture", "%s needs %s or later, and architecture is %s.",
			r.subject(), profile.ArchitectureFor(c.arch), wording.Quote(string(cmp.Or(s.Architecture, "ampere"))))
	case s.migConditions&c.mig&migPartitioned != 0:
		return gate(MIGEnabled, "mig.mode_current", "%s is not supported while the GPU has MIG instances.", r.subject())
	case s.migConditions&c.mig != 0:
		return gate(MIGEnabled, "mig.mode_current", "%s is not supported while MIG is enabled.", r.subject())
	}
	e := Explanation{Cause: NoKey, Text: "No key sets this reading."}
	for _, key := range c.keysFor(n, s, r) {
		if e = n.trace(r.GPU, key); e.Cause != KeyNotSet && e.Site.Type != profile.Null {
			break
		}
	}
	return e
}

// decidingCall returns the call that decides a reading, or nil, and the reading as
// that call knows it.
func (n *Node) decidingCall(r Reading) (*call, Reading) {
	if r.Call != fieldValuesCall {
		return calls[r.Call], r
	}
	f := n.fieldAt(uint32(r.Args[0]), uint32(r.Args[1]))
	if f.call != nil {
		return f.call, Reading{GPU: r.GPU, Call: r.Call, Args: [3]int{r.Args[1]}}
	}
	f.mirrors.GPU = r.GPU
	return calls[f.mirrors.Call], f.mirrors
}

// keysFor returns the keys that may lie behind a reading, the one that wins first.
func (c *call) keysFor(n *Node, s *state, r Reading) []string {
	templates := c.keys
	if c.choose != nil {
		templates = c.choose(n, s, r)
	}
	var all, chosen []string
	for _, template := range templates {
		if key := expand(template, r.Args); key != "" {
			all = append(all, key)
			if strings.Contains("_"+key[strings.LastIndexByte(key, '.')+1:], "_"+strings.ToLower(r.Part)) {
				chosen = append(chosen, key)
			}
		}
	}
	if len(chosen) == 0 {
		return all
	}
	return chosen
}

// expand makes a key's choices. It returns "" if an argument picks nothing.
func expand(template string, args [3]int) string {
	before, rest, found := strings.Cut(template, "{")
	if !found {
		return template
	}
	choices, after, _ := strings.Cut(rest, "}")
	arg := args[0]
	if position, list, numbered := strings.Cut(choices, ":"); numbered {
		index, _ := strconv.Atoi(position)
		arg, choices = args[index], list
	}
	words := strings.Split(choices, "|")
	if !within(arg, len(words)) || words[arg] == "" {
		return ""
	}
	return expand(before+words[arg]+after, args)
}

// trace finds where a key gets its value.
func (n *Node) trace(index int, key string) Explanation {
	root := n.board.Root()
	e := Explanation{Cause: FromProfile, Key: strings.TrimPrefix(key, "/")}
	var override *profile.Node
	if e.Key != key {
		e.Origin, e.Site = profile.Origin{State: profile.Unset}, root.Nearest(e.Key)
		if value := root.Get(e.Key); value != nil {
			e.Origin = profile.Origin{State: profile.Set, Node: value}
		}
	} else {
		e.Origin, e.Site = n.board.Origin(index, key), root.Nearest(n.home(index, key))
		override = n.override(index, key)
	}
	e.Site = cmp.Or(override, e.Origin.Node, e.Origin.Cause, e.Site)
	switch {
	case override != nil && override.Type == profile.Null:
		e.Cause, e.Text = FromOverrides, "Cleared by "+override.Path()+" in the overrides."
	case override != nil:
		e.Cause, e.Text = FromOverrides, "Set by "+override.Path()+" in the overrides."
	case e.Origin.Node != nil:
		e.Text = "Set by " + e.Site.Path() + "."
	case e.Origin.State == profile.Zeroed:
		e.Cause, e.Text = KeyNotSet, e.Key+" is not set, because "+e.Site.Path()+" replaces the whole default block."
	case e.Origin.State == profile.Ignored:
		e.Cause, e.Text = KeyNotSet, e.Key+" is not set, because it has no effect as "+e.Site.Path()+"."
	default:
		e.Cause, e.Text = KeyNotSet, e.Key+" is not set."
	}
	return e
}

// override returns the override of a key that is in force, or nil.
func (n *Node) override(index int, key string) *profile.Node {
	top, _, _ := strings.Cut(key, ".")
	if !within(index, len(n.gpus)) || n.gpus[index].dropped || slices.Contains(fixedKeys, top) || key == migTableKey {
		return nil
	}
	return n.overrides.patches.Get(index, key)
}

// home returns the path at which a GPU's key would take effect.
func (n *Node) home(index int, key string) string {
	if !within(index, len(n.gpus)) {
		return "device_defaults." + key
	}
	top, _, _ := strings.Cut(key, ".")
	entry := n.gpus[index].base.Entry
	own := "devices[" + strconv.Itoa(entry) + "]."
	switch format := profile.DeviceFormat().Get(top); {
	case format == nil || key == "pci.bus_id":
		if entry < 0 {
			return "devices"
		}
		return own + key
	case entry >= 0 && format.Merge == profile.MergeBlock && n.board.Root().Get(own+top) != nil:
		return own + key
	}
	return "device_defaults." + key
}
