//go:build cgo && unix

package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	pure "github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// wire converts the arguments, calls the engine and converts the results.
func wire(method reflect.Type, target reflect.Method) (string, error) {
	mismatch := fmt.Errorf("cannot pair it with %v", target.Type)
	if target.Type.NumIn()-1 != method.NumIn() || target.Type.NumOut() != method.NumOut() {
		return "", mismatch
	}
	var args, names, results []string
	for i := range method.NumIn() {
		args = append(args, convert(fmt.Sprintf("a%d", i), method.In(i), target.Type.In(i+1)))
	}
	for i := range method.NumOut() {
		names = append(names, fmt.Sprintf("r%d", i))
		results = append(results, convert(names[i], target.Type.Out(i), method.Out(i)))
	}
	if slices.Contains(args, "") || slices.Contains(results, "") {
		return "", mismatch
	}
	call := fmt.Sprintf("x.inner.%s(%s)", target.Name, strings.Join(args, ", "))
	if len(results) == 1 {
		return "return nvml.Return(" + call + ")", nil
	}
	code := fmt.Sprintf("%s := %s\n", strings.Join(names, ", "), call)
	for i, name := range names {
		code += stamp(name, method.Out(i))
	}
	return code + "return " + strings.Join(results, ", "), nil
}

// stamp gives a result the version tag that go-nvml would have asked for it with.
func stamp(name string, t reflect.Type) string {
	if t.Kind() != reflect.Struct || t.Field(0).Name != "Version" {
		return ""
	}
	tag := fmt.Sprintf("nvml.STRUCT_VERSION(%s, 1)", name)
	switch t.Name() {
	case "Memory_v2":
		tag = fmt.Sprintf("nvml.STRUCT_VERSION(%s, 2)", name)
	case "GpmSupport":
		tag = "nvml.GPM_SUPPORT_VERSION"
	}
	return name + ".Version = " + tag + "\n"
}

// convert returns the expression that turns a value of type from into type to, or "".
func convert(value string, from, to reflect.Type) string {
	if from == to {
		return value
	}
	if a, ok := adapterOffering(to); ok && from == a.engine {
		return fmt.Sprintf("x.wrap%s(%s)", a.prefix, value)
	}
	if a, ok := adapterOffering(from); ok && to == a.engine {
		return fmt.Sprintf("unwrap[%s](%s).inner", a.name, value)
	}
	if from.Kind() != to.Kind() {
		return ""
	}
	switch to.Kind() {
	case reflect.Slice:
		if a, ok := adapterOffering(to.Elem()); ok && from.Elem() == a.engine {
			return fmt.Sprintf("wrapAll(%s, x.wrap%s)", value, a.prefix)
		}
		return castTwins("castSlice", value, from.Elem(), to.Elem())
	case reflect.Pointer:
		return castTwins("castPointer", value, from.Elem(), to.Elem())
	case reflect.Struct:
		return castTwins("cast", value, from, to)
	}
	if from.Name() == to.Name() {
		return fmt.Sprintf("%s(%s)", typeName(to), value)
	}
	return ""
}

// castTwins converts between a type of go-nvml and its copy in engine/nvml.
func castTwins(function, value string, from, to reflect.Type) string {
	if from.String() != to.String() || from.Size() != to.Size() {
		return ""
	}
	return fmt.Sprintf("%s[%s](%s)", function, typeName(to), value)
}

// typeName tells the two packages named nvml apart.
func typeName(t reflect.Type) string {
	if t.PkgPath() == reflect.TypeFor[pure.Return]().PkgPath() {
		return "pure." + t.Name()
	}
	return t.String()
}
