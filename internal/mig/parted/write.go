package parted

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
)

// GPU is what one GPU should be like.
type GPU struct {
	Enabled bool
	Layout  mig.Layout
	// Memory is the GPU's, as [migtext.MemoryOf] gives it.
	Memory uint64
}

// Write returns a mig-parted file with one config that sets up a node's GPUs,
// given by index. The format counts devices and cannot say where they go.
func Write(name string, gpus []GPU) string {
	var specs []Spec
	for index, gpu := range gpus {
		spec := Spec{Enabled: gpu.Enabled}
		if gpu.Enabled {
			spec.Devices = devicesOf(gpu)
		}
		at := slices.IndexFunc(specs, func(s Spec) bool { return s.Enabled == spec.Enabled && slices.Equal(s.Devices, spec.Devices) })
		if at < 0 {
			at, specs = len(specs), append(specs, spec)
		}
		specs[at].GPUs = append(specs[at].GPUs, index)
	}
	entries := make([]profile.Value, len(specs))
	for i, spec := range specs {
		fields := []profile.Field{
			{Name: "devices", Value: profile.ValueOf(spec.GPUs)},
			{Name: "mig-enabled", Value: profile.ValueOf(spec.Enabled)},
		}
		if len(specs) == 1 {
			fields[0].Value = profile.Text("all")
		}
		if spec.Enabled {
			counts := make([]profile.Field, len(spec.Devices))
			for k, device := range spec.Devices {
				counts[k] = profile.Field{Name: device.Name, Value: profile.ValueOf(device.Count)}
			}
			fields = append(fields, profile.Field{Name: "mig-devices", Value: profile.BlockOf(counts...)})
		}
		entries[i] = profile.BlockOf(fields...)
	}
	configs := profile.BlockOf(profile.Field{Name: name, Value: profile.ListOf(entries...)})
	version := profile.Field{Name: "version", Value: profile.Text("v1")}
	return profile.BlockOf(version, profile.Field{Name: configsKey, Value: configs}).String()
}

// devicesOf counts a GPU's MIG devices under the names that mig-parted computes.
func devicesOf(gpu GPU) (devices []Device) {
	var names []string
	for _, gi := range gpu.Layout.ByStart() {
		for _, ci := range gi.Computes {
			names = append(names, migtext.ComputedName(gi.Row, ci.Row.Slices, gpu.Memory))
		}
		if len(gi.Computes) == 0 {
			names = append(names, migtext.ComputedName(gi.Row, gi.Row.Slices, gpu.Memory))
		}
	}
	for _, name := range names {
		at := slices.IndexFunc(devices, func(d Device) bool { return d.Name == name })
		if at < 0 {
			at, devices = len(devices), append(devices, Device{Name: name})
		}
		devices[at].Count++
	}
	return devices
}
