package stage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

// tree returns a folder with some entries: "name/" is a folder, "name>target" a link, and "name=text" a file.
func tree(t *testing.T, entries ...string) string {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	w := &writer{root: root}
	for _, entry := range entries {
		if name, target, isLink := strings.Cut(entry, ">"); isLink {
			w.link(name, target)
		} else if name, text, isFile := strings.Cut(entry, "="); isFile {
			w.text(name, text)
		} else {
			w.folder(entry)
		}
	}
	if w.err != nil {
		t.Fatal(w.err)
	}
	return root.Name()
}

// shown returns what bubblewrap's options put at each path. It fails the test for a
// mount point that bubblewrap would have to create on the host.
func shown(t *testing.T, host string, options []string) map[string]string {
	t.Helper()
	sources := map[string]string{}
	for len(options) > 0 {
		source, target, words := options[1], options[1], 2
		if options[0] == "--tmpfs" || options[0] == "--dev" {
			source = "memory"
		} else {
			target, words = options[2], 3
		}
		_, err := os.Lstat(filepath.Join(host, target))
		if sources[filepath.Dir(target)] != "memory" && (err != nil || options[0] == "--symlink") {
			t.Errorf("%v would write to the host", options[:words])
		}
		sources[target], options = source, options[words:]
	}
	return sources
}

func TestMountsSuitEachKindOfHost(t *testing.T) {
	board, _ := profiles.Lookup("t4")
	program := filepath.Join(tree(t, "program="), "program")
	loaded := profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(board.Profile)}, profile.Source{})
	staged, err := Write(t.TempDir(), Node{Board: loaded, Library: program, Program: program}, false)
	if err != nil {
		t.Fatal(err)
	}
	staged.Devices = Numbered // as for root

	const links, gpu, disk = "sys/bus/pci/devices/", "pci0000:00/0000:00:1e.0", "pci0000:00/0000:00:02.0"
	const realGPU = "pci0000:30/0000:3b:00.0"
	bare := []string{"dev/", "proc/modules=", "proc/driver/rtc=", "sys/devices/system/", "var/lib/dpkg/"}
	laptop := append(slices.Clone(bare), "sys/devices/"+disk+"/vendor=0x8086\n", links+"0000:00:02.0>../../../devices/"+disk)
	node := append(slices.Clone(laptop), "proc/driver/nvidia/", "proc/driver/nvidia-caps/", "var/lib/kubelet/device-plugins/",
		"sys/devices/"+realGPU+"/vendor=0x10de\n", links+"0000:3b:00.0>../../../devices/"+realGPU)

	for name, test := range map[string]struct {
		entries []string
		// want gives the source of a path. HOST and STAGE stand for the same path in those folders.
		want map[string]string
	}{
		"no PCI bus": {bare, map[string]string{"sys/devices/system": "HOST", "var/lib/dpkg": "HOST", "dev/nvidia0": "STAGE"}},
		"a laptop": {laptop, map[string]string{
			"sys/devices/" + disk: "HOST", links + "0000:00:02.0": "../../../devices/" + disk, "proc/driver/rtc": "HOST",
		}},
		"a GPU node": {node, map[string]string{links + "0000:3b:00.0": "", "dev/nvidia0": os.DevNull, "dev/nvidiactl": os.DevNull}},
	} {
		t.Run(name, func(t *testing.T) {
			m := mounts{staged: staged, host: tree(t, test.entries...)}
			options, err := m.options()
			if err != nil {
				t.Fatal(err)
			}
			sources := shown(t, m.host, options)
			for _, path := range []string{modulesFile, capsDir, kubeletDir, "sys/devices/" + gpu} {
				test.want[path] = "STAGE"
			}
			test.want[links+"0000:00:1e.0"], test.want["proc"] = "../../../devices/"+gpu, ""
			for path, want := range test.want {
				want = strings.NewReplacer("HOST", m.onHost(path), "STAGE", m.onStage(path)).Replace(want)
				if got := sources["/"+path]; got != want {
					t.Errorf("/%s comes from %q, want %q", path, got, want)
				}
			}
		})
	}
}
