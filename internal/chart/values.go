// Package chart knows Mokka's Helm chart: which values it takes, and what it
// makes of a profile with them.
package chart

import (
	"iter"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/suggest"
)

const (
	// Name is the chart's, and the key of its values in those of a parent chart.
	Name = "nvml-mock"
	// Address is where Helm finds the chart.
	Address = "oci://ghcr.io/nvidia/k8s-test-infra/chart/" + Name
	// DefaultBoard is the board of values that name none.
	DefaultBoard = "a100"
	// MaxCount is the highest gpu.count that the chart's schema allows.
	MaxCount = 64
	// HostnameLabel is the label by which a release selects a single node.
	HostnameLabel = "kubernetes.io/hostname"
)

// Board is one of the chart's own boards, whose profiles Boardsmith does not have.
type Board struct {
	Name string
	// Slices is the number of MIG compute slices: 0 without MIG, and -1 if it is not known.
	Slices int
}

// Boards lists the chart's own boards.
func Boards() []Board {
	return []Board{{"a100", 7}, {"h100", 7}, {"b200", 7}, {"gb200", 7}, {"gb300", 7}, {"l40s", 0}, {"t4", 0}, {"vrnvl72", -1}}
}

// Keys returns the keys that the chart reads in the block at a path of its values.
// At the top, they are only those that concern a profile.
func Keys(path string) []string {
	switch path {
	case "":
		return []string{"gpu", "driverVersion", "topology", "nodeSelector"}
	case "gpu":
		return []string{"profile", "customConfig", "count", "mig", "failureInjection", "dynamicMetrics"}
	case "gpu.mig":
		return []string{"enabled", "gpuInstances"}
	case "topology":
		return []string{"enabled", "domains"}
	}
	return nil
}

// Values are one release's values.
type Values struct {
	// Node is the block that holds them: a file's top, or a subchart's key.
	*profile.Node
}

// MayHoldValues is a quick test that spares parsing most other files: [Find] finds
// nothing in a text that fails it.
func MayHoldValues(text string) bool {
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, "gpu"); found {
			value, isKey := strings.CutPrefix(strings.TrimLeft(rest, `"' `), ":")
			if isKey && strings.IndexAny(strings.TrimLeft(value, " \t"), "\r\n{#&*") == 0 {
				return true
			}
		}
	}
	return strings.Contains(text, "topology") && strings.Contains(text, "domains")
}

// Find yields the values in a document that are particular to Mokka's chart.
// Many charts have a gpu block, so its name alone says nothing.
func Find(root *profile.Node) iter.Seq[Values] {
	return func(yield func(Values) bool) {
		isProfile := root.Get("device_defaults") != nil || root.Get("system.driver_version") != nil
		for n := range root.All() {
			if v := (Values{n}); n.Type == profile.Block && (v.hasCustomKey() || !isProfile && v.particular()) && !yield(v) {
				return
			}
		}
	}
}

func (v Values) hasCustomKey() bool { return member(v.Get("gpu"), "customConfig") != nil }

func (v Values) particular() bool {
	if v.Name == Name && v.Get("gpu") != nil || v.Get("gpu.mig.gpuInstances") != nil || v.Get("topology.domains[0].cliques") != nil {
		return true
	}
	gpu, allKnown := v.Get("gpu"), true
	if gpu == nil || gpu.Type != profile.Block {
		return false
	}
	for _, n := range gpu.Children {
		meant := suggest.Nearest(n.Name, Keys("gpu"))
		if len(n.Name) >= len("customconfig") && slices.Contains([]string{"customConfig", "failureInjection", "dynamicMetrics"}, meant) {
			return true
		}
		allKnown = allKnown && meant != ""
	}
	// Elsewhere, a GPU's profile is a MIG profile such as 1g.5gb.
	name := gpu.Get("profile").Text()
	_, known := v.Board()
	return name != "" && (known || allKnown && !strings.Contains(name, "."))
}

// member returns a block's value under a name, which may hold dots, even if it is null.
func member(block *profile.Node, name string) *profile.Node {
	if block == nil || block.Type != profile.Block {
		return nil
	}
	for _, n := range block.Children {
		if n.Name == name && n.ShadowedBy == nil {
			return n
		}
	}
	return nil
}

// Custom returns gpu.customConfig, or nil if that is absent or empty.
func (v Values) Custom() *profile.Node {
	if n := v.Get("gpu.customConfig"); n != nil && (strings.TrimSpace(n.Value) != "" || len(n.Children) > 0) {
		return n
	}
	return nil
}

// Idle reports whether the values say nothing about a node's GPUs.
func (v Values) Idle() bool {
	gpu := v.Get("gpu")
	return v.Custom() == nil && v.Get("topology") == nil && v.hasCustomKey() && len(gpu.Children) == 1
}

// Board returns the board that gpu.profile names, and whether the chart has it.
func (v Values) Board() (Board, bool) {
	name := v.Get("gpu.profile").Text()
	if name == "" {
		name = DefaultBoard
	}
	for _, board := range Boards() {
		if board.Name == name {
			return board, true
		}
	}
	return Board{name, -1}, false
}

// Enabled reports whether the block at a path, such as "gpu.mig", is switched on.
func (v Values) Enabled(path string) bool { return v.Get(path+".enabled").Text() == "true" }

// Hostname returns the name of the one node that the release is for, or nil.
func (v Values) Hostname() *profile.Node {
	if n := member(v.Get("nodeSelector"), HostnameLabel); n.Text() != "" {
		return n
	}
	return nil
}

// Count returns the number of GPUs that the chart asks of a profile, which may have fewer.
func (v Values) Count(p *profile.Profile) int {
	if count, _ := v.Get("gpu.count").Float(); count >= 1 && count <= MaxCount {
		return int(count)
	}
	if len(p.Devices) > 0 {
		return len(p.Devices)
	}
	return profile.DefaultGPUs
}

// Clique returns the topology's domain and clique that name the release's node, or nils.
func (v Values) Clique() (domain, clique *profile.Node) {
	if !v.Enabled("topology") || v.Hostname() == nil {
		return nil, nil
	}
	for n := range v.Get("topology.domains").All() {
		if n.Parent.Name == "nodes" && n.Text() == v.Hostname().Text() && n.Parent.Parent.Parent.Name == "cliques" {
			clique = n.Parent.Parent
			return clique.Parent.Parent, clique
		}
	}
	return nil, nil
}
