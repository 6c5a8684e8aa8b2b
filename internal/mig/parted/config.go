// Package parted reads, judges and writes the configs of NVIDIA's mig-parted.
package parted

import (
	"fmt"
	"slices"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Config is one named entry of mig-configs.
type Config struct {
	Name string
	// Line is where it starts in the file, even inside a ConfigMap.
	Line  int
	Specs []Spec
	// Repeats are the keys in it that are written again. If its own name is, it has no Specs.
	Repeats []Problem
}

// Spec says what some of a node's GPUs should be like.
type Spec struct {
	Line int
	// Filter holds the boards that it is for. An empty one admits all.
	Filter []Board
	// GPUs holds the indices that it is for, unless All is set.
	GPUs    []int
	All     bool
	Enabled bool
	Devices []Device
}

// Board is a PCI device id, with a subsystem id unless that is 0.
type Board struct{ DeviceID, SubsystemID uint32 }

// Device asks for a number of MIG devices.
type Device struct {
	Name  string
	Count int
}

// String returns the device as in "4 × 1c.4g.40gb".
func (d Device) String() string {
	if d.Count == 1 {
		return wording.Label(d.Name)
	}
	return fmt.Sprintf("%d × %s", d.Count, wording.Label(d.Name))
}

// selects reports whether the spec's devices key includes a GPU.
func (s *Spec) selects(gpu int) bool { return s.All || slices.Contains(s.GPUs, gpu) }

// admits reports whether the spec's device-filter lets a board through.
func (s *Spec) admits(board Board) bool {
	return len(s.Filter) == 0 || slices.Contains(s.Filter, board) || slices.Contains(s.Filter, Board{DeviceID: board.DeviceID})
}

// settings returns text that is the same for specs that ask for the same devices, in any order.
func (s *Spec) settings() string {
	var devices []string
	for _, device := range s.Devices {
		if device.Count > 0 {
			devices = append(devices, fmt.Sprint(device.Name, " ", device.Count))
		}
	}
	slices.Sort(devices)
	return fmt.Sprint(s.Enabled, devices)
}
