// Package wasmopt rewrites a WebAssembly module from Go's linker so that it
// downloads, starts and runs sooner, and does the same as before. Binaryen is
// no substitute: building the page may need nothing but Go.
//
// Whatever has a form that is not known here, such as a later toolchain may
// write, is left as it is.
package wasmopt

import (
	"encoding/binary"
	"go/version"
	"slices"
	"strings"
)

// Parts of the binary format.
const (
	headerBytes = 8
	codeSection = 10
	dataSection = 11
	// dataCountSection is there if the code refers to data segments by number.
	dataCountSection = 12
)

// testedReleases are the Go releases on whose output the rewrite has been tested.
// Add one only once `make test` passes under it.
var testedReleases = []string{"go1.26"}

// TestedWith reports whether the rewrite is known to be right for a toolchain, such as "go1.26.8".
func TestedWith(toolchain string) bool {
	// An experiment, as in "go1.26.8 X:name", may change the code that Go writes.
	return !strings.Contains(toolchain, "X:") && slices.Contains(testedReleases, version.Lang(toolchain))
}

// Optimize returns the rewritten module.
func Optimize(module []byte) []byte {
	r := reader{rest: module}
	out := slices.Clone(r.take(headerBytes))
	counted := false
	for len(r.rest) > 0 && !r.failed {
		start := r.rest
		id := r.number()
		content := r.take(r.number())
		var rewritten []byte
		switch {
		case id == dataCountSection:
			counted = true
		case id == codeSection:
			rewritten = rewriteCode(content)
		case id == dataSection && !counted:
			rewritten = joinSegments(content)
		}
		if rewritten == nil {
			out = append(out, start[:len(start)-len(r.rest)]...)
		} else {
			out = appendSized(append(out, byte(id)), rewritten)
		}
	}
	if r.failed {
		return module
	}
	return out
}

// rewriteCode returns a code section with each function rewritten, or nil.
func rewriteCode(section []byte) []byte {
	r := reader{rest: section}
	count := r.number()
	out := binary.AppendUvarint(make([]byte, 0, len(section)), uint64(count))
	for ; count > 0 && !r.failed; count-- {
		body := r.take(r.number())
		if f, ok := readFunction(body); ok && f.isCompiled() {
			f.code = straighten(simplify(f.code))
			body = f.bytes()
		}
		out = appendSized(out, body)
	}
	if r.failed || len(r.rest) > 0 {
		return nil
	}
	return out
}

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
