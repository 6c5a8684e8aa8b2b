package differential

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// agreeOnRounds compares the first rounds of a command that repeats until
// Ctrl+C, and the status with which it then ends.
func (p *pair) agreeOnRounds(command string, count int) {
	p.t.Helper()
	args, rounds := strings.Fields(command), 0
	ours := p.runOursOn(smi.Host{Wait: func(time.Duration) bool { rounds++; return rounds < count }}, args)

	start := time.Now().Add(-time.Second)
	program := p.theirs.Command(nativetest.SMIPath(p.t, "550"), args...)
	pipe, err := program.StdoutPipe()
	if err != nil {
		p.t.Fatal(err)
	}
	if err := program.Start(); err != nil {
		p.t.Fatal(err)
	}
	var printed strings.Builder
	// Output that ends too soon shows as a difference.
	_, _ = io.CopyN(&printed, pipe, int64(len(ours.Stdout)))
	if ours.Status == 0 {
		// It may be some rounds ahead by now.
		err = program.Process.Signal(os.Interrupt)
		_, _ = io.Copy(io.Discard, pipe)
	} else {
		_, err = io.Copy(&printed, pipe)
	}
	if _ = program.Wait(); err != nil {
		p.t.Fatal(err)
	}
	theirs := nativetest.Result{Stdout: pinTimes(printed.String(), start), Status: program.ProcessState.ExitCode()}
	if theirs != ours {
		p.t.Errorf("nvidia-smi %s\n%s", command, difference(transcript(theirs), transcript(ours)))
	}
}

func TestLoops(t *testing.T) {
	t.Parallel()
	const csv = "--query-gpu=index,temperature.gpu --format=csv"
	for _, failure := range []string{"mode: healthy", "mode: lost, after_calls: 2", "mode: ecc_uncorrectable, xid: {code: 48}"} {
		t.Run(failure, func(t *testing.T) {
			t.Parallel()
			files := recordedFiles(t)
			files.Overrides = fmt.Sprintf("version: 1\ndevices: {\"2\": {failure: {%s}}}\n", failure)
			p := newPair(t, files)
			for _, command := range []string{"-lms 50", "-q -d TEMPERATURE -lms 50", "-q -x -i 2 --loop-ms=50", "-q -u -lms", csv + " -l 1", "dmon -s pc"} {
				p.agreeOnRounds(command, 3)
			}
		})
	}
	p, log := newPair(t, recordedFiles(t)), filepath.Join(t.TempDir(), "log")
	p.agree("-l 0", "-q -lms 0", csv+" --loop=0", "-i 9 -l", "-x -l 1", "-q -f")
	p.agreeOn("-L", "-f", log)
	p.agreeOn("-f", log, "-q", "-d", "x")
}

func TestOutputToAFile(t *testing.T) {
	t.Parallel()
	p := newPair(t, recordedFiles(t))
	for _, command := range []string{"", "-q -i 0", "-q -u -x", "--dtd -u", "--query-gpu=name --format=csv", "dmon -c 1", "pmon -c 1 -i 0"} {
		path := filepath.Join(t.TempDir(), "log")
		write(t, path, "what was there before")
		start, args := time.Now().Add(-time.Second), append(strings.Fields(command), "-f", path)
		theirs := p.runTheirs(args)
		var redirected string
		ours := p.runOursOn(smi.Host{Redirect: func(name string) error { redirected = name; return nil }}, args)
		if want := pinTimes(string(testenv.Read(t, path)), start); theirs != (nativetest.Result{}) || redirected != path || ours.Stdout != want {
			t.Errorf("nvidia-smi %s -f: NVIDIA's gave %+v, and ours wrote to %q\n%s", command, theirs, redirected, difference(want, ours.Stdout))
		}

		args[len(args)-1] = filepath.Join(path, "below a file")
		ours = p.runOursOn(smi.Host{Redirect: func(string) error { return errors.New("not a folder") }}, args)
		if theirs = p.runTheirs(args); theirs != ours {
			t.Errorf("nvidia-smi %s -f: got %+v, want %+v", command, ours, theirs)
		}
	}
}

func TestMonitorArguments(t *testing.T) {
	t.Parallel()
	p := newPair(t, recordedFiles(t))
	p.agree(commandsIn(`dmon -c 2|dmon -c 1 -s tmvep -o TD|dmon -c 1 -s pp -o DT --format csv|dmon -c 1 --format nounit|dmon -c 1 --format noheader
dmon --count=1 --select=cm --format=csv,noheader,nounit --delay=600 --id=2,0|dmon -c 1 -s c -s m|dmon -s x|dmon -s cx|dmon -s=|dmon -o x|dmon -o=
dmon -i 9|dmon --format x|dmon --format=|dmon -c 1 --format=,|pmon -c 1 -s mu -o DT -i 0|pmon -c 1 -s m -i 1|pmon -s ux|pmon -o x|pmon -i 9`)...)
	// These go on with the help, which is in our own words.
	for _, command := range commandsIn(`dmon -c 0|dmon -c 1x|dmon -c|dmon -d 0|dmon -d 601|dmon x|pmon -d 11|pmon -c 0|pmon --format csv`) {
		theirs, ours := p.runTheirs(strings.Fields(command)), p.runOurs(strings.Fields(command))
		if complaint, _, _ := strings.Cut(theirs.Stdout, "\n"); !strings.HasPrefix(ours.Stdout, complaint+"\n\n") || ours.Status != theirs.Status {
			t.Errorf("nvidia-smi %s: got %+v, want %q and status %d", command, ours, complaint, theirs.Status)
		}
	}
}

func TestMonitorRepeatsItsHeadings(t *testing.T) {
	t.Parallel()
	if got := newPair(t, boardFiles("h100", "")).agreeOn("dmon", "-c", "6", "-s", "c").Stdout; strings.Count(got, "# gpu") != 2 {
		t.Errorf("48 rows should have two headings:\n%s", got)
	}
}

// possible says whether Linux could run these processes: each id is below its limit, and is used once.
func possible(processes []profile.Process) bool {
	seen := map[uint32]bool{}
	for _, p := range processes {
		if p.PID >= 1<<22 || seen[p.PID] {
			return false
		}
		seen[p.PID] = true
	}
	return true
}

// NVIDIA's pmon takes a while for each GPU, so it runs on one GPU of every fourth profile.
func TestProcessMonitorOnRandomProfiles(t *testing.T) {
	t.Parallel()
	for seed := 0; seed < *seeds; seed += 4 {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			node := drawNode(t, seed)
			if !possible(node.profile.GPUs()[0].Processes) {
				t.Skip("the binary prints nothing, or stray memory, for process ids that no system has")
			}
			newPair(t, node.Files).agree("pmon -c 1 -s um -i 0")
		})
	}
}
