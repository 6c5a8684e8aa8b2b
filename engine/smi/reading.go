package smi

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
)

// target is what readings are taken from: a GPU, a MIG device or the node.
type target struct {
	*session
	// device is nil for the node.
	device *engine.Device
	// index is a GPU's place among the visible ones.
	index int
	isMIG bool
	// answers holds what each source has said, so that the rows of one call
	// agree and the call counts once toward an injected failure.
	answers []cachedAnswer
}

// cachedAnswer is an [answer]. The address of its source's about field is the cache key.
type cachedAnswer struct {
	about  *engine.Reading
	answer any
}

// cached returns a source's answer, or nil. The search runs backward, since most hits are recent.
func (t *target) cached(about *engine.Reading) any {
	for _, earlier := range slices.Backward(t.answers) {
		if earlier.about == about {
			return earlier.answer
		}
	}
	return nil
}

func (s *session) system() *target { return &target{session: s} }

// clearCache makes the next readings ask again.
func (t *target) clearCache() { t.answers = t.answers[:0] }

// source is an NVML call with its arguments.
type source[T any] struct {
	about engine.Reading
	fetch func(*target) (T, nvml.Return)
	// resolve, if it is set, returns the call that take is to make instead.
	resolve func(*target) *source[T]
}

type answer[T any] struct {
	result T
	ret    nvml.Return
}

// ask describes a call on a device. name is the method's, for explanations.
func ask[T any](name string, call func(*engine.Device) (T, nvml.Return), args ...int) *source[T] {
	s := &source[T]{about: engine.Reading{Call: name}, fetch: func(t *target) (T, nvml.Return) { return call(t.device) }}
	copy(s.about.Args[:], args)
	return s
}

// askWith describes a call that takes an enum.
func askWith[A ~int32, T any](name string, call func(*engine.Device, A) (T, nvml.Return), arg A) *source[T] {
	return ask(name, func(d *engine.Device) (T, nvml.Return) { return call(d, arg) }, int(arg))
}

// askPair describes a call with two results, such as a current and a pending mode.
func askPair[T any](name string, call func(*engine.Device) (T, T, nvml.Return)) *source[[2]T] {
	return ask(name, func(d *engine.Device) ([2]T, nvml.Return) {
		first, second, ret := call(d)
		return [2]T{first, second}, ret
	})
}

// askNode describes a call on the node.
func askNode[T any](name string, call func(*engine.Node) (T, nvml.Return)) *source[T] {
	return &source[T]{about: engine.Reading{GPU: -1, Call: name}, fetch: func(t *target) (T, nvml.Return) { return call(t.node) }}
}

// field describes a field value, as the 64 bits of its union.
func field(id, scope uint32) *source[uint64] {
	return ask("GetFieldValues", func(d *engine.Device) (uint64, nvml.Return) {
		values := []nvml.FieldValue{{FieldId: id, ScopeId: scope}}
		if ret := d.GetFieldValues(values); ret != nvml.SUCCESS {
			return 0, ret
		}
		return binary.LittleEndian.Uint64(values[0].Value[:]), nvml.Return(values[0].NvmlReturn)
	}, int(id), int(scope))
}

// movedField is field for one whose id depends on the driver. headerID is its id in package nvml.
func movedField(headerID, scope uint32) *source[uint64] {
	s := field(headerID, scope)
	s.resolve = func(t *target) *source[uint64] {
		version, _ := t.node.SystemGetDriverVersion()
		return field(drivers.FieldID(drivers.Branch(version), headerID), scope)
	}
	return s
}

// get makes the call, unless t has its answer.
func (s *source[T]) get(t *target) (T, nvml.Return) {
	a, known := t.cached(&s.about).(answer[T])
	if !known {
		a.result, a.ret = s.fetch(t)
		if t.avoids(a.ret) {
			a.ret = nvml.ERROR_NOT_SUPPORTED
		}
		t.answers = append(t.answers, cachedAnswer{&s.about, a})
	}
	return a.result, a.ret
}

// value is a reading that has been taken.
type value struct {
	// text is the value without its unit. It is empty unless ret is SUCCESS.
	text  string
	unit  string
	ret   nvml.Return
	about engine.Reading
}

func (v value) ok() bool { return v.ret == nvml.SUCCESS }

// absent tells a value that does not exist from one that could not be read.
func (v value) absent() bool {
	return v.ret == nvml.ERROR_NOT_SUPPORTED || v.ret == nvml.ERROR_NOT_FOUND
}

// String returns the value with its unit, or what stands in for it.
func (v value) String() string {
	if !v.ok() {
		return errorText(v.ret)
	}
	return v.text + v.unit
}

// with returns another text for the same reading.
func (v value) with(text, unit string) value {
	v.text, v.unit = text, unit
	return v
}

// failing returns v as if its call had answered ret.
func (v value) failing(ret nvml.Return) value { return value{ret: ret, about: v.about} }

// reading describes one thing that nvidia-smi can show. The table, the text and
// XML reports and CSV all take their values from readings.
type reading struct {
	// unit follows the value, with its space if it has one.
	unit string
	take func(*target) value
}

// reading makes a reading of the call's result.
func (s *source[T]) reading(format func(T) string) reading {
	return s.formatted(func(_ *target, result T) string { return format(result) })
}

// formatted is reading for a text that depends on the layout or the time zone.
func (s *source[T]) formatted(format func(*target, T) string) reading {
	return reading{take: func(t *target) value {
		result, v := s.take(t)
		if v.ok() {
			v.text = format(t, result)
		}
		return v
	}}
}

// take returns the call's result, and a value that still lacks its text.
func (s *source[T]) take(t *target) (T, value) {
	if s.resolve != nil {
		s = s.resolve(t)
	}
	result, ret := s.get(t)
	v := value{ret: ret, about: s.about}
	if v.about.GPU < 0 {
		return result, v
	}
	if t.isMIG {
		// The keys behind a MIG device are the layout's, whatever the call.
		v.about = engine.Reading{Call: "GetMigDeviceHandleByIndex"}
	}
	v.about.GPU = t.device.PhysicalIndex()
	return result, v
}

// part makes a reading of one of the call's results. See [engine.Reading.Part].
func (s *source[T]) part(word string, format func(T) string) reading {
	return s.reading(format).then(func(_ *target, v value) value {
		v.about.Part = word
		return v
	})
}

// modes makes the readings of a current and a pending mode.
func modes[T any](s *source[[2]T], format func(T) string) (current, pending reading) {
	return s.part("current", func(m [2]T) string { return format(m[0]) }), s.part("pending", func(m [2]T) string { return format(m[1]) })
}

// then returns the reading with its value passed through adjust.
func (r reading) then(adjust func(*target, value) value) reading {
	return reading{unit: r.unit, take: func(t *target) value { return adjust(t, r.take(t)) }}
}

// in gives the reading a unit.
func (r reading) in(unit string) reading {
	r.unit = unit
	return r.then(func(_ *target, v value) value { return v.with(v.text, unit) })
}

// unless makes the reading N/A where it would show this text.
func (r reading) unless(text string) reading {
	return r.then(func(_ *target, v value) value {
		if v.ok() && v.text == text {
			return v.failing(nvml.ERROR_NOT_SUPPORTED)
		}
		return v
	})
}

// needs makes the reading fail as another does, which is taken first.
func (r reading) needs(first reading) reading {
	return reading{unit: r.unit, take: func(t *target) value {
		if v := first.take(t); !v.ok() {
			return v
		}
		return r.take(t)
	}}
}

// orElse takes another reading where this one fails.
func (r reading) orElse(other reading) reading {
	return r.then(func(t *target, v value) value {
		if !v.ok() {
			if second := other.take(t); second.ok() {
				return second
			}
		}
		return v
	})
}

// orNA hides why the reading failed.
func (r reading) orNA() reading {
	return r.then(func(_ *target, v value) value {
		if !v.ok() {
			return v.failing(nvml.ERROR_NOT_SUPPORTED)
		}
		return v
	})
}

// withoutSpan is for a result that none of its call's keys decides, so there is nothing to jump to.
func (r reading) withoutSpan() reading {
	return r.then(func(_ *target, v value) value {
		if v.ok() {
			v.about = engine.Reading{}
		}
		return v
	})
}

// signed shows a 32-bit count as C's "%d" does.
func (r reading) signed() reading {
	return r.then(func(_ *target, v value) value {
		if n, err := strconv.ParseUint(v.text, 10, 32); err == nil {
			v.text = decimal(int32(n))
		}
		return v
	})
}

// low32 shows a count as C's "%u" does when it is given a wider one.
func (r reading) low32() reading {
	return r.then(func(_ *target, v value) value {
		if n, err := strconv.ParseUint(v.text, 10, 64); err == nil {
			v.text = decimal(uint32(n))
		}
		return v
	})
}

// buffered fails a text that is too long under quirks.smallBuffers. The size counts the NUL.
func (r reading) buffered(size int) reading {
	return r.then(func(t *target, v value) value {
		if len(v.text) >= size && t.quirks.smallBuffers {
			return v.failing(nvml.ERROR_INSUFFICIENT_SIZE)
		}
		return v
	})
}

// deprecatedSince makes the releases from one on say that the reading is deprecated.
func (r reading) deprecatedSince(first release) reading {
	return r.then(func(t *target, v value) value {
		return either(t.release >= first, value{ret: nvml.ERROR_DEPRECATED}, v)
	})
}

// fixed is a reading that has been taken already.
func fixed(v value) reading { return reading{unit: v.unit, take: func(*target) value { return v }} }

// unavailable is a reading that no NVML call gives. The engine explains it as
// not simulated.
func unavailable(name string) reading {
	return reading{take: func(*target) value {
		return value{ret: nvml.ERROR_NOT_SUPPORTED, about: engine.Reading{GPU: -1, Call: name}}
	}}
}
