//go:build linux

package clients

import (
	"cmp"
	"os"
	"os/exec"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestPythonBinding(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("BOARDSMITH_PYTHON"), "python3")
	if exec.Command(python, "-c", "import pynvml").Run() != nil {
		testenv.Missing(t, "set BOARDSMITH_PYTHON to a Python that has nvidia-ml-py to run this test")
	}
	machine := testNode(t, "")
	wantEqual(t, "output", succeed(t, machine.Run(python, "-W", "ignore", "testdata/binding.py")), `driver 580.65.06 13000
gpu Test GPU 80GB GPU-aaaaaaaa-0000-4000-8000-000000000000 00000000:1A:00.0
memory 81920 1024 4096
temperature 41
utilization 37
clocks [2619, 1593] [1500, 900, 345]
process 4101 python train.py 3000
process 4102 serve 1000
samples [(4101, 30), (4102, 7)]
power field 123000
link to 00000000:3C:00.0
cpus [0, 15]
created MIG 1g.20gb Test GPU 80GB MIG 1g.20gb
NVMLError_Timeout NVMLError_InvalidArgument
NVMLError_Uninitialized
`)
	wantEqual(t, "the next process's limits", query(t, machine, "550", "power.limit"), "700.00\n700.00\n321.00\n")
}
