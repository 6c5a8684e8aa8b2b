package wasmopt

import (
	"encoding/binary"
	"slices"
)

const headerBytes = 8

// The ids of sections, which come in this order but for the count of data segments.
const (
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	startSection    = 8
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
	// dataCountSection is there if the code refers to data segments by number.
	dataCountSection = 12
)

type section struct {
	id      byte
	content []byte
}

// module is a WebAssembly file taken apart.
type module struct {
	header   []byte
	sections []section
}

func readModule(file []byte) (m module, ok bool) {
	r := reader{rest: file}
	for m.header = r.take(headerBytes); len(r.rest) > 0 && !r.failed; {
		m.sections = append(m.sections, section{r.byte(), r.take(r.number())})
	}
	return m, !r.failed
}

func (m *module) bytes() []byte {
	out := slices.Clone(m.header)
	for _, s := range m.sections {
		out = appendSized(append(out, s.id), s.content)
	}
	return out
}

func (m *module) index(id byte) int {
	return slices.IndexFunc(m.sections, func(s section) bool { return s.id == id })
}

// content returns a section's content, or nil if there is no such section.
func (m *module) content(id byte) []byte {
	if i := m.index(id); i >= 0 {
		return m.sections[i].content
	}
	return nil
}

// replace gives a section another content, unless that is nil.
func (m *module) replace(id byte, content []byte) {
	if content != nil {
		m.sections[m.index(id)].content = content
	}
}

// add puts an entry at the end of a section, and returns its number there.
func (m *module) add(id byte, entry []byte) int {
	r := reader{rest: m.content(id)}
	count := r.number()
	m.replace(id, slices.Concat(binary.AppendUvarint(nil, uint64(count+1)), r.rest, entry))
	return count
}

// importedFunctions reports false if anything else is imported.
func (m *module) importedFunctions() (count int, ok bool) {
	const kindFunction = "\x00"
	r := reader{rest: m.content(importSection)}
	count = r.number()
	for i := 0; i < count && !r.failed; i++ {
		r.take(r.number())
		r.take(r.number())
		r.expect(kindFunction)
		r.number()
	}
	return count, !r.failed
}

// runAtStart adds a function that runs once the data is in memory, and reports whether it could.
func (m *module) runAtStart(f function) bool {
	const noParametersOrResults = "\x60\x00\x00"
	imported, ok := m.importedFunctions()
	lacks := func(id byte) bool { return m.index(id) < 0 }
	if !ok || !lacks(startSection) || slices.ContainsFunc([]byte{typeSection, functionSection, elementSection, codeSection}, lacks) {
		return false
	}
	signature := m.add(typeSection, []byte(noParametersOrResults))
	number := imported + m.add(functionSection, binary.AppendUvarint(nil, uint64(signature)))
	m.add(codeSection, appendSized(nil, f.bytes()))
	m.sections = slices.Insert(m.sections, m.index(elementSection), section{startSection, binary.AppendUvarint(nil, uint64(number))})
	return true
}

// vector returns a section's content: the number of its entries, and then those.
func vector(entries ...[]byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(entries))), slices.Concat(entries...)...)
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
