package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// listWriters names the calls whose lists follow a convention other than
// putList's. The header says so only in its comments.
var listWriters = map[string]string{
	"nvmlDeviceGetSamples":                                "putLatest",
	"nvmlDeviceGetProcessUtilization":                     "putUtilization",
	"nvmlDeviceGetTopologyNearestGpus":                    "putListOrCount",
	"nvmlSystemGetTopologyGpuSet":                         "putListOrCount",
	"nvmlDeviceGetEncoderSessions":                        "putListOrCount",
	"nvmlDeviceGetFBCSessions":                            "putListOrCount",
	"nvmlDeviceGetGpuInstances":                           "putAll",
	"nvmlGpuInstanceGetComputeInstances":                  "putAll",
	"nvmlDeviceGetGpuInstancePossiblePlacements":          "putAllOrCount",
	"nvmlDeviceGetGpuInstancePossiblePlacements_v2":       "putAllOrCount",
	"nvmlGpuInstanceGetComputeInstancePossiblePlacements": "putAllOrCount",
}

// A wiring pairs a C function's parameters, in order, with an engine method's
// arguments and results.
type wiring struct {
	lib    *library
	export string

	// What is still to be paired.
	params    []param
	ins, outs []reflect.Type

	// The code so far. Checks run before the call, and stores after its success.
	checks, args, results, stores []string
}

func (lib *library) wire(export string, params []param, to target) (string, error) {
	signature := to.method.Type
	w := &wiring{
		lib: lib, export: export, params: slices.Clone(params),
		ins: slices.Collect(signature.Ins())[1:], outs: slices.Collect(signature.Outs()),
	}
	mismatch := fmt.Errorf("cannot pair it with %s %v", to.method.Name, signature)
	if len(w.outs) == 0 || w.outs[len(w.outs)-1] != reflect.TypeFor[nvml.Return]() {
		return "", mismatch
	}
	w.outs = w.outs[:len(w.outs)-1]
	self := "node"
	if to.receiver >= 0 {
		self = "self"
		w.checks = append(w.checks, "self := "+params[to.receiver].object())
		w.params = slices.Delete(w.params, to.receiver, to.receiver+1)
	}
	for len(w.params) > 0 {
		if !w.argument() && !w.textResult() && !w.listResult() && !w.valueResult() {
			return "", fmt.Errorf("%w at %s", mismatch, w.params[0].label)
		}
	}
	if len(w.ins)+len(w.outs) > 0 {
		return "", mismatch
	}
	if to.method.Name == "Free" || to.method.Name == "Destroy" {
		w.stores = append(w.stores, params[to.receiver].kind.table+".release(self)")
	}
	return w.code(self + "." + to.method.Name), nil
}

func (w *wiring) code(method string) string {
	lines := w.checks
	call := fmt.Sprintf("%s(%s)", method, strings.Join(w.args, ", "))
	if len(w.stores) == 0 {
		return strings.Join(append(lines, "return int32("+call+")\n"), "\n")
	}
	lines = append(lines, strings.Join(append(w.results, "ret"), ", ")+" := "+call, "if ret == nvml.SUCCESS {")
	return strings.Join(slices.Concat(lines, w.stores, []string{"}", "return int32(ret)\n"}), "\n")
}

func (w *wiring) check(format string, args ...any) {
	w.checks = append(w.checks, fmt.Sprintf(format, args...))
}

func (w *wiring) store(format string, args ...any) {
	w.stores = append(w.stores, fmt.Sprintf(format, args...))
}

// takeResult pairs the next result with so many parameters, and names it.
func (w *wiring) takeResult(params int) string {
	name := fmt.Sprintf("r%d", len(w.results))
	w.results, w.params, w.outs = append(w.results, name), w.params[params:], w.outs[1:]
	return name
}

func (w *wiring) argument() bool {
	if len(w.ins) == 0 {
		return false
	}
	p, in := w.params[0], w.ins[0]
	arg := w.convertArgument(p, in)
	if arg == "" {
		return false
	}
	w.args, w.params, w.ins = append(w.args, arg), w.params[1:], w.ins[1:]
	return true
}

func (w *wiring) convertArgument(p param, in reflect.Type) string {
	switch {
	case p.isHandle() && in == p.kind.object:
		return p.liveObject()
	case p.isText() && p.Const && in.Kind() == reflect.String:
		return "text(" + p.Name + ")"
	case p.scalar != "" && !p.Pointer:
		return convertScalar(p.Name, p, in)
	case p.scalar != "" && len(w.outs) == 0:
		return convertScalar(fmt.Sprintf("*ref[%s](%s)", p.scalar, p.Name), p, in)
	case w.sameStruct(p, in):
		return "*" + w.structRef(p, in)
	case in.Kind() == reflect.Pointer && w.sameStruct(p, in.Elem()):
		w.check("%sCopy := *%s", p.Name, w.structRef(p, in.Elem()))
		if !p.Const {
			w.store("update(%[1]s, &%[1]sCopy)", p.Name)
		}
		return "&" + p.Name + "Copy"
	}
	return ""
}

func convertScalar(value string, p param, in reflect.Type) string {
	switch {
	case in.String() == p.scalar:
		return value
	case in.Kind() == reflect.Bool:
		return value + " != 0"
	case isInteger(in):
		return fmt.Sprintf("%v(%s)", in, value)
	case p.label == "profileId" && strings.HasSuffix(in.String(), "InstanceProfileInfo"):
		// go-nvml takes a whole MIG profile where C takes its id.
		return fmt.Sprintf("&%v{Id: %s}", in.Elem(), value)
	}
	return ""
}

func (w *wiring) textResult() bool {
	if len(w.outs) == 0 || w.outs[0].Kind() != reflect.String || len(w.params) < 2 {
		return false
	}
	buffer, size := w.params[0], w.params[1]
	if !buffer.isText() || size.Type != "unsigned int" {
		return false
	}
	if size.Pointer {
		w.check("%[1]sOut := ref[uint32](%[1]s)", size.Name)
		w.store("ret = putSizedText(%s, %sOut, %s)", buffer.Name, size.Name, w.takeResult(2))
	} else {
		w.check("ref[byte](%s)", buffer.Name)
		w.store("ret = putText(%s, %s, %s)", buffer.Name, size.Name, w.takeResult(2))
	}
	return true
}

func (w *wiring) listResult() bool {
	if len(w.outs) == 0 || w.outs[0].Kind() != reflect.Slice || len(w.params) < 2 {
		return false
	}
	count, list := w.params[0], w.params[1]
	if !count.isCount() {
		count, list = list, count
	}
	items := w.convertList(list, w.outs[0].Elem())
	if !count.isCount() || !list.Pointer || items == "" {
		return false
	}
	writer, special := listWriters[w.export]
	if !special {
		writer = "putList"
	}
	w.check("%[1]sOut := ref[uint32](%[1]s)", count.Name)
	w.store("ret = %s(%s, %sOut, "+items+")", writer, list.Name, count.Name, w.takeResult(2))
	return true
}

// convertList returns the format that makes C's items of the engine's.
func (w *wiring) convertList(list param, item reflect.Type) string {
	switch {
	case list.kind != nil && item == list.kind.object && list.kind.table != "":
		return list.kind.table + ".handleAll(%s)"
	case list.kind != nil && item == list.kind.object:
		return "vgpuIDs(%s)"
	case item.String() == list.scalar, w.sameStruct(list, item):
		return "%s"
	case item.Kind() == reflect.Int && list.scalar == "uint32":
		return "convertAll(%s, narrow)"
	}
	return ""
}

func (w *wiring) valueResult() bool {
	if len(w.outs) == 0 || !w.params[0].Pointer {
		return false
	}
	p, out := w.params[0], w.outs[0]
	target, value := fmt.Sprintf("ref[%s](%s)", p.scalar, p.Name), "%s"
	switch {
	case p.kind != nil && out == p.kind.object && p.kind.table != "":
		target, value = "handleRef("+p.Name+")", p.kind.table+".handle(%s)"
	case p.kind != nil && out == p.kind.object:
		value = "%s.GetID()"
	case p.scalar == "uint32" && out.Kind() == reflect.Bool:
		value = "flag(%s)"
	case p.scalar != "" && isInteger(out):
		value = p.scalar + "(%s)"
	case w.sameStruct(p, out):
		target = w.structRef(p, out)
		if tag := w.tag(p); tag != "" {
			w.store("r%d.Version = %s", len(w.results), tag)
		}
	default:
		return false
	}
	w.check("%sOut := %s", p.Name, target)
	w.store("*%sOut = "+value, p.Name, w.takeResult(1))
	return true
}

// sameStruct reports whether p points to the C struct that t mirrors, and it can
// be copied as it is.
func (w *wiring) sameStruct(p param, t reflect.Type) bool {
	return p.Pointer && t.Kind() == reflect.Struct && t.PkgPath() == reflect.TypeFor[nvml.Return]().PkgPath() &&
		w.lib.header.Resolve("nvml"+t.Name()+"_t") == p.resolved && !holdsPointer(t)
}

func (w *wiring) structRef(p param, t reflect.Type) string {
	if tag := w.tag(p); tag != "" {
		return fmt.Sprintf("tagged[%v](%s, %s)", t, p.Name, tag)
	}
	return fmt.Sprintf("ref[%v](%s)", t, p.Name)
}

// tag returns the expression for the version tag that p's struct opens with.
func (w *wiring) tag(p param) string {
	members := w.lib.header.Members[p.resolved]
	for _, tag := range w.lib.header.Tags {
		if tag.Struct == p.resolved && members[0] == "version" {
			name := strings.TrimSuffix(strings.TrimPrefix(tag.Struct, "nvml"), "_t")
			return fmt.Sprintf("tagFor[nvml.%s](%d)", name, tag.Version)
		}
	}
	return ""
}

func isInteger(t reflect.Type) bool { return reflect.Int <= t.Kind() && t.Kind() <= reflect.Uint64 }

func holdsPointer(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsPointer(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsPointer(field.Type) {
				return true
			}
		}
	}
	return t.Kind() == reflect.Pointer
}
