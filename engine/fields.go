package engine

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// field is one id of GetFieldValues.
type field struct {
	kind nvml.ValueType
	// call guards and explains the field, unless it mirrors another call.
	call *call
	// mirrors names the call whose answer the field repeats.
	mirrors Reading
	// read returns the bits of the value's union. The state is nil for a mirror.
	read func(d *Device, s *state, scope uint32) (uint64, nvml.Return)
}

// fieldTable holds the fields by their ids in package nvml. It never changes once it is built.
type fieldTable map[uint32]field

var fields = sync.OnceValue(func() fieldTable {
	t := fieldTable{}
	t.addMemory()
	t.addPower()
	t.addSmoothing()
	t.addThermal()
	t.addLinks()
	t.addLinkCounters()
	t.addC2C()
	return t
})

// The types of the values.
const (
	asUint32 = nvml.VALUE_TYPE_UNSIGNED_INT
	asUint64 = nvml.VALUE_TYPE_UNSIGNED_LONG_LONG
	asInt32  = nvml.VALUE_TYPE_SIGNED_INT
	asDouble = nvml.VALUE_TYPE_DOUBLE
)

// add defines a field that no other call reports.
func (t fieldTable) add(id uint32, kind nvml.ValueType, c *call, read func(d *Device, s *state, scope uint32) (uint64, nvml.Return)) {
	t[id] = field{kind: kind, call: c, read: read}
}

// mirror defines a field that repeats a call's answer, and fails and counts as the call does.
func (t fieldTable) mirror(id uint32, kind nvml.ValueType, of Reading, read func(d *Device) (uint64, nvml.Return)) {
	t[id] = field{kind: kind, mirrors: of, read: func(d *Device, _ *state, _ uint32) (uint64, nvml.Return) { return read(d) }}
}

// keyed describes a field as a call would be described, without listing it as one.
func keyed(class class, keys ...string) *call { return &call{class: class, keys: keys} }

func widen[T ~uint32 | ~int32 | ~int](value T, ret nvml.Return) (uint64, nvml.Return) {
	return uint64(value), ret
}

func bit(set bool) uint64 { return uint64(flag[uint32](set)) }

var (
	getFieldValues   = calls.add("GetFieldValues", unaffected)
	clearFieldValues = calls.add("ClearFieldValues", unaffected)
)

// GetFieldValues fills in the value, type, time and return code of each entry
// from its FieldId and ScopeId. A field that is not simulated, or that the
// driver is too old for, is not supported, and the call still succeeds.
//
// Ids are those of the profile's driver. Up to driver 580, ids 251 to 255 are the
// fields that package nvml numbers from 269, and power smoothing starts at 256.
//
// To explain a field, give its id and scope as the reading's arguments.
func (d *Device) GetFieldValues(values []nvml.FieldValue) nvml.Return {
	if _, ret := d.enter(getFieldValues); ret != nvml.SUCCESS {
		return ret
	}
	now := d.node.Now().UnixMicro()
	for i := range values {
		v := &values[i]
		f := d.node.fieldAt(v.FieldId, v.ScopeId)
		value, ret := answer(f.get(d, v.ScopeId))
		if ret == nvml.ERROR_FUNCTION_NOT_FOUND {
			ret = nvml.ERROR_NOT_SUPPORTED
		}
		v.Timestamp, v.LatencyUsec, v.ValueType, v.NvmlReturn = now, 0, uint32(f.kind), uint32(ret)
		if f.kind == asUint32 {
			value = min(value, math.MaxUint32)
		}
		binary.LittleEndian.PutUint64(v.Value[:], value)
	}
	return valid(len(values) > 0, nvml.SUCCESS)
}

// fieldAt returns a field by the id that the node's driver gives it. It returns the
// zero field for one that is not simulated, such as the power of a whole module.
func (n *Node) fieldAt(id, scope uint32) field {
	if id >= nvml.FI_DEV_POWER_AVERAGE && id <= nvml.FI_DEV_POWER_REQUESTED_LIMIT && scope != nvml.POWER_SCOPE_GPU {
		return field{}
	}
	return fields()[drivers.HeaderFieldID(n.driver, id)]
}

func (f field) get(d *Device, scope uint32) (uint64, nvml.Return) {
	switch {
	case f.read == nil:
		return 0, nvml.ERROR_NOT_SUPPORTED
	case f.call == nil:
		return f.read(d, nil, scope)
	}
	s, ret := d.enter(f.call)
	if ret != nvml.SUCCESS {
		return 0, ret
	}
	return f.read(d, s, scope)
}

// ClearFieldValues succeeds, but marks each entry as not supported: no counter
// has a state to clear.
func (d *Device) ClearFieldValues(values []nvml.FieldValue) nvml.Return {
	if _, ret := d.enter(clearFieldValues); ret != nvml.SUCCESS {
		return ret
	}
	for i := range values {
		values[i].NvmlReturn = uint32(nvml.ERROR_NOT_SUPPORTED)
	}
	return valid(len(values) > 0, nvml.SUCCESS)
}
