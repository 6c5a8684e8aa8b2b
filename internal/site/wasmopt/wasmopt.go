// Package wasmopt rewrites a WebAssembly module from Go's linker so that it
// downloads, starts and runs sooner, and does the same as before. Binaryen is
// no substitute: building the page may need nothing but Go.
//
// Whatever has a form that is not known here, such as a later toolchain may
// write, is left as it is.
package wasmopt

import (
	"go/version"
	"slices"
	"strings"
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
func Optimize(file []byte) []byte {
	m, ok := readModule(file)
	if !ok {
		return file
	}
	m.replace(codeSection, m.rewriteCode())
	m.rewriteData()
	return m.bytes()
}

// rewriteCode returns the code section with each function rewritten, or nil.
func (m *module) rewriteCode() []byte {
	imported, ok := m.importedFunctions()
	r := reader{rest: m.content(codeSection)}
	var bodies [][]byte
	for count := r.number(); count > 0 && !r.failed; count-- {
		bodies = append(bodies, r.take(r.number()))
	}
	if !ok || r.failed || len(r.rest) > 0 {
		return nil
	}
	noReturn := functionSet{}
	for i, body := range bodies {
		f, ok := readFunction(body)
		noReturn[int64(imported+i)] = ok && f.neverReturns()
	}
	for i, body := range bodies {
		if f, ok := readFunction(body); ok && f.isCompiled() {
			f.code = straighten(simplify(f.code), noReturn)
			body = f.bytes()
		}
		bodies[i] = appendSized(nil, body)
	}
	return vector(bodies...)
}
