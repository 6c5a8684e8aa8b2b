package wasmopt

import "encoding/binary"

// reader gives zero values once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(count int) (taken []byte) {
	if r.failed = r.failed || count > len(r.rest); !r.failed {
		taken, r.rest = r.rest[:count], r.rest[count:]
	}
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); !r.failed {
		return taken[0]
	}
	return 0
}

func (r *reader) expect(text string) {
	r.failed = string(r.take(len(text))) != text || r.failed
}

// number reads a count, a size or an index.
func (r *reader) number() int {
	const largest = 1 << 30
	value, size := binary.Uvarint(r.rest)
	if r.failed = r.failed || size <= 0 || value > largest; r.failed {
		return 0
	}
	r.take(size)
	return int(value)
}

// signed reads a constant. Unlike [binary.Varint], the format is two's complement.
func (r *reader) signed() (value int64) {
	for shift := 0; shift < 64; shift += 7 {
		b := r.byte()
		value |= int64(b&0x7f) << shift
		if b < 0x80 {
			spare := max(64-shift-7, 0)
			return value << spare >> spare
		}
	}
	r.failed = true
	return 0
}

func appendSigned(out []byte, value int64) []byte {
	for ; value < -0x40 || value >= 0x40; value >>= 7 {
		out = append(out, byte(value)|0x80)
	}
	return append(out, byte(value)&0x7f)
}
