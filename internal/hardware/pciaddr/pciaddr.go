// Package pciaddr reads and writes PCI addresses.
package pciaddr

import (
	"fmt"
	"strconv"
	"strings"
)

// Address is a PCI address.
type Address struct{ Domain, Bus, Device, Function uint32 }

// Parse reads "DDDD:BB:DD.F" or "BB:DD.F" in hex, with any letter case
// and any number of leading zeros.
func Parse(text string) (Address, bool) {
	slot, function, _ := strings.Cut(text, ".")
	first, rest, found := strings.Cut(slot, ":")
	if !found {
		return Address{}, false
	}
	parts := [...]string{"0", first, rest, function}
	if bus, device, hasDomain := strings.Cut(rest, ":"); hasDomain {
		parts = [...]string{first, bus, device, function}
	}
	var numbers [4]uint32
	for i, bits := range [...]int{32, 8, 5, 3} {
		number, err := strconv.ParseUint(parts[i], 16, bits)
		if err != nil {
			return Address{}, false
		}
		numbers[i] = uint32(number)
	}
	return Address{numbers[0], numbers[1], numbers[2], numbers[3]}, true
}

// The PCI ids of a GPU whose profile has no pci block, which are an A100's.
const (
	DefaultDeviceID    = 0x20B010DE
	DefaultSubsystemID = 0x134710DE
)

// ReservedBuses is the number of buses, from 0 up, that [Default] can give out.
// An address that is chosen for the user stays clear of them.
const ReservedBuses = 8

// Default returns the address of a GPU whose entry gives none.
func Default(index int) Address { return Address{Bus: uint32(index)} }

// String returns the address as sysfs has it, but in upper case: "0000:3B:00.0".
func (a Address) String() string {
	return fmt.Sprintf("%04X:%02X:%02X.%X", a.Domain, a.Bus, a.Device, a.Function)
}
