package site

import "testing"

func TestJoinSegments(t *testing.T) {
	const head, tail = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01x"
	// The linker pads a section's size, and does not keep to the order of addresses.
	const two = "\x0b\x8e\x80\x00\x02" + "\x00\x41\x05\x0b\x01c" + "\x00\x41\x01\x0b\x02ab"
	const one = "\x0b\x0c\x01" + "\x00\x41\x00\x0b\x06\x00ab\x00\x00c"
	if got := string(joinSegments([]byte(head + two + tail))); got != head+one+tail {
		t.Errorf("got %q, want %q", got, head+one+tail)
	}
	for name, module := range map[string]string{
		"empty":            "",
		"no data":          head + tail,
		"cut off":          head + two[:len(two)-1],
		"counted segments": head + "\x0c\x01\x02" + two,
		"passive segment":  head + "\x0b\x05\x01\x01\x02ab",
	} {
		if got := string(joinSegments([]byte(module))); got != module {
			t.Errorf("%s: became %q", name, got)
		}
	}
}
