// Package profiles holds the built-in boards and example scenarios as YAML text.
package profiles

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed boards scenarios
var files embed.FS

// Board is a profile with the documents that go with it.
type Board struct {
	// Name is what "boardsmith new" takes, such as "h100".
	Name string
	// Title is the name for people, such as "H100, 8 GPUs".
	Title string
	// Profile is the profile's text.
	Profile string
	// Table is the MIG table's text, or "" for a board without MIG.
	Table string
}

// Boards returns the built-in boards.
func Boards() []Board {
	return []Board{
		board("a100", "A100 40GB"),
		board("a100-80gb", "A100 80GB"),
		board("a30", "A30"),
		board("h100", "H100, 8 GPUs"),
		board("h100-nvl", "H100 NVL, 2 GPUs"),
		board("h200", "H200"),
		board("b200", "B200, 8 GPUs"),
		board("gb200", "GB200, 4 GPUs"),
		board("gb300", "GB300, 4 GPUs"),
		board("l40s", "L40S"),
		board("t4", "T4"),
		board("rtx-pro-6000", "RTX PRO 6000"),
		board("gb10", "GB10"),
	}
}

// Scenarios returns short examples, each of one state that a node can be in.
func Scenarios() []Board {
	return []Board{
		scenario("mixed-mig", "Mixed MIG node"),
		scenario("lost-gpu", "Lost GPU"),
		scenario("degraded-fabric", "Degraded fabric"),
		scenario("vgpu-host", "vGPU host"),
	}
}

// Lookup returns the board or scenario with this name.
func Lookup(name string) (Board, bool) {
	for _, b := range append(Boards(), Scenarios()...) {
		if b.Name == name {
			return b, true
		}
	}
	return Board{}, false
}

// TableFor returns the name and MIG table of the board with a PCI device id
// such as 0x233010DE, or "" if there is none with a table.
func TableFor(deviceID uint32) (board, table string) {
	for _, b := range Boards() {
		if b.Table != "" && strings.Contains(b.Profile, fmt.Sprintf(" device_id: 0x%08X", deviceID)) {
			return b.Name, b.Table
		}
	}
	return "", ""
}

func board(name, title string) Board { return inFolder("boards/", name, title) }

func scenario(name, title string) Board { return inFolder("scenarios/", name, title) }

func inFolder(folder, name, title string) Board {
	return Board{Name: name, Title: title, Profile: read(folder + name + ".yaml"), Table: read(folder + name + ".mig.yaml")}
}

// read returns an embedded file, or "" if there is none.
func read(path string) string {
	data, err := files.ReadFile(path)
	if err != nil {
		return ""
	}
	return string(data)
}
