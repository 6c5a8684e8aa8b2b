package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var sequences = flag.Int("sequences", 24, "how many random profiles to run a sequence of setters on")

const settings = "--format=csv,noheader --query-gpu=persistence_mode,power.limit,enforced.power.limit,clocks.gr,clocks.mem," +
	"clocks.applications.gr,clocks.applications.mem,ecc.mode.pending,ecc.errors.corrected.volatile.total," +
	"ecc.errors.uncorrected.aggregate.total,mig.mode.current,mig.mode.pending,ecc.mode.current,compute_mode,accounting.mode"

// operator draws commands that suit a node, and some that do not.
type operator struct {
	*rand.Rand
	gpus []profile.GPU
}

// maySetECC is false for a vGPU guest, on which NVIDIA's "-e" goes past the
// library and writes to the real /etc/modprobe.d.
func (o operator) maySetECC() bool {
	return !slices.ContainsFunc(o.gpus, func(g profile.GPU) bool {
		return g.Virtualization != nil && g.Virtualization.Mode.NVML() == nvml.GPU_VIRTUALIZATION_MODE_VGPU
	})
}

func (o operator) someGPUs() string {
	one := func() string {
		gpu := oneOf(o.Rand, o.gpus...)
		return oneOf(o.Rand, fmt.Sprint(gpu.Index), gpu.UUID, gpu.BusID)
	}
	return oneOf(o.Rand, "", " -i "+one(), " --id="+one()+","+one())
}

func (o operator) setter() string {
	gpu := oneOf(o.Rand, o.gpus...)
	watts := 2000 * o.Float64()
	if p := gpu.Power; p != nil && o.IntN(4) > 0 {
		watts = (float64(p.MinLimitMW) + o.Float64()*(float64(p.MaxLimitMW)-float64(p.MinLimitMW))) / 1000
	}
	clocks := fmt.Sprint(o.IntN(2000), ",", o.IntN(4000))
	applications := clocks
	if s := gpu.SupportedClocks; s != nil && len(s.MemoryClocks) > 0 && o.IntN(4) > 0 {
		memory := oneOf(o.Rand, s.MemoryClocks...)
		applications = fmt.Sprint(memory.FreqMHz, ",", oneOf(o.Rand, append(slices.Clone(memory.GraphicsClocks), 7)...))
	}
	onOff := oneOf(o.Rand, "0", "1", "0", "1", "DISABLED", "2")
	commands := []string{
		fmt.Sprintf("-pl %.*f", o.IntN(5), watts), fmt.Sprintf("--power-limit=%.3f", watts), "-pm " + onOff, "-p " + onOff, "-mig " + onOff,
		"-lgc " + oneOf(o.Rand, clocks, clocks, "900", "tdp,unlimited"), "-lmc " + clocks, "-ac " + applications, "-rgc", "-rmc", "-rac",
		fmt.Sprint("-c ", o.IntN(5)), "-am " + onOff, "-caa", "-r", fmt.Sprint("compute-policy --set-timeslice ", o.IntN(5)),
	}
	if o.maySetECC() {
		commands = append(commands, "-e "+onOff)
	}
	return oneOf(o.Rand, commands...) + o.someGPUs()
}

// partition draws a change to the MIG layout of one GPU, or now and then of all.
func (o operator) partition(gpu profile.GPU) string {
	rows := mig.NewTable(gpu.MIG).Rows
	var wanted []string
	for range 1 + o.IntN(3) {
		row := rows[min(o.IntN(len(rows)), o.IntN(len(rows)))]
		wanted = append(wanted, oneOf(o.Rand, row.Name, fmt.Sprint(row.ID))+oneOf(o.Rand, "", "", "", ":0", ":4", fmt.Sprint(":", o.IntN(8))))
	}
	create, instance := "-cgi "+strings.Join(wanted, ","), oneOf(o.Rand, "", fmt.Sprint(" -gi ", o.IntN(3)))
	return "mig " + oneOf(o.Rand, create, create, create+" -C", "-dgi"+instance, "-dci"+instance, "-dci -ci 0,2"+instance,
		"-cci"+instance, "-cci "+oneOf(o.Rand, "0", "0,0", "1,0", "0:1", "9")+instance) +
		oneOf(o.Rand, "", fmt.Sprint(" -i ", gpu.Index), fmt.Sprint(" -i ", gpu.Index), fmt.Sprint(" -i ", gpu.Index))
}

// operate runs random changes under both programs, each read back by another process.
func (p *pair) operate(o operator, steps int) {
	p.t.Helper()
	for range steps {
		p.agree(o.setter(), settings)
	}
	if gpu := oneOf(o.Rand, o.gpus...); p.files.Table != "" {
		p.agree(fmt.Sprint("-mig 1 -i ", gpu.Index))
		for range steps {
			p.agree(o.partition(gpu), oneOf(o.Rand, "mig -lgi", "mig -lci", "mig -lcip", "-L", fmt.Sprint("mig -lgip -i ", gpu.Index)))
		}
	}
	p.agree("")
	p.agreeOnOverrides()
}

// agreeOnOverrides finds differences too fine to show, such as a milliwatt.
func (p *pair) agreeOnOverrides() {
	p.t.Helper()
	// Until something changes there is no file.
	theirs, _ := os.ReadFile(p.theirs.Overrides)
	ours, _ := os.ReadFile(p.ours.Overrides)
	if string(theirs) != string(ours) {
		p.t.Errorf("the overrides differ at %s", difference(string(theirs), string(ours)))
	}
}

func TestSequencesOfSetters(t *testing.T) {
	t.Parallel()
	for i, board := range profiles.Boards() {
		t.Run(board.Name, func(t *testing.T) {
			t.Parallel()
			gpus := profile.Load(source(board.Profile), source(board.Table)).Profile.GPUs()
			newPair(t, nativetest.Files{Profile: board.Profile, Table: board.Table}).operate(operator{rand.New(rand.NewPCG(uint64(i), 7)), gpus}, 8)
		})
	}
	for seed := range *sequences {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			node := drawNode(t, seed)
			newPair(t, node.Files).operate(operator{node.rand, node.profile.GPUs()}, 6)
		})
	}
}

func TestSetterArguments(t *testing.T) {
	t.Parallel()
	p := newPair(t, wiredFiles(t))
	for _, setter := range strings.Fields("-pl -pm -e -p -mig -lgc -lmc -ac -c -am") {
		p.agree(setter, setter+"=x", setter+"=", setter+" -1", setter+" 2", setter+" 1x", setter+" 01")
	}
	p.agree(commandsIn(`-pl 2.5e2|-pl 0xfa|-pl 250W|-pl 99.9999|-pl 400.0004|-pl 400.001|-pl 99999999|-pl nan|-pl inf|-pl 1e400|-pl -0|-pl .|-pl 2_50
-pl 4295217.296|-pm ENABLED|-pm enabled|-pm 0x0|-pm 010|-pm 08|-pm -2|-pm 2147483648|-pm 4294967295|-pm 4294967297|-pm -2147483649|-p AGGREGATE|-p ENABLED
-lgc 9,5|-lgc 1,2,3|-lgc 1,|-lgc ,1,2|-lgc ,|-lgc 0x10|-lgc tdp|-lgc ,tdp|-lgc tdp,5|-lgc unlimited,tdp|-lgc tdp,tdp,x|-lgc 1,4294967297
-lgc 99999999999999999999|-lmc 1,|-lmc tdp|-lmc 9,5|-ac 1,,2|-ac 1,-2|-ac 1215,1410|-rac=1|-rac x|-rac -rgc|-rac -rac|-rac -c 0|-pl 250 -pm x
bogus -pm x|-rac bogus -rgc|-rac -rgc -pl|-pl 250 -q|-pl 250 -L|-pl 250 -h|-pl 250 -l 1|-rac -i|-rac -i 9|-rac -i 0 -i 0|-rac --id=|-pl -1 -i 9
-pl -i 0|-q -d -i 0|-i -rac|-i -i|-pm TCC|-pm EXCLUSIVE_PROCESS|-pm ENABLED=1
-rac --query-gpu=name --format=csv|--persistence-mode=0|--ecc-config=0|--reset-ecc-errors=0|--multi-instance-gpu=0|--lock-gpu-clocks=600
--reset-gpu-clocks|--lock-memory-clocks=600|--reset-memory-clocks|--applications-clocks=1215,1095|--reset-applications-clocks`)...)
	p.agree(commandsIn(`-c EXCLUSIVE_THREAD|-pm EXCLUSIVE_THREAD|-c PROHIBITED -i 0|--compute-mode=EXCLUSIVE_PROCESS|-c 4|-c DEFAULT
--accounting-mode=ENABLED|-am 0|--clear-accounted-apps|-r|-r -i 1,2|-r -i 0,2|--gpu-reset --id=3|-r x|-r -r|-r -pm 1|-r -i 9|-pl 250 -f x`)...)
	for _, watts := range []string{"250.555", "333.333", "100.001", "199.999"} {
		p.agree("-pl " + watts)
		p.agreeOnOverrides()
	}
}

func TestSubcommandsAndSettersUnderFailuresThatCountCalls(t *testing.T) {
	t.Parallel()
	for _, failure := range []string{"mode: lost", "mode: lost, after_calls: 1", "mode: lost, after_calls: 2", "mode: fallen_off_bus, after_calls: 4"} {
		t.Run(failure, func(t *testing.T) {
			t.Parallel()
			files := wiredFiles(t)
			files.Overrides = fmt.Sprintf("version: 1\ndevices:\n  \"0\": {failure: {%s}}\n", failure)
			p := newPair(t, files)
			p.agree(slices.Concat(wiringViews[:4], migViews)...)
			p.agree("-pl 200", "-pm 0", "-e 0", "-p 0", "-lgc 600", "-ac 1215,1410", "-rac", "mig -dci", "mig -cci", "-mig 0")
			p.agree("-c 3", "-am 1", "-caa", "-r -i 0", "compute-policy -l", "compute-policy --set-timeslice 1")
		})
	}
}

func TestResetUnderOperationModes(t *testing.T) {
	t.Parallel()
	for _, modes := range []string{"current: compute, pending: compute", "current: low_dp, pending: low_dp", "pending: compute"} {
		files := wiredFiles(t)
		files.Overrides = "version: 1\ndevices: {\"3\": {gpu_operation_mode: {" + modes + "}}}\n"
		newPair(t, files).agree("-r -i 2,3", "-r -i 1,3")
	}
}
