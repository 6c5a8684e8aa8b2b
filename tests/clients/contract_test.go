//go:build linux

package clients

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

func TestLibraryExportsTheWholeHeaderUnderItsSoname(t *testing.T) {
	file, err := elf.Open(nativetest.Library(t))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	soname, _ := file.DynString(elf.DT_SONAME)
	wantEqual(t, "soname", soname, []string{"libnvidia-ml.so.1"})

	symbols, err := file.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	var exported []string
	for _, symbol := range symbols {
		if strings.HasPrefix(symbol.Name, "nvml") && symbol.Section != elf.SHN_UNDEF {
			exported = append(exported, symbol.Name)
		}
	}
	want := append(declaredByCompiler(t), "nvmlInternalGetExportTable", "nvmlGetBlacklistDeviceCount", "nvmlGetBlacklistDeviceInfoByIndex")
	for _, name := range want {
		if strings.HasPrefix(header(t).Newest[name], name+"_v") {
			want = append(want, name+"_v1")
		}
	}
	slices.Sort(want)
	slices.Sort(exported)
	wantEqual(t, "exports", exported, want)
}

// newestNode is testNode with a driver and an architecture that have every call.
func newestNode(t *testing.T, overrides string) *nativetest.Machine {
	t.Helper()
	machine := testNode(t, overrides)
	newer := strings.NewReplacer(`driver_version: "580.65.06"`, `driver_version: "610.10"`, `"hopper"`, `"blackwell"`)
	writeFile(t, machine.Profile, newer.Replace(string(testenv.Read(t, machine.Profile))))
	return machine
}

func TestCContract(t *testing.T) {
	t.Parallel()
	program := compile(t, "testdata/contract.c", nativetest.Library(t), "-pthread")
	for _, part := range []string{
		"lifecycle", "strings", "lists", "versions", "older", "handles", "gpm", "events", "system_events", "threads",
		"signal_handler", "signal_wait",
	} {
		t.Run(part, func(t *testing.T) {
			machine := newestNode(t, "")
			machine.Setenv("MOCK_NVML_OVERRIDES_TTL", "10ms")
			if failures := succeed(t, machine.Run(program, part)); failures != "" {
				t.Errorf("in testdata/contract.c:\n%s", failures)
			}
		})
	}
}

const vgpuHost = `devices:
  "2":
    virtualization:
      mode: "host_vgpu"
      host_vgpu_mode: "sriov"
      vgpu:
        types: [{id: 1, name: "GRID T-8C", class: "Longer than the name", framebuffer_mib: 8192, max_instances: 10}]
        instances: [{type: "GRID T-8C", count: 2}]
`

func TestEveryExportSurvivesBadArguments(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "exports.h"), exportTable(header(t)))
	program := compile(t, "testdata/every_export.c", "-I", dir, nativetest.Library(t))
	result := newestNode(t, vgpuHost).Run(program)
	var calls int
	if _, err := fmt.Sscanf(result.Stderr, "%d calls\n", &calls); err != nil || result.Status != 0 || result.Stdout != "" {
		t.Fatalf("exit status %d\n%s%s", result.Status, result.Stdout, result.Stderr)
	}
	if calls < 10*len(header(t).Functions) {
		t.Errorf("only %d calls were made", calls)
	}
	t.Logf("%d calls to %d exports", calls, len(header(t).Functions))
}

// exportTable describes each function's parameters for every_export.c.
func exportTable(h *nvmlheader.Header) string {
	var declarations, table strings.Builder
	for _, fn := range h.Functions {
		if strings.Contains(fn.Name, "Blacklist") {
			fmt.Fprintf(&declarations, "nvmlReturn_t %s();\n", fn.Name)
		}
		var params []string
		for i := range fn.Params {
			params = append(params, describeParam(h, fn, i))
		}
		fmt.Fprintf(&table, "{%q, %[1]s, {%s}},\n", fn.Name, strings.Join(params, ", "))
	}
	return declarations.String() + "static struct export exports[] = {\n" + table.String() + "};\n"
}

var handleKinds = map[string]string{
	"nvmlDevice_t": "DEVICE", "nvmlGpuInstance_t": "GPU_INSTANCE", "nvmlComputeInstance_t": "COMPUTE_INSTANCE",
	"nvmlEventSet_t": "EVENT_SET", "nvmlGpmSample_t": "GPM_SAMPLE",
}

// plainVersions holds the structs that open with a number in place of a tag.
var plainVersions = map[string]string{"nvmlGpmSupport_t": "NVML_GPM_SUPPORT_VERSION", "nvmlGpmMetricsGet_t": "NVML_GPM_METRICS_GET_VERSION"}

func describeParam(h *nvmlheader.Header, fn nvmlheader.Function, i int) string {
	p := fn.Params[i]
	switch {
	case !p.Pointer && handleKinds[p.Type] != "":
		return "{" + handleKinds[p.Type] + "}"
	case !p.Pointer:
		return "{NUMBER}"
	case isList(fn, i):
		return fmt.Sprintf("{LIST, sizeof(%s)}", p.Type)
	}
	tag := cmp.Or(plainVersions[p.Type], "0")
	for _, candidate := range h.Tags {
		if candidate.Struct == h.Resolve(p.Type) && h.Members[candidate.Struct][0] == "version" {
			tag = candidate.Macro
		}
	}
	return fmt.Sprintf("{POINTER, sizeof(%s), %s}", p.Type, tag)
}

// isList reports whether a pointer is to an array. The header tells only by the
// name of a neighbouring parameter.
func isList(fn nvmlheader.Function, i int) bool {
	isSize := func(p nvmlheader.Param) bool {
		name := strings.ToLower(p.Name)
		return strings.HasSuffix(name, "count") || strings.HasSuffix(name, "size")
	}
	return fn.Params[i].Type == "char" || !isSize(fn.Params[i]) && slices.ContainsFunc(fn.Params, isSize)
}
