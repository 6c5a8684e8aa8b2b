//go:build linux

package clients

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestTwentyWritersLoseNoUpdate(t *testing.T) {
	t.Parallel()
	machine := nativetest.NewMachine(t, builtIn(t, "h100"))
	var writers []*exec.Cmd
	var want string
	for gpu := range 8 {
		settings, mode := []string{fmt.Sprintf("-pl %d", 300+gpu), "-e 0"}, "Default"
		if gpu < 4 {
			settings, mode = append(settings, "-c 2"), "Prohibited"
		}
		for _, setting := range settings {
			writer := machine.Command(nativetest.SMIPath(t, "550"), strings.Fields(fmt.Sprintf("-i %d %s", gpu, setting))...)
			if err := writer.Start(); err != nil {
				t.Fatal(err)
			}
			writers = append(writers, writer)
		}
		want += fmt.Sprintf("%d.00, Disabled, %s\n", 300+gpu, mode)
	}
	wantEqual(t, "writers", len(writers), 20)
	for _, writer := range writers {
		if err := writer.Wait(); err != nil {
			t.Errorf("%v: %v", writer.Args[1:], err)
		}
	}
	wantEqual(t, "settings", query(t, machine, "550", "power.limit,ecc.mode.pending,compute_mode"), want)
}

func TestKilledWriterLeavesTheFileWhole(t *testing.T) {
	t.Parallel()
	program := compile(t, "testdata/writer.c", nativetest.Library(t))
	// A long comment makes each write long enough to be caught in.
	kept := strings.Repeat("# "+strings.Repeat("kept ", 200)+"\n", 200)
	machine := testNode(t, kept+"devices:\n  \"2\":\n    persistence_mode: \"disabled\"\n")
	for round := range 12 {
		// Each writer also shows that the one before left no lock behind.
		writer := machine.Command(program)
		out, err := writer.StdoutPipe()
		if err != nil || writer.Start() != nil {
			t.Fatal("cannot start the writer: ", err)
		}
		lines := bufio.NewScanner(out)
		if !lines.Scan() {
			t.Fatal("the writer ended: ", writer.Wait())
		}
		// Reading meanwhile both checks the file and spreads the kills over the write.
		for range round * 5 {
			wantWhole(t, machine.Overrides, kept)
		}
		if err := writer.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		done := lines.Text()
		for lines.Scan() {
			done = lines.Text()
		}
		_ = writer.Wait()

		data := wantWhole(t, machine.Overrides, kept)
		if doc := profile.LoadOverrides(profile.Source{Name: "overrides.yaml", Data: data}).Doc; len(doc.Findings) > 0 {
			t.Fatalf("the file is damaged: %v", doc.Findings)
		}
		var stored, acknowledged int
		_, limit, _ := strings.Cut(string(data), "enforced_limit_mw:")
		if _, err := fmt.Sscan(limit+" ", &stored); err != nil {
			t.Fatal(err)
		}
		if _, err := fmt.Sscan(done, &acknowledged); err != nil || stored != acknowledged && stored != acknowledged+1 {
			t.Errorf("the file has %d, and the last limit that was set is %s", stored, done)
		}
	}
}

func wantWhole(t *testing.T, path, start string) []byte {
	t.Helper()
	data := testenv.Read(t, path)
	if text := string(data); !strings.HasPrefix(text, start) || !strings.Contains(text, `"disabled"`) || !strings.HasSuffix(text, "\n") {
		t.Fatalf("the file is cut off, at %d bytes", len(data))
	}
	return data
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
