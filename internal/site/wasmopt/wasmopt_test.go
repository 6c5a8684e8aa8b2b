//go:build !js

package wasmopt

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func output(t *testing.T, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// functions returns the bodies in a module that can be read, and how many there are in all.
func functions(module []byte) (read []function, count int) {
	m, _ := readModule(module)
	r := reader{rest: m.content(codeSection)}
	count = r.number()
	for range count {
		if f, ok := readFunction(r.take(r.number())); ok {
			read = append(read, f)
		}
	}
	return read, count
}

// buildFlows returns the files of a program as Go has linked it, and rewritten.
func buildFlows(t *testing.T) (linked, rewritten string) {
	t.Helper()
	linked, rewritten = filepath.Join(t.TempDir(), "flows.wasm"), filepath.Join(t.TempDir(), "flows.wasm")
	output(t, []string{"GOOS=js", "GOARCH=wasm"}, "go", "build", "-o", linked, "./testdata/flows")
	if err := os.WriteFile(rewritten, Optimize(testenv.Read(t, linked)), 0o644); err != nil {
		t.Fatal(err)
	}
	return linked, rewritten
}

func TestAProgramDoesTheSameAsNatively(t *testing.T) {
	node := testenv.Tool(t, "node")
	linked, rewritten := buildFlows(t)
	runner := filepath.Join(strings.TrimSpace(output(t, nil, "go", "env", "GOROOT")), "lib", "wasm", "wasm_exec_node.js")
	if got, want := output(t, nil, node, runner, rewritten), output(t, nil, "go", "run", "./testdata/flows"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	// A toolchain that writes another form would leave the page right, but slow.
	read, count := functions(testenv.Read(t, linked))
	looping, known := 0, 0
	for _, f := range read {
		if f.isCompiled() && slices.ContainsFunc(f.code[:min(len(f.code), 4)], func(in instruction) bool { return in.op == opLoop }) {
			looping++
			if _, ok := readFlow(simplify(f.code)); ok {
				known++
			}
		}
	}
	if len(read) < count*99/100 || looping < count/2 || known < looping*99/100 {
		t.Errorf("of %d functions %d are read, %d have a loop, and %d of those a known form", count, len(read), looping, known)
	}
}

func TestMemoryStartsTheSameWithoutTheFunctionTable(t *testing.T) {
	const printMemory = `
		const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
		const { exports } = new WebAssembly.Instance(module, { gojs: new Proxy({}, { get: () => () => {} }) });
		console.log(require("crypto").createHash("sha256").update(new Uint8Array(exports.mem.buffer)).digest("hex"));`
	node := testenv.Tool(t, "node")
	linked, rewritten := buildFlows(t)
	if got, want := output(t, nil, node, "-e", printMemory, rewritten), output(t, nil, node, "-e", printMemory, linked); got != want {
		t.Errorf("the memory's hash is %s, want %s", got, want)
	}
	_, count := functions(testenv.Read(t, linked))
	m, _ := readModule(testenv.Read(t, rewritten))
	memory, _ := readMemory(m.content(dataSection))
	if left, want := len(memory)-len(m.content(dataSection)), count*bucketsPerFunction*bucketBytes; left < want*99/100 {
		t.Errorf("%d bytes of memory are left out, want %d", left, want)
	}
}

func TestSimplify(t *testing.T) {
	op := func(op opcode) instruction { return instruction{op: op} }
	with := func(op opcode, value int64) instruction { return instruction{op: op, value: value} }
	slot := func(local, distance int64) []instruction {
		return []instruction{with(opLocalGet, local), op(opExtend), with(opI64Const, distance), op(opI64Add), op(opWrap)}
	}
	sum := func(local, distance int64) []instruction {
		return []instruction{with(opLocalGet, local), with(opI32Const, distance), op(opI32Add)}
	}
	sp, other := with(opLocalGet, localSP), with(opLocalGet, 5)
	for name, c := range map[string]struct{ code, want []instruction }{
		"a load from the stack": {append(slot(localSP, 16), with(opFirstLoad, 8)), []instruction{sp, with(opFirstLoad, 24)}},
		"a store to the stack": {
			slices.Concat(slot(localSP, 16), slot(localSP, 32), []instruction{op(opFirstLoad), op(opFirstStore)}),
			[]instruction{sp, sp, with(opFirstLoad, 32), with(opFirstStore, 16)},
		},
		"a slot as the value stored": {
			slices.Concat([]instruction{other}, slot(localSP, 16), []instruction{op(opFirstStore)}),
			slices.Concat([]instruction{other}, sum(localSP, 16), []instruction{op(opFirstStore)}),
		},
		"a value from a call": {
			append(slot(localSP, 16), op(opCall), op(opFirstStore)), append(sum(localSP, 16), op(opCall), op(opFirstStore)),
		},
		"below the stack pointer": {append(slot(localSP, -8), op(opFirstLoad)), append(sum(localSP, -8), op(opFirstLoad))},
		"another base":            {append(slot(5, 8), op(opFirstLoad)), append(sum(5, 8), op(opFirstLoad))},
		"a wide constant":         {[]instruction{with(opI64Const, 1<<32|1<<31), op(opWrap)}, []instruction{with(opI32Const, math.MinInt32)}},
		"a condition": {
			[]instruction{other, op(opExtend), op(opI64Eqz), op(opI32Eqz), op(opBrIf)}, []instruction{other, op(opBrIf)},
		},
		"a condition as a value": {[]instruction{op(opI32Eqz), op(opI32Eqz), op(opDrop)}, []instruction{op(opI32Eqz), op(opI32Eqz), op(opDrop)}},
	} {
		if got := simplify(c.code); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSignedNumbersComeBack(t *testing.T) {
	for value, want := range map[int64]string{
		0: "\x00", 63: "\x3f", 64: "\xc0\x00", -64: "\x40", -65: "\xbf\x7f",
		math.MaxInt64: "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x00", math.MinInt64: "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f",
	} {
		r := reader{rest: []byte(want)}
		if got := string(appendSigned(nil, value)); got != want || r.signed() != value || r.failed {
			t.Errorf("%d is written as %q, want %q, or is not read back", value, got, want)
		}
	}
}

func TestSegmentsAreJoinedAndUnknownFormsKept(t *testing.T) {
	const head, tail = "\x00asm\x01\x00\x00\x00" + "\x02\x01\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01x"
	// The linker pads a section's size, and does not keep to the order of addresses.
	const two = "\x0b\x8e\x80\x00\x02" + "\x00\x41\x05\x0b\x01c" + "\x00\x41\x01\x0b\x02ab"
	const one = "\x0b\x0c\x01" + "\x00\x41\x00\x0b\x06\x00ab\x00\x00c"
	if got := string(Optimize([]byte(head + two + tail))); got != head+one+tail {
		t.Errorf("got %q, want %q", got, head+one+tail)
	}
	for name, module := range map[string]string{
		"empty":            "",
		"no data":          head + tail,
		"cut off":          head + two[:len(two)-1],
		"counted segments": head + "\x0c\x01\x02" + "\x0b\x0e" + two[4:],
		"passive segment":  head + "\x0b\x05\x01\x01\x02ab",
		// Its nop would be dropped if the function were rewritten.
		"unknown opcode": head + "\x0a\x0b\x01\x09\x00" + "\x23\x00\x21\x01" + "\x01\xfd\x0f\x0b",
	} {
		if got := string(Optimize([]byte(module))); got != module {
			t.Errorf("%s: became %q", name, got)
		}
	}
}

func TestOnlyTestedToolchainsAreRewritten(t *testing.T) {
	for toolchain, want := range map[string]bool{
		"go1.26.0": true, "go1.26.8": true, "go1.27.0": false, "go1.260": false, "go1.26.8 X:simd": false, "devel go1.27-abc": false, "": false,
	} {
		if got := TestedWith(toolchain); got != want {
			t.Errorf("%q: got %t", toolchain, got)
		}
	}
}
