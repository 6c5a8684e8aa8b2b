package main

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

// A kind is a type of handle, and the engine's object behind it.
type kind struct {
	// prefix opens the names of the C functions that are its methods.
	prefix string
	object reflect.Type
	// Opaque handles have a table; for numbers, the node has a method, lookup.
	table, lookup string
}

var (
	nodeType = reflect.TypeFor[*engine.Node]()

	kinds = map[string]*kind{
		"nvmlDevice_t":          {prefix: "Device", object: reflect.TypeFor[*engine.Device](), table: "deviceTable"},
		"nvmlGpuInstance_t":     {prefix: "GpuInstance", object: reflect.TypeFor[*engine.GpuInstance](), table: "gpuInstanceTable"},
		"nvmlComputeInstance_t": {prefix: "ComputeInstance", object: reflect.TypeFor[*engine.ComputeInstance](), table: "computeInstanceTable"},
		"nvmlEventSet_t":        {prefix: "EventSet", object: reflect.TypeFor[*engine.EventSet](), table: "eventSetTable"},
		"nvmlGpmSample_t":       {prefix: "GpmSample", object: reflect.TypeFor[*engine.GpmSample](), table: "gpmSampleTable"},
		"nvmlVgpuTypeId_t":      {prefix: "VgpuType", object: reflect.TypeFor[engine.VgpuTypeId](), lookup: "VgpuType"},
		"nvmlVgpuInstance_t":    {prefix: "VgpuInstance", object: reflect.TypeFor[engine.VgpuInstance](), lookup: "VgpuInstance"},
	}

	// scalars maps C's number types to Go's on 64-bit Linux.
	scalars = map[string]string{
		"int": "int32", "unsigned int": "uint32", "unsigned long": "uint64", "unsigned long long": "uint64",
	}

	versionSuffix = regexp.MustCompile(`_v\d$`)
)

// A param is a C parameter, classified.
type param struct {
	nvmlheader.Param
	label    string // its name in the header; Name is a legal one in Go
	resolved string // its type after typedefs
	scalar   string // its Go type if it is a number
	kind     *kind  // set if it is a handle that the engine knows
}

func (lib *library) params(fn nvmlheader.Function) []param {
	var params []param
	for _, c := range fn.Params {
		p := param{Param: c, label: c.Name, resolved: lib.header.Resolve(c.Type), kind: kinds[c.Type]}
		p.scalar = scalars[p.resolved]
		if token.IsKeyword(p.Name) || p.Name == "node" {
			p.Name += "Arg"
		}
		params = append(params, p)
	}
	return params
}

func (p param) isHandle() bool { return p.kind != nil && !p.Pointer }
func (p param) isText() bool   { return p.Pointer && p.Type == "char" }
func (p param) isCount() bool  { return p.Pointer && p.Type == "unsigned int" }

// rawType is the Go type that is passed as the C type is.
func (p param) rawType() string {
	if p.Pointer || p.scalar == "" {
		return "uintptr"
	}
	return p.scalar
}

// object is the expression for the engine's object behind a handle.
func (p param) object() string {
	if p.kind.table != "" {
		return fmt.Sprintf("%s.get(%s)", p.kind.table, p.Name)
	}
	return fmt.Sprintf("node.%s(%s)", p.kind.lookup, p.Name)
}

// liveObject is object for a handle that no method is called on.
func (p param) liveObject() string { return strings.Replace(p.object(), ".get(", ".getLive(", 1) }

// traced is the expression that shows the parameter in the call log.
func (p param) traced() string {
	switch {
	case p.isHandle() && p.kind.prefix == "Device":
		return "shownDevice(" + p.Name + ")"
	case p.isText() && p.Const:
		return "shownText(" + p.Name + ")"
	case p.isText():
		return "shownBuffer(" + p.Name + ")"
	case p.Type == "nvmlFieldValue_t":
		return "shownFields{" + p.Name + ", valuesCount}"
	case p.Pointer && p.scalar != "":
		return fmt.Sprintf("shownNumber[%s](%s)", p.scalar, p.Name)
	case p.rawType() == "uintptr":
		return "shownAddress(" + p.Name + ")"
	}
	return p.Name
}

// A target is the engine method that answers a C function.
type target struct {
	owner    string
	method   reflect.Method
	receiver int // the index of the parameter it is called on, or -1 for the node
}

func ownerName(t reflect.Type) string {
	return strings.TrimPrefix(strings.TrimPrefix(t.String(), "*"), "engine.")
}

func (lib *library) findMethod(export string, params []param) (target, bool) {
	for _, name := range lib.spellings(export) {
		name = strings.TrimPrefix(name, "nvml")
		for i, p := range params {
			if !p.isHandle() {
				continue
			}
			if method, ok := p.kind.object.MethodByName(strings.TrimPrefix(name, p.kind.prefix)); ok {
				return target{ownerName(p.kind.object), method, i}, true
			}
		}
		if method, ok := nodeType.MethodByName(name); ok {
			return target{ownerName(nodeType), method, -1}, true
		}
	}
	return target{}, false
}

// spellings lists the names under which the engine may know a function. Where
// the header points an unversioned name at its newest version, the whole family
// is one call; nvmlDeviceGetMemoryInfo_v2 and its like are calls of their own.
func (lib *library) spellings(export string) []string {
	base := versionSuffix.ReplaceAllString(export, "")
	newest, renamed := lib.header.Newest[base]
	if renamed && (export == base || export <= newest) {
		return []string{export, base, newest}
	}
	return []string{export}
}
