// Command gen writes the library's exports: one for each function in nvml.h.
//
// An export calls the hand-written function of its name if package main has one
// (deviceGetFoo for nvmlDeviceGetFoo). Otherwise it is wired to the engine's
// method of that name from the two signatures, and it is an error if they cannot
// be matched. With no such method it answers NOT_SUPPORTED.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

const (
	output    = "exports_gen.go"
	generator = "cmd/libnvml/internal/gen"

	preamble = `//go:build linux && cgo

package main

import "C"

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

`
)

func main() {
	log.SetFlags(0)
	lib, err := loadLibrary(".")
	if err != nil {
		log.Fatal(err)
	}
	code, err := lib.exports()
	if err != nil {
		log.Fatal(err)
	}
	if err := generate.WriteGo(output, generator, code); err != nil {
		log.Fatal(err)
	}
}

// A library is the header and the hand-written part of package main.
type library struct {
	header *nvmlheader.Header
	files  []*ast.File
	// oldest has a driver from before every gate.
	oldest *engine.Node
	// written maps a hand-written function to its number of parameters.
	written map[string]int
	// wired holds the engine methods that generated code calls, as "Device.GetName".
	wired map[string]bool
}

func loadLibrary(dir string) (*library, error) {
	header, err := nvmlheader.Load()
	if err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	oldest, err := engine.New(engine.DefaultBoard(1, "0"), engine.Options{})
	if err != nil {
		return nil, err
	}
	lib := &library{header: header, oldest: oldest, written: map[string]int{}, wired: map[string]bool{}}
	for _, path := range paths {
		if filepath.Base(path) == output || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		lib.files = append(lib.files, file)
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil {
				lib.written[fn.Name.Name] = fn.Type.Params.NumFields()
			}
		}
	}
	return lib, nil
}

func (lib *library) exports() ([]byte, error) {
	out := bytes.NewBufferString(preamble)
	var problems []error
	for _, fn := range lib.header.Functions {
		params := lib.params(fn)
		body, err := lib.body(fn.Name, params)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w; write %s by hand", fn.Name, err, writtenName(fn.Name)))
		}
		for _, name := range lib.header.Names(fn) {
			writeExport(out, name, params, body)
		}
	}
	return out.Bytes(), errors.Join(problems...)
}

func (lib *library) body(name string, params []param) (string, error) {
	var gate string
	if !lib.oldest.HasFunction(name) {
		gate = fmt.Sprintf("requireFunction(node, %q)\n", name)
	}
	if count, ok := lib.written[writtenName(name)]; ok {
		return callWritten(name, params, count, gate), nil
	}
	target, ok := lib.findMethod(name, params)
	if !ok {
		return withEnter(name, gate+stub(name, params)), nil
	}
	lib.wired[target.owner+"."+target.method.Name] = true
	if strings.HasSuffix(name, target.method.Name) {
		gate = "" // The engine gates a call under its own name, and faster.
	}
	body, err := lib.wire(name, params, target)
	return withEnter(name, gate+body), err
}

func stub(name string, params []param) (body string) {
	for _, p := range params {
		if p.isHandle() && p.kind.table != "" {
			body += p.liveObject() + "\n"
		}
	}
	return body + fmt.Sprintf("return int32(unsupported(%q))\n", name)
}

func writtenName(export string) string {
	name := strings.TrimPrefix(export, "nvml")
	if strings.HasPrefix(name, "Init") {
		name = "Library" + name // Go keeps "init" for itself.
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// callWritten passes objects in place of their handles, after the node if the
// function has room for it. One that takes neither may run before nvmlInit.
func callWritten(name string, params []param, count int, gate string) string {
	var args []string
	needsInit := count > len(params)
	if needsInit {
		args = append(args, "node")
	}
	for _, p := range params {
		if p.isHandle() {
			args, needsInit = append(args, p.object()), true
		} else {
			args = append(args, p.Name)
		}
	}
	call := fmt.Sprintf("return int32(%s(%s))\n", writtenName(name), strings.Join(args, ", "))
	if needsInit {
		return withEnter(name, gate+call)
	}
	return call
}

// early lists the wired calls that work before nvmlInit.
var early = []string{
	"nvmlSystemGetDriverVersion", "nvmlSystemGetNVMLVersion", "nvmlSystemGetCudaDriverVersion", "nvmlSystemGetCudaDriverVersion_v2",
}

func withEnter(name, body string) string {
	if slices.Contains(early, name) {
		return "node := enterEarly()\n" + body
	}
	for _, use := range []string{"node.", "(node,", "(node)"} {
		if strings.Contains(body, use) {
			return "node := enter()\n" + body
		}
	}
	return "enter()\n" + body
}

// probed lists the calls that go-nvlib makes if it finds their symbols, and of
// which it tolerates no error but NOT_SUPPORTED. An old driver's library lacks the
// symbol. Ours has them all, so it must not answer FUNCTION_NOT_FOUND.
var probed = []string{
	"nvmlDeviceGetAddressingMode", "nvmlDeviceGetGpuFabricInfo", "nvmlDeviceGetGpuFabricInfoV", "nvmlDeviceGetMigMode",
}

func writeExport(out *bytes.Buffer, name string, params []param, body string) {
	var declared, labels, values []string
	for _, p := range params {
		declared = append(declared, p.Name+" "+p.rawType())
		labels = append(labels, p.label+"=%v")
		values = append(values, ", "+p.traced())
	}
	body = "defer guard(&code)\n" + body
	if slices.Contains(probed, name) {
		body = "defer missingAsUnsupported(&code)\n" + body
	}
	fmt.Fprintf(out, `//export %[1]s
func %[1]s(%[2]s) (code int32) {
leaveRoomForSignals()
if tracing {
defer trace(&code, "%[1]s(%[3]s)"%[4]s)
}
%[5]s}

`, name, strings.Join(declared, ", "), strings.Join(labels, ", "), strings.Join(values, ""), body)
}
