package main

import (
	"bytes"
	"go/ast"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

const packageDir = "../.."

// generated returns the library, and a folder with its exports freshly written.
func generated(t *testing.T) (*library, string) {
	t.Helper()
	lib, err := loadLibrary(packageDir)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := lib.write(dir); err != nil {
		t.Fatal(err)
	}
	return lib, dir
}

func TestExportsAreUpToDate(t *testing.T) {
	_, fresh := generated(t)
	for _, name := range []string{goOutput, cOutput} {
		if !bytes.Equal(testenv.Read(t, filepath.Join(fresh, name)), testenv.Read(t, filepath.Join(packageDir, name))) {
			t.Errorf("%s is out of date: run go generate ./cmd/libnvml", name)
		}
	}
}

// unexported lists the engine's calls that need no export of their own.
var unexported = map[string]string{
	"GpmSample.Get":              "go-nvml's other spelling of Device.GpmSampleGet",
	"GpmSample.MigGet":           "go-nvml's other spelling of Device.GpmMigSampleGet",
	"VgpuTypeId.GetMaxInstances": "go-nvml's other spelling of Device.VgpuTypeGetMaxInstances",
	"Node.Init":                  "InitWithFlags serves all three names",
}

// A call whose name is not quite the header's would get a stub, and no error.
func TestNoEngineCallIsLeftBehindAStub(t *testing.T) {
	lib, _ := generated(t)
	byHand := map[string]bool{}
	for _, file := range lib.files {
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				byHand[selector.Sel.Name] = true
			}
		}
	}
	owners := []reflect.Type{nodeType, reflect.TypeFor[*engine.SystemEventSet]()}
	for _, k := range kinds {
		owners = append(owners, k.object)
	}
	for _, owner := range owners {
		for method := range owner.Methods() {
			name := ownerName(owner) + "." + method.Name
			isCall := slices.Contains(slices.Collect(method.Type.Outs()), reflect.TypeFor[nvml.Return]())
			if isCall && !lib.wired[name] && !byHand[method.Name] && unexported[name] == "" {
				t.Errorf("no export reaches %s", name)
			}
		}
	}
}

func TestSignaturesThatDoNotPairAreRefused(t *testing.T) {
	lib, _ := generated(t)
	device := nvmlheader.Param{Name: "device", Type: "nvmlDevice_t"}
	out := func(cType string) nvmlheader.Param { return nvmlheader.Param{Name: "out", Type: cType, Pointer: true} }
	for why, fn := range map[string]nvmlheader.Function{
		"another struct":       {Name: "nvmlDeviceGetMemoryInfo", Params: []nvmlheader.Param{device, out("nvmlMemory_v2_t")}},
		"a missing argument":   {Name: "nvmlDeviceGetClockInfo", Params: []nvmlheader.Param{device, out("unsigned int")}},
		"a result left over":   {Name: "nvmlDeviceGetMigMode", Params: []nvmlheader.Param{device, out("unsigned int")}},
		"a buffer of no size":  {Name: "nvmlDeviceGetName", Params: []nvmlheader.Param{device, out("char")}},
		"an unfilled argument": {Name: "nvmlDeviceGetIndex", Params: []nvmlheader.Param{device, out("unsigned int"), out("int")}},
	} {
		if _, err := lib.body(fn.Name, lib.params(fn)); err == nil || !strings.Contains(err.Error(), "cannot pair") {
			t.Errorf("%s: got %v", why, err)
		}
	}
}

func TestProbedListsWhatGoNvlibLooksUp(t *testing.T) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/NVIDIA/go-nvlib/pkg/nvlib/device").Output()
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "*.go"))
	lookup := regexp.MustCompile(`hasSymbol\("(\w+)"\)`)
	var names []string
	for _, source := range sources {
		for _, match := range lookup.FindAllSubmatch(testenv.Read(t, source), -1) {
			names = append(names, string(match[1]))
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); !slices.Equal(names, probed) {
		t.Errorf("go-nvlib looks up %v, and probed lists %v", names, probed)
	}
}
