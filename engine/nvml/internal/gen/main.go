// Command gen writes package nvml from the go-nvml release named in go.mod.
package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := generate.GoNVMLDir()
	if err != nil {
		return err
	}
	for source, target := range map[string]string{"const.go": "const_gen.go", "types_gen.go": "types_gen.go"} {
		text, err := os.ReadFile(filepath.Join(dir, source))
		if err != nil {
			return err
		}
		code, err := convert(text)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		if err := generate.WriteGo(target, "engine/nvml/internal/gen", code); err != nil {
			return err
		}
	}
	return nil
}

// convert keeps a file's declarations that stand without cgo.
func convert(source []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString("package nvml\n\n")
	dropped := map[string]bool{}
	dropDependents(file, dropped)
	for _, decl := range file.Decls {
		general, ok := decl.(*ast.GenDecl)
		if !ok || needsC(general, dropped) {
			continue
		}
		// A fresh file set forgets the gaps that the dropped comments left.
		if err := format.Node(out, token.NewFileSet(), general); err != nil {
			return nil, err
		}
		out.WriteString("\n\n")
		writeReturnNames(out, general)
	}
	return out.Bytes(), nil
}

// dropDependents marks every type that holds a C handle, however indirectly.
func dropDependents(file *ast.File, dropped map[string]bool) {
	for changed := true; changed; {
		changed = false
		ast.Inspect(file, func(n ast.Node) bool {
			if spec, ok := n.(*ast.TypeSpec); ok && !dropped[spec.Name.Name] && needsC(spec, dropped) {
				dropped[spec.Name.Name], changed = true, true
			}
			return true
		})
	}
}

func needsC(node ast.Node, dropped map[string]bool) (found bool) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		case *ast.ImportSpec:
			found = found || n.Path.Value == `"C"`
		case *ast.Ident:
			private := strings.HasPrefix(n.Name, "nvml") || strings.HasPrefix(n.Name, "_Ctype")
			found = found || private || dropped[n.Name]
		}
		return true
	}
	ast.Inspect(node, visit)
	return found
}

func writeReturnNames(out *bytes.Buffer, decl *ast.GenDecl) {
	var names []string
	for _, spec := range decl.Specs {
		if value, ok := spec.(*ast.ValueSpec); ok && fmt.Sprint(value.Type) == "Return" {
			names = append(names, value.Names[0].Name)
		}
	}
	if len(names) == 0 {
		return
	}
	out.WriteString("func returnName(r Return) string {\nswitch r {\n")
	for _, name := range names {
		fmt.Fprintf(out, "case %s:\nreturn %q\n", name, name)
	}
	out.WriteString("}\nreturn \"\"\n}\n\n")
}
