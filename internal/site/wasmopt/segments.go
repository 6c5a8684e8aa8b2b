package wasmopt

// A segment of memory 0 starts with its address, as the expression "i32.const N; end".
const beforeAddress, afterAddress = "\x00\x41", "\x0b"

// joinSegments returns a data section of one segment that fills memory just as
// the given one does, or nil. Go's linker starts another segment after every
// run of zeros, 100,000 in all, and their addresses compress far worse than
// zeros do.
func joinSegments(section []byte) []byte {
	var memory []byte
	r := reader{rest: section}
	for count := r.number(); count > 0 && !r.failed; count-- {
		r.expect(beforeAddress)
		// The address is signed, but never negative, and so reads the same as an unsigned number.
		address := r.number()
		r.expect(afterAddress)
		data := r.take(r.number())
		memory = append(memory, make([]byte, max(address+len(data)-len(memory), 0))...)
		copy(memory[address:], data)
	}
	if r.failed || len(r.rest) > 0 {
		return nil
	}
	return appendSized([]byte("\x01"+beforeAddress+"\x00"+afterAddress), memory)
}
