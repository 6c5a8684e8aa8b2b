package native_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/native"
)

const fillSize = 256 << 10

// TestMain also serves as the other processes that the tests start.
func TestMain(m *testing.M) {
	switch role := os.Getenv("NATIVE_TEST_ROLE"); role {
	case "":
		m.Run()
	case "churn":
		store := native.NewFileStore(os.Getenv("MOCK_NVML_OVERRIDES"))
		for i := 0; ; i++ {
			if err := store.Update(replaceWith(bytes.Repeat([]byte{'a' + byte(i%26)}, fillSize))); err != nil {
				panic(err)
			}
			fmt.Println(i)
		}
	default:
		fan, _ := strconv.Atoi(role)
		node, err := native.Open(native.Machine{Root: os.Getenv("NATIVE_TEST_ROOT")})
		if err != nil {
			panic(err)
		}
		node.Init()
		gpu, _ := node.DeviceGetHandleByIndex(0)
		os.Exit(int(gpu.SetFanSpeed_v2(fan, 50+fan)))
	}
}

func replaceWith(data []byte) func(profile.Source) ([]byte, error) {
	return func(profile.Source) ([]byte, error) { return data, nil }
}

func helper(t *testing.T, role string, env ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append([]string{"NATIVE_TEST_ROLE=" + role}, env...)
	cmd.Stderr = os.Stderr
	return cmd
}

func TestTwentyProcessesLoseNoUpdate(t *testing.T) {
	m := newMachine(t, "board.yaml", boardNamed("A")+"  fan: {count: 20}\n")
	m.env["MOCK_NVML_CONFIG"] = m.path("board.yaml")
	var writers []*exec.Cmd
	for fan := range 20 {
		writer := helper(t, strconv.Itoa(fan), "MOCK_NVML_CONFIG="+m.path("board.yaml"), "NATIVE_TEST_ROOT="+m.root)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		writers = append(writers, writer)
	}
	for _, writer := range writers {
		if err := writer.Wait(); err != nil {
			t.Error(err)
		}
	}
	gpu := firstGPU(t, m.open())
	for fan := range 20 {
		if speed, ret := gpu.GetFanSpeed_v2(fan); int(speed) != 50+fan {
			t.Errorf("fan %d is at %d (%v)", fan, speed, ret)
		}
	}
}

func TestKilledWriterLeavesTheFileWholeAndUnlocked(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "overrides.yaml")
	store := native.NewFileStore(path)
	whole := func() {
		t.Helper()
		if data := testenv.Read(t, path); len(data) != fillSize || bytes.Count(data, data[:1]) != fillSize {
			t.Fatalf("the file has %d bytes and is not one write", len(data))
		}
	}
	for round := range 8 {
		writer := helper(t, "churn", "MOCK_NVML_OVERRIDES="+path, "TMPDIR="+dir)
		out, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		if !bufio.NewScanner(out).Scan() {
			t.Fatal("the writer wrote nothing")
		}
		// Reading for longer in each round moves the kill to another step of the write.
		for range round * 5 {
			whole()
		}
		_ = writer.Process.Kill()
		_ = writer.Wait()
		whole()
	}
	if err := store.Update(replaceWith([]byte("all: {}\n"))); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("more than the file and its lock is left: %v", entries)
	}
}

func TestFailedChangeWritesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "overrides.yaml")
	store, refusal := native.NewFileStore(path), errors.New("no")
	err := store.Update(func(profile.Source) ([]byte, error) { return []byte("x"), refusal })
	if _, statErr := os.Stat(path); !errors.Is(err, refusal) || !errors.Is(statErr, fs.ErrNotExist) || store.Revision().Load() != 0 {
		t.Errorf("got %v, and the file gives %v", err, statErr)
	}
}

func TestUpdateKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and modes differ on Windows")
	}
	m := newMachine(t, "real.yaml", "")
	if err := errors.Join(os.Chmod(m.path("real.yaml"), 0o640), os.Symlink("real.yaml", m.path("link.yaml"))); err != nil {
		t.Fatal(err)
	}
	if err := native.NewFileStore(m.path("link.yaml")).Update(replaceWith([]byte("new"))); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(m.path("real.yaml"))
	if data := testenv.Read(t, m.path("real.yaml")); string(data) != "new" || info.Mode().Perm() != 0o640 {
		t.Errorf("the target has %q and mode %v", data, info.Mode())
	}
}

func TestUnusableFileFailsSettersButNotGetters(t *testing.T) {
	m := newMachine(t, "overrides.yaml/in-the-way", "")
	m.env["MOCK_NVML_OVERRIDES"] = m.path("overrides.yaml")
	node := m.open()
	gpu := firstGPU(t, node)
	if _, ret := gpu.GetPersistenceMode(); ret != nvml.SUCCESS || node.OverridesFault() == nil || len(m.faults) != 1 {
		t.Errorf("the getter gives %v, with faults %v", ret, m.faults)
	}
	if ret := gpu.SetPersistenceMode(nvml.FEATURE_ENABLED); ret != nvml.ERROR_UNKNOWN {
		t.Errorf("the setter gives %v", ret)
	}
}

func firstGPU(t *testing.T, node *engine.Node) *engine.Device {
	t.Helper()
	gpu, ret := node.DeviceGetHandleByIndex(0)
	if ret != nvml.SUCCESS {
		t.Fatal(ret)
	}
	return gpu
}
