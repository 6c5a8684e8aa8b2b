package edit

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/wiring"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

// These stand in place of a GPU's index.
const (
	// AllGPUs is every GPU, whose common values are in device_defaults.
	AllGPUs = -1
	// Node is the rest of the profile.
	Node = -2
)

// added is the former index of a GPU that a change adds.
const added = -1

// Scope names the effective values that a change may move. A key stands for all
// that is below it too. The zero Scope allows nothing.
type Scope struct {
	// GPUKeys holds paths such as "power.max_limit_mw" by GPU index, or under AllGPUs.
	GPUKeys map[int][]string
	// NodeKeys are paths from the profile's root, such as "system.driver_version".
	NodeKeys []string
	// Rewires lets GPUs lose their links and root complexes.
	Rewires bool

	// formerIndex holds, for each GPU after the change, its index before. It is nil if no GPU comes or goes.
	formerIndex []int
}

// OnGPU returns the scope of some keys of one GPU, or of AllGPUs.
func OnGPU(index int, keys ...string) Scope { return Scope{GPUKeys: map[int][]string{index: keys}} }

// Allow adds a key of one GPU, of AllGPUs or of the Node to the scope.
func (s *Scope) Allow(index int, key string) {
	if index == Node {
		s.NodeKeys = append(s.NodeKeys, key)
		return
	}
	if s.GPUKeys == nil {
		s.GPUKeys = map[int][]string{}
	}
	s.GPUKeys[index] = append(s.GPUKeys[index], key)
}

// check fails if the documents differ in an effective value outside the scope.
func (s Scope) check(before, after Documents) error {
	if effect := s.sideEffect(before, after); effect != "" {
		return fmt.Errorf("nothing was changed, since this edit would also change %s", effect)
	}
	return nil
}

// sideEffect names the first value outside the scope that has changed, or returns "".
func (s Scope) sideEffect(before, after Documents) string {
	old, edited := before.Board.Profile, after.Board.Profile
	former := s.formerIndex
	if former == nil {
		former = indices(old.Count())
	}
	if len(former) != edited.Count() && !slices.Contains(s.NodeKeys, keyCount) {
		return "the number of GPUs"
	}
	former = former[:min(len(former), edited.Count())]
	if key := changedOutside(s.NodeKeys, nodeValues(old), nodeValues(edited)); key != "" {
		return key
	}
	// An override can hide a change to the profile, so GPUs are compared both without and with them.
	for _, pair := range [][2]Documents{{{Board: before.Board}, {Board: after.Board}}, {before, after}} {
		if key := s.changedOnGPUs(pair[0], pair[1], former); key != "" {
			return key
		}
	}
	if s.Rewires {
		return ""
	}
	return lostWiring(wiring.Resolve(old), wiring.Resolve(edited), former)
}

// changedOnGPUs names a GPU's value outside the scope that has changed, or returns "".
func (s Scope) changedOnGPUs(before, after Documents, formerIndex []int) string {
	old, edited := before.GPUs(), after.GPUs()
	for index, was := range formerIndex {
		if was == added {
			continue
		}
		a, b := gpuValues(before.Board.Profile, old[was]), gpuValues(after.Board.Profile, edited[index])
		if old[was].Minor == edited[index].Minor {
			// Writing a minor number out at its default is no change.
			b.MinorNumber = a.MinorNumber
		}
		if key := changedOutside(slices.Concat(s.GPUKeys[was], s.GPUKeys[AllGPUs]), a, b); key != "" {
			return fmt.Sprintf("%s of GPU %d", key, was)
		}
	}
	return ""
}

// indices returns the numbers from 0 to count-1.
func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// nodeValues returns a profile without what describes its GPUs.
func nodeValues(p *profile.Profile) profile.Profile {
	rest := *p
	rest.DeviceDefaults, rest.Devices, rest.System.NumDevices = profile.Device{}, nil, 0
	return rest
}

// gpuValues returns a GPU's effective values as one entry. Its UUID, minor number
// and address are filled in only if they are written, since the defaults follow its index.
func gpuValues(p *profile.Profile, gpu profile.GPU) profile.DeviceEntry {
	var values profile.DeviceEntry
	if gpu.Entry >= 0 {
		values = p.Devices[gpu.Entry]
	}
	pci := *cmp.Or(gpu.PCI, defaultPCI())
	pci.BusID = cmp.Or(values.PCI, &profile.PCI{}).BusID
	values.Index, values.Device = 0, gpu.Device
	values.PCI = &pci
	return values
}

// changedOutside returns the path of a value that differs between a and b and that no key allows, or "".
func changedOutside[T any](keys []string, a, b T) (outside string) {
	differences("", reflect.ValueOf(a), reflect.ValueOf(b), func(path string) {
		// A block also comes and goes with the keys inside it.
		allows := func(key string) bool { return keypath.Within(path, key) || keypath.Within(key, path) }
		if outside == "" && !slices.ContainsFunc(keys, allows) {
			outside = path
		}
	})
	return outside
}

// differences reports the paths at which two values of one of the format's types differ.
func differences(path string, a, b reflect.Value, report func(path string)) {
	if reflect.DeepEqual(a.Interface(), b.Interface()) {
		return
	}
	switch {
	case a.Kind() == reflect.Pointer:
		if a.IsNil() != b.IsNil() {
			report(path)
		}
		differences(path, pointee(a), pointee(b), report)
	case a.Kind() == reflect.Struct:
		for field, value := range a.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
				differences(keypath.Join(path, name), value, b.FieldByIndex(field.Index), report)
			}
		}
	case a.Kind() == reflect.Slice && a.Len() == b.Len() && a.Len() > 0:
		for i := range a.Len() {
			differences(fmt.Sprintf("%s[%d]", path, i), a.Index(i), b.Index(i), report)
		}
	default:
		report(path)
	}
}

// pointee returns what a pointer points to, or the zero value for nil.
func pointee(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		return reflect.Zero(pointer.Type().Elem())
	}
	return pointer.Elem()
}

// lostWiring names a root complex or a link that a GPU has lost, or returns "".
// Links to a GPU that was removed, and links that led nowhere, do not count.
func lostWiring(before, after *wiring.Model, formerIndex []int) string {
	for index, was := range formerIndex {
		if was == added {
			continue
		}
		if old, root := before.RootOf(was), after.RootOf(index); old.Path != "" && (root.Path == "" || root.ID != old.ID) {
			return fmt.Sprintf("the root complex of GPU %d", was)
		}
		for _, link := range before.GPUs[was].Links {
			peer := wiring.None
			if link.Peer != wiring.None {
				peer = slices.Index(formerIndex, link.Peer)
			}
			same := func(l wiring.Link) bool { return l.Number == link.Number && l.Peer == peer && l.Switch == link.Switch }
			if (peer >= 0 || link.Switch != wiring.None) && !slices.ContainsFunc(after.GPUs[index].Links, same) {
				return fmt.Sprintf("NVLink %d of GPU %d", link.Number, was)
			}
		}
	}
	return ""
}
