// Package stage writes the files that GPU software reads besides NVML, and runs
// commands that see those files in place of the host's.
package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Paths within a staged folder. The folder is a driver root, so the library finds the profile there by itself.
const (
	libraryDir    = "usr/lib64"
	programDir    = "usr/bin"
	profileFile   = "config/config.yaml"
	tableFile     = "config/config.mig.yaml"
	overridesFile = "config/overrides.yaml"
	topologyFile  = "config/topology.yaml"
	modulesFile   = "proc/modules"
	capsDir       = "proc/driver/nvidia-caps"
	kubeletDir    = "var/lib/kubelet"
	// markerFile tells a staged folder from one that holds somebody's work.
	markerFile = ".boardsmith-stage"
)

const libraryName = "libnvidia-ml.so.1"

// Supported returns an error on a system that has no use for staged files.
func Supported() error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("this command needs Linux, and this is %s; run it in a Linux container or virtual machine", runtime.GOOS)
	}
	return nil
}

// Node is what goes into a staged folder.
type Node struct {
	// Board has to load.
	Board *profile.Board
	// Overrides and Topology are the text of those documents, or empty.
	Overrides, Topology string
	// Library is the path of libnvidia-ml.so.1, and Program that of boardsmith, which serves as nvidia-smi.
	Library, Program string
}

// Staged describes a folder that [Write] has filled.
type Staged struct {
	// Dir is absolute.
	Dir string
	// Devices says how real its device nodes are.
	Devices DeviceKind

	// hostPaths are its files, links and folders that belong at the same place on a host.
	hostPaths []string
	// deviceNames are the nodes directly in dev/.
	deviceNames []string
}

// ErrStaged is returned by [Write] for a folder that was staged before.
var ErrStaged = errors.New("holds a staged node")

// Write stages a node in a folder that is empty or does not exist. With replace,
// the folder may also hold an earlier staged node. A faulty profile leaves the folder as it was.
func Write(dir string, node Node, replace bool) (*Staged, error) {
	devices, err := pciDevices(node.Board.Profile)
	if err != nil {
		return nil, err
	}
	version := node.Board.Profile.System.DriverVersion
	// With version "1", the library's file would have the name of the link to it.
	if strings.ContainsAny(version, "/\x00") || version == "1" {
		const problem = `system.driver_version is %s, which cannot name the library's file; write one such as "550.163.01"`
		return nil, fmt.Errorf(problem, wording.Quote(version))
	}
	// These may lie in the folder that is about to be replaced.
	library, libraryErr := os.ReadFile(node.Library)
	program, programErr := os.ReadFile(node.Program)
	if err := errors.Join(libraryErr, programErr); err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	root, err := openEmpty(dir, replace)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	w := &writer{root: root, Staged: Staged{Dir: dir, hostPaths: []string{modulesFile, capsDir, kubeletDir}}}
	w.text(markerFile, "Written by boardsmith stage, which replaces this folder's content when given --force.\n")
	w.documents(node)
	w.file(path.Join(libraryDir, "libnvidia-ml.so."+version), library, 0o755)
	w.link(path.Join(libraryDir, libraryName), "libnvidia-ml.so."+version)
	w.file(path.Join(programDir, "nvidia-smi"), program, 0o755)
	w.text(modulesFile, "nvidia 0 0 - Live 0x0000000000000000\n")
	w.folder(path.Join(kubeletDir, "device-plugins"))
	for _, device := range devices {
		w.pciDevice(device)
	}
	w.deviceNodes(node.Board.Profile.GPUs())
	return &w.Staged, w.err
}

func openEmpty(dir string, replace bool) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 {
		if _, err := os.Lstat(filepath.Join(dir, markerFile)); err != nil {
			return nil, fmt.Errorf("%s holds other files; name a folder that is empty or does not exist", dir)
		}
		if !replace {
			return nil, fmt.Errorf("%s %w", dir, ErrStaged)
		}
		for _, name := range []string{"config", "dev", "proc", "sys", "usr", "var"} {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return nil, err
			}
		}
	}
	return os.OpenRoot(dir)
}

// writer fills a folder, and does nothing more after its first error.
type writer struct {
	Staged
	root *os.Root
	err  error
}

func (w *writer) documents(node Node) {
	w.text(profileFile, node.Board.Doc.Text)
	if node.Board.Table != nil {
		w.text(tableFile, node.Board.Table.Text)
	}
	if node.Overrides != "" {
		w.text(overridesFile, node.Overrides)
	}
	if node.Topology != "" {
		w.text(topologyFile, node.Topology)
	}
}

func (w *writer) folder(name string) {
	if w.err == nil {
		w.err = w.root.MkdirAll(name, 0o755)
	}
}

func (w *writer) file(name string, data []byte, mode fs.FileMode) {
	if w.folder(path.Dir(name)); w.err == nil {
		w.err = w.root.WriteFile(name, data, mode)
	}
}

func (w *writer) text(name, text string) { w.file(name, []byte(text), 0o644) }

func (w *writer) link(name, target string) {
	if w.folder(path.Dir(name)); w.err == nil {
		w.err = w.root.Symlink(target, name)
	}
}
