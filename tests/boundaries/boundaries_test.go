// Package boundaries_test guards the rules that docs/architecture.md states.
package boundaries_test

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

const module = "github.com/boardsmith-dev/boardsmith/"

func load(t *testing.T, mode packages.LoadMode, env []string, patterns ...string) []*packages.Package {
	t.Helper()
	config := &packages.Config{Mode: mode | packages.NeedName | packages.NeedImports, Dir: testenv.Root(t), Env: append(os.Environ(), env...)}
	loaded, err := packages.Load(config, patterns...)
	if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading %v: %v", patterns, err)
	}
	return loaded
}

// engine returns the packages under engine/, less their code generators, and all of ours that those import.
func engine(t *testing.T, mode packages.LoadMode) []*packages.Package {
	t.Helper()
	paths := map[string]bool{}
	for _, p := range load(t, packages.NeedDeps, nil, "./engine/...") {
		if p.Name != "main" {
			paths[p.PkgPath] = true
			for path := range imports(p, ours) {
				paths[path] = paths[path] || ours(path)
			}
		}
	}
	maps.DeleteFunc(paths, func(_ string, ours bool) bool { return !ours })
	return load(t, mode, nil, slices.Collect(maps.Keys(paths))...)
}

func ours(path string) bool { return strings.HasPrefix(path, module) }

func helper(path string) bool { return under(path, module+"internal") }

// imports returns what a package imports, directly or through packages that
// follow accepts. Each comes with the chain of imports that leads to it.
func imports(p *packages.Package, follow func(path string) bool) map[string]string {
	chains := map[string]string{}
	var visit func(p *packages.Package, chain string)
	visit = func(p *packages.Package, chain string) {
		for path, imported := range p.Imports {
			if chains[path] != "" {
				continue
			}
			if chains[path] = chain + " imports " + strings.TrimPrefix(path, module); follow(path) {
				visit(imported, chains[path]+", which")
			}
		}
	}
	visit(p, strings.TrimPrefix(p.PkgPath, module))
	return chains
}

// reached returns everything that a package imports, however indirectly.
func reached(p *packages.Package) (paths []string) {
	for dependency := range packages.Postorder([]*packages.Package{p}) {
		paths = append(paths, dependency.PkgPath)
	}
	return paths
}

func under(path, parent string) bool { return path == parent || strings.HasPrefix(path, parent+"/") }

func TestImportsRunOneWay(t *testing.T) {
	layers := map[string]int{
		"finding": 0, "nvml": 0, "profile": 1, "mig": 2, "internal": 2, "": 3, "check": 4, "smi": 4, "capture": 5, "share": 6, "equivalence": 7,
	}
	// part names the folder of engine/ that a package is in.
	part := func(path string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, module+"engine"), "/"), "/")
		return name
	}
	for _, p := range load(t, packages.NeedDeps, nil, "./engine/...") {
		if p.Name == "main" {
			continue
		}
		own, known := layers[part(p.PkgPath)]
		if !known {
			t.Errorf("%s has no layer", p.PkgPath)
		}
		for path, chain := range imports(p, helper) {
			switch {
			case under(path, module+"engine"):
				if part(path) != part(p.PkgPath) && layers[part(path)] >= own {
					t.Errorf("%s, which is not below it", chain)
				}
			case ours(path) && !helper(path):
				t.Errorf("%s, which is outside the engine", chain)
			}
		}
	}
}

func TestTheEngineDoesNotTouchTheMachine(t *testing.T) {
	banned := []string{"os", "C", "runtime/cgo", "syscall", "net/http", "github.com/invopop", "github.com/NVIDIA/go-nvml"}
	for _, p := range engine(t, 0) {
		for path := range p.Imports {
			if slices.ContainsFunc(banned, func(parent string) bool { return under(path, parent) }) {
				t.Errorf("%s imports %s", p.PkgPath, path)
			}
		}
	}
}

func TestSMIAndKubeKnowGPUsOnlyThroughNVML(t *testing.T) {
	for _, p := range load(t, packages.NeedDeps, nil, "./engine/smi/...", "./internal/kube") {
		// For kube, the wiring stands for what a host's PCI tree would say.
		isPCITree := func(path string) bool { return p.Name == "kube" && path == module+"internal/hardware/wiring" }
		for path, chain := range imports(p, func(path string) bool { return helper(path) && !isPCITree(path) }) {
			if under(path, module+"engine/profile") || under(path, module+"engine/mig") || under(path, module+"engine/internal") {
				t.Error(chain)
			}
		}
	}
}

func TestImportsAreFollowedThroughHelpers(t *testing.T) {
	const want = "engine/mig imports internal/hardware/migsize, which imports internal/lazy"
	p := load(t, packages.NeedDeps, nil, "./engine/mig")[0]
	if got := imports(p, helper)[module+"internal/lazy"]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.ContainsFunc(engine(t, 0), func(p *packages.Package) bool { return p.PkgPath == module+"internal/lazy" }) {
		t.Error("the engine's helpers are not held to its rules")
	}
}

func TestNoProductImportsKubernetes(t *testing.T) {
	programs := append(load(t, packages.NeedDeps, nil, "./cmd/boardsmith", "./cmd/serve", "./cmd/libnvml"),
		load(t, packages.NeedDeps, []string{"GOOS=js", "GOARCH=wasm"}, "./cmd/wasm")...)
	for _, p := range programs {
		for _, path := range reached(p) {
			if under(path, "k8s.io") {
				t.Errorf("%s imports %s", p.PkgPath, path)
			}
		}
	}
}

func TestTheCLIAndServerNeedNoCgo(t *testing.T) {
	// Loading fails if a package has no files left without cgo.
	for _, p := range load(t, packages.NeedDeps, []string{"CGO_ENABLED=0"}, "./cmd/boardsmith", "./cmd/serve") {
		if i := slices.IndexFunc(reached(p), func(path string) bool { return under(path, "github.com/NVIDIA/go-nvml") }); i >= 0 {
			t.Errorf("%s imports go-nvml", p.PkgPath)
		}
	}
}

func TestThePageLeavesOutWhatOnlyBuildsOrServesIt(t *testing.T) {
	page := load(t, packages.NeedDeps, []string{"GOOS=js", "GOARCH=wasm"}, "./cmd/wasm")[0]
	for _, path := range reached(page) {
		for _, banned := range []string{"github.com/invopop", "github.com/andybalholm/brotli", "github.com/spf13", module + "native"} {
			if under(path, banned) {
				t.Errorf("the page imports %s", path)
			}
		}
	}
}

func TestTheEngineKeepsNoMutableGlobals(t *testing.T) {
	for _, p := range engine(t, packages.NeedSyntax|packages.NeedTypes|packages.NeedTypesInfo) {
		for _, file := range p.Syntax {
			ast.Inspect(file, func(n ast.Node) bool {
				for _, target := range changedBy(n, p.TypesInfo) {
					if global := rootGlobal(target, p.TypesInfo); global != nil {
						t.Errorf("%s changes the global %s", p.Fset.Position(target.Pos()), global.Name())
					}
				}
				return true
			})
		}
	}
}

// changedBy returns what a statement or call writes to.
func changedBy(n ast.Node, info *types.Info) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			return n.Lhs
		}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok && slices.Contains([]string{"delete", "clear", "copy"}, name.Name) {
			return n.Args[:min(len(n.Args), 1)]
		}
		// A global lock, atomic, pool or sync.Map is shared state by nature.
		if method, ok := n.Fun.(*ast.SelectorExpr); ok {
			if selection := info.Selections[method]; selection != nil && selection.Obj().Pkg() != nil && under(selection.Obj().Pkg().Path(), "sync") {
				return []ast.Expr{method.X}
			}
		}
	}
	return nil
}

// rootGlobal returns the package-level variable that an expression is part of.
func rootGlobal(e ast.Expr, info *types.Info) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := info.Uses[e].(*types.Var); ok && v.Kind() == types.PackageVar {
			return v
		}
	case *ast.SelectorExpr:
		if global := rootGlobal(e.Sel, info); global != nil {
			return global
		}
		return rootGlobal(e.X, info)
	case *ast.IndexExpr:
		return rootGlobal(e.X, info)
	case *ast.StarExpr:
		return rootGlobal(e.X, info)
	}
	return nil
}
