package wasmopt

// A segment of memory 0 starts with its address, as the expression "i32.const N; end".
const beforeAddress, afterAddress = "\x00\x41", "\x0b"

// rewriteData fills memory just as before, from one segment on each side of the
// function table. Go's linker starts another segment after every run of zeros,
// 100,000 in all, and their addresses compress far worse than zeros do.
func (m *module) rewriteData() {
	memory, ok := readMemory(m.content(dataSection))
	if !ok || m.index(dataCountSection) >= 0 {
		return
	}
	if table, found := findFuncTable(memory); found && m.runAtStart(table.writer()) {
		m.replace(dataSection, vector(segment(0, memory[:table.start]), segment(table.end(), memory[table.end():])))
	} else {
		m.replace(dataSection, vector(segment(0, memory)))
	}
}

// readMemory returns what a data section puts into memory.
func readMemory(section []byte) (memory []byte, ok bool) {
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
	return memory, !r.failed && len(r.rest) == 0
}

func segment(address int, data []byte) []byte {
	return appendSized(append(appendSigned([]byte(beforeAddress), int64(address)), afterAddress...), data)
}
