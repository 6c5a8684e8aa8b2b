package kube

import (
	"slices"
	"strings"
)

// The DeviceClasses of the DRA driver's chart. The first is also the driver's name.
const (
	gpuClass = "gpu.nvidia.com"
	migClass = "mig.nvidia.com"
)

// Offer is the devices that answer one kind of claim.
type Offer struct {
	// Profile is a MIG profile, or empty for whole GPUs.
	Profile string
	Devices []Device
	// Count is how many claims of this kind fit at once, if nothing else is claimed.
	Count int
	// Origin is that of the count.
	Origin Origin
}

// Class returns the DeviceClass to claim from.
func (o Offer) Class() string {
	if o.Profile == "" {
		return gpuClass
	}
	return migClass
}

// Offers groups the devices of a node's slices by what a claim would ask for, whole GPUs first.
func Offers(published []Slice) (offers []Offer) {
	var all []Device
	for _, slice := range published {
		all = append(all, slice.Devices...)
	}
	for _, devices := range groupBy(all, Device.profileName) {
		offer := Offer{Profile: devices[0].profileName(), Devices: devices, Origin: devices[0].origin()}
		for _, onGPU := range groupBy(devices, func(d Device) *gpu { return d.gpu }) {
			offer.Count += fitting(onGPU)
		}
		offers = append(offers, offer)
	}
	slices.SortFunc(offers, func(a, b Offer) int { return strings.Compare(a.Profile, b.Profile) })
	return offers
}

func (d Device) profileName() string {
	if d.profile == nil {
		return ""
	}
	return d.profile.name
}

// fitting counts the devices of one GPU that the scheduler hands out, taking each that the counters still allow.
func fitting(devices []Device) (count int) {
	if devices[0].CounterSet == "" {
		return len(devices)
	}
	whole := Device{gpu: devices[0].gpu}
	used, takenSlices := make([]uint64, len(migQuantities)), uint64(0)
	for _, d := range devices {
		covered := d.covered()
		mask := (uint64(1)<<covered.Size - 1) << covered.Start
		fits := takenSlices&mask == 0
		for i, q := range migQuantities {
			fits = fits && used[i]+d.amount(q.of) <= whole.amount(q.of)
		}
		if !fits {
			continue
		}
		for i, q := range migQuantities {
			used[i] += d.amount(q.of)
		}
		takenSlices |= mask
		count++
	}
	return count
}
