package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

// listing collects a line for each exported name of a package. A line holds
// what a user's code can depend on, and so no parameter's name.
type listing struct {
	pkg   *types.Package
	lines []string
}

func list(pkg *types.Package) []string {
	l := &listing{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			l.addObject(object)
		}
	}
	slices.Sort(l.lines)
	return l.lines
}

func (l *listing) add(name, what string) { l.lines = append(l.lines, name+" "+what) }

func (l *listing) addObject(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		what := "const " + l.spell(object.Type())
		// NVML's own counts and versions grow with its header.
		if l.pkg.Path() != module+"engine/nvml" {
			what += " = " + object.Val().ExactString()
		}
		l.add(object.Name(), what)
	case *types.Var:
		l.add(object.Name(), "var "+l.spell(object.Type()))
	case *types.Func:
		l.add(object.Name(), l.spell(object.Type()))
	case *types.TypeName:
		l.addType(object)
	}
}

func (l *listing) addType(object *types.TypeName) {
	name, t := object.Name(), object.Type()
	if object.IsAlias() {
		l.add(name, "type = "+l.spell(types.Unalias(t)))
		return
	}
	switch shape := t.Underlying().(type) {
	case *types.Interface:
		// On one line, since a new method breaks whoever implements it.
		var methods []string
		for method := range shape.Methods() {
			methods = append(methods, method.Name()+" "+l.spell(method.Type()))
		}
		l.add(name, "type interface{"+strings.Join(methods, "; ")+"}")
		return
	case *types.Struct:
		l.add(name, "type struct")
		l.addFields(name, shape)
	default:
		l.add(name, "type "+l.spell(shape))
	}
	ofValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		method, receiver := selection.Obj(), "pointer"
		if ofValue.Lookup(method.Pkg(), method.Name()) != nil {
			receiver = "value"
		}
		if method.Exported() {
			l.add(name+"."+method.Name(), receiver+" "+l.spell(method.Type()))
		}
	}
}

func (l *listing) addFields(owner string, shape *types.Struct) {
	for i := range shape.NumFields() {
		field, what := shape.Field(i), "field "
		if field.Embedded() {
			what = "embedded "
		}
		what += l.spell(field.Type())
		if _, tagged, ok := strings.Cut(shape.Tag(i), `json:"`); ok {
			what += " json:" + tagged[:strings.IndexAny(tagged, `,"`)]
		}
		if field.Exported() {
			l.add(owner+"."+field.Name(), what)
		}
	}
}

func (l *listing) spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(other *types.Package) string {
			if other == l.pkg {
				return ""
			}
			return strings.TrimPrefix(other.Path(), module)
		})
	}
	text := "func"
	for param := range signature.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", param, l.spell(param.Constraint()))
	}
	params := l.spellAll(signature.Params())
	if last := len(params) - 1; signature.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text += "(" + strings.Join(params, ", ") + ")"
	if results := l.spellAll(signature.Results()); len(results) > 0 {
		text += " (" + strings.Join(results, ", ") + ")"
	}
	return text
}

func (l *listing) spellAll(tuple *types.Tuple) (spelled []string) {
	for v := range tuple.Variables() {
		spelled = append(spelled, l.spell(v.Type()))
	}
	return spelled
}

func TestOnlyABreakingChangeTakesALineAway(t *testing.T) {
	listOf := func(code string) []string {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "p.go", "package p;"+code, 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return list(pkg)
	}
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int) {}", "func F(b int) {}; func G() {}", false},
		{"type T struct{ A, b int }", "type T struct{ A, C int }", false},
		{"func F() {}", "func f() {}", true},
		{"func F(a int) {}", "func F(a uint) {}", true},
		{"func F(a ...int) {}", "func F(a []int) {}", true},
		{`const C = "a"`, `const C = "b"`, true},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
		{"type T struct{ t }; type t int; func (t) M() {}", "type T struct{}", true},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
	} {
		if gone := without(listOf(c.before), listOf(c.after)); len(gone) > 0 != c.breaks {
			t.Errorf("from %s to %s: lost %q", c.before, c.after, gone)
		}
	}
}
