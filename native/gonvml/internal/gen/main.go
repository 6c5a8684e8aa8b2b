//go:build cgo && unix

// Command gen writes the methods of go-nvml's interfaces over the engine.
//
// A method that package gonvml has by hand is left alone. Any other is wired to
// the engine's method of that name, and it is an error if their signatures cannot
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
	"reflect"
	"slices"
	"strings"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

const (
	output    = "methods_gen.go"
	generator = "native/gonvml/internal/gen"

	preamble = `//go:build cgo && unix

package gonvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	pure "github.com/boardsmith-dev/boardsmith/engine/nvml"
)

`
)

// An adapter is a type of package gonvml that offers an engine object as one of
// go-nvml's interfaces.
type adapter struct {
	name           string
	prefix         string // opens the names of its methods in nvml.Interface
	offers, engine reflect.Type
}

var adapters = []adapter{
	{"library", "", reflect.TypeFor[nvml.Interface](), reflect.TypeFor[*engine.Node]()},
	{"device", "Device", reflect.TypeFor[nvml.Device](), reflect.TypeFor[*engine.Device]()},
	{"gpuInstance", "GpuInstance", reflect.TypeFor[nvml.GpuInstance](), reflect.TypeFor[*engine.GpuInstance]()},
	{"computeInstance", "ComputeInstance", reflect.TypeFor[nvml.ComputeInstance](), reflect.TypeFor[*engine.ComputeInstance]()},
	{"eventSet", "EventSet", reflect.TypeFor[nvml.EventSet](), reflect.TypeFor[*engine.EventSet]()},
	{"gpmSample", "GpmSample", reflect.TypeFor[nvml.GpmSample](), reflect.TypeFor[*engine.GpmSample]()},
	{"vgpuInstance", "VgpuInstance", reflect.TypeFor[nvml.VgpuInstance](), reflect.TypeFor[engine.VgpuInstance]()},
	{"vgpuType", "VgpuType", reflect.TypeFor[nvml.VgpuTypeId](), reflect.TypeFor[engine.VgpuTypeId]()},
}

func main() {
	log.SetFlags(0)
	code, err := methods(".")
	if err != nil {
		log.Fatal(err)
	}
	if err := generate.WriteGo(output, generator, code); err != nil {
		log.Fatal(err)
	}
}

func methods(dir string) ([]byte, error) {
	written, err := writtenMethods(dir)
	if err != nil {
		return nil, err
	}
	header, err := nvmlheader.Load()
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(preamble)
	writeSymbols(out, header)
	var problems []error
	for _, a := range adapters {
		for method := range a.offers.Methods() {
			if written[a.name+"."+method.Name] {
				continue
			}
			body, err := a.body(method)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s.%s: %w; write it by hand", a.name, method.Name, err))
			}
			fmt.Fprintf(out, "func (x %s) %s%s {\n%s\n}\n\n", a.name, method.Name, signature(method.Type), body)
		}
	}
	return out.Bytes(), errors.Join(problems...)
}

func writeSymbols(out *bytes.Buffer, header *nvmlheader.Header) {
	names := []string{"nvmlErrorString"}
	for _, fn := range header.Functions {
		names = append(names, fn.Name)
	}
	slices.Sort(names)
	items := strings.Join(names, "\",\n\"")
	fmt.Fprintf(out, "// symbols lists the functions of nvml.h, sorted.\nvar symbols = []string{\n\"%s\",\n}\n\n", items)
}

// writtenMethods finds the hand-written methods, as "device.GetName".
func writtenMethods(dir string) (map[string]bool, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	written := map[string]bool{}
	for _, path := range paths {
		if filepath.Base(path) == output {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil {
				written[fmt.Sprint(fn.Recv.List[0].Type)+"."+fn.Name.Name] = true
			}
		}
	}
	return written, nil
}

// signature names the arguments a0, a1, … and the last result ret, so that a
// bare return yields zeros and a status.
func signature(method reflect.Type) string {
	var ins, outs []string
	for i := range method.NumIn() {
		ins = append(ins, fmt.Sprintf("a%d %s", i, typeName(method.In(i))))
	}
	for out := range method.Outs() {
		outs = append(outs, "_ "+typeName(out))
	}
	outs[len(outs)-1] = "ret " + typeName(method.Out(len(outs)-1))
	return fmt.Sprintf("(%s) (%s)", strings.Join(ins, ", "), strings.Join(outs, ", "))
}

func (a adapter) body(method reflect.Method) (string, error) {
	if a.name == "library" {
		if call, ok := delegate(method); ok {
			return "return " + call, nil
		}
	}
	if method.Type.Out(method.Type.NumOut()-1) != reflect.TypeFor[nvml.Return]() {
		return "", errors.New("it returns no status")
	}
	target, ok := a.engine.MethodByName(method.Name)
	if !ok {
		return fmt.Sprintf("ret = x.unsupported(%q)\nreturn", "nvml"+a.prefix+method.Name), nil
	}
	return wire(method.Type, target)
}

// delegate finds the handle's own method behind one of nvml.Interface's, as
// device.GetName() is behind DeviceGetName(device).
func delegate(method reflect.Method) (string, bool) {
	ins := slices.Collect(method.Type.Ins())
	for i, in := range ins {
		a, isHandle := adapterOffering(in)
		if !isHandle {
			continue
		}
		own, ok := in.MethodByName(strings.TrimPrefix(method.Name, a.prefix))
		if !ok || !slices.Equal(slices.Collect(own.Type.Ins()), slices.Delete(slices.Clone(ins), i, i+1)) {
			continue
		}
		var args []string
		for j := range ins {
			if j != i {
				args = append(args, fmt.Sprintf("a%d", j))
			}
		}
		return fmt.Sprintf("a%d.%s(%s)", i, own.Name, strings.Join(args, ", ")), true
	}
	return "", false
}

func adapterOffering(t reflect.Type) (adapter, bool) {
	i := slices.IndexFunc(adapters, func(a adapter) bool { return a.offers == t })
	if i < 0 {
		return adapter{}, false
	}
	return adapters[i], true
}
