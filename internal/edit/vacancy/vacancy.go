// Package vacancy finds the minor numbers and PCI addresses that a GPU can be
// given, so that fixes and forms offer the same ones.
package vacancy

import (
	"cmp"
	"iter"
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// Minors yields the minor numbers that no GPU of the profile has, written or by
// default, and that no entry would take. It starts at first and wraps around.
func Minors(p *profile.Profile, first int) iter.Seq[int] {
	var taken [profile.MaxMinor + 1]bool
	for index := range min(max(len(p.Devices), p.System.NumDevices, p.Count()), len(taken)) {
		taken[index] = !slices.ContainsFunc(p.Devices, func(e profile.DeviceEntry) bool { return e.Index == index })
	}
	for i := range p.Devices {
		entry := &p.Devices[i]
		if minor := *cmp.Or(entry.MinorNumber, &entry.Index); minor >= 0 && minor < len(taken) {
			taken[minor] = true
		}
	}
	return func(yield func(int) bool) {
		for step := range taken {
			if minor := (max(first, 0)%len(taken) + step) % len(taken); !taken[minor] && !yield(minor) {
				return
			}
		}
	}
}

// Address returns the first address that claim accepts, trying each bus from
// start's on and then the next domain. It passes over the buses of default addresses.
func Address(start pciaddr.Address, claim func(pciaddr.Address) bool) pciaddr.Address {
	const buses = 256
	address := start
	for address.Bus < pciaddr.ReservedBuses || !claim(address) {
		if address.Bus = (address.Bus + 1) % buses; address.Bus == start.Bus {
			address.Domain++
		}
	}
	return address
}
