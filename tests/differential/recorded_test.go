package differential

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

var record = flag.Bool("record", false, "rewrite testdata/recorded with what NVIDIA's nvidia-smi prints")

// recordings name the outputs of NVIDIA's program that are kept, for testdata/node.yaml.
var recordings = map[string]string{
	"summary": "",
	"list":    "-L",
	"report":  "-q",
	"samples": "-q -i 0 -d UTILIZATION,POWER,CLOCK,SUPPORTED_CLOCKS,ACCOUNTING",
	"xml":     "-q -x -i 1",
	"csv": "--format=csv --query-gpu=timestamp,index,gpu_name,pci.bus_id,fan.speed,memory.used,memory.free,temperature.gpu," +
		"power.draw,power.draw.average,clocks.sm,clocks_throttle_reasons.active,ecc.errors.uncorrected.volatile.total,fabric.state",
	"apps":      "--query-compute-apps=gpu_uuid,pid,name,used_memory --format=csv,nounits",
	"bad-field": "--query-gpu=bogus --format=csv",
}

// wiredRecordings are those for testdata/wired.yaml. Each starts from no overrides.
var wiredRecordings = map[string]string{
	"topo":         "topo -p2p n -m",
	"nvlink":       "nvlink -s -p -e -i 0",
	"mig-profiles": "mig -lgip -i 0",
	"mig-computes": "mig -lcip",
	"mig-create":   "mig -cgi 2g.40gb:2,5 -C",
	"mig-mode":     "-mig 1",
	"power-limit":  "-pl 250.5 -i 1,2",
}

func recordedFiles(t *testing.T) nativetest.Files {
	t.Helper()
	return nativetest.Files{Profile: string(testenv.Read(t, "testdata/node.yaml"))}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// render runs engine/smi without a machine, so it needs neither a C compiler nor NVIDIA's program.
func render(t *testing.T, files nativetest.Files, layout smi.Layout, command string) smi.Result {
	t.Helper()
	node, err := engine.New(profile.Load(source(files.Profile), source(files.Table)), engine.Options{
		Clock: func() time.Time { return pinned }, Epoch: loaded, Seed: 7, Store: engine.NewMemoryStore("overrides.yaml", files.Overrides),
	})
	if err != nil {
		t.Fatal(err)
	}
	return smi.Run(node, strings.Fields(command), smi.Options{Layout: layout})
}

func TestRecordedOutputs(t *testing.T) {
	t.Parallel()
	compareRecorded(t, recordedFiles(t), recordings)
	compareRecorded(t, wiredFiles(t), wiredRecordings)
}

func compareRecorded(t *testing.T, files nativetest.Files, commands map[string]string) {
	t.Helper()
	for name, command := range commands {
		t.Run(name, func(t *testing.T) {
			path := "testdata/recorded/" + name + ".txt"
			if *record {
				write(t, path, transcript(newPair(t, files).runTheirs(strings.Fields(command))))
			}
			result := render(t, files, smi.Layout550, command)
			got := transcript(nativetest.Result{Stdout: result.Stdout, Stderr: result.Stderr, Status: result.Status})
			if want := string(testenv.Read(t, path)); got != want {
				t.Errorf("nvidia-smi %s\n%s", command, difference(want, got))
			}
		})
	}
}
