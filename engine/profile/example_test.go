package profile_test

import (
	"fmt"
	"log"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const node = `version: "1.0"
system:
  driver_version: "550.163.01"
device_defaults:
  name: "NVIDIA T4"  # as nvidia-smi prints it
devices:
  - {index: 0}
  - {index: 1, name: "NVIDIA L4", minor_number: 5}
`

func ExampleLoad() {
	board := profile.Load(profile.Source{Name: "node.yaml", Data: []byte(node)}, profile.Source{})
	if !board.Loads() {
		log.Fatal(board.Findings())
	}
	for _, gpu := range board.Profile.GPUs() {
		fmt.Println(gpu.Name, gpu.Minor, board.Origin(gpu.Index, "name").State)
	}
	// Output:
	// NVIDIA T4 0 inherited
	// NVIDIA L4 5 set
}

func ExampleDocument_Edit() {
	doc := profile.Parse(profile.KindProfile, profile.Source{Name: "node.yaml", Data: []byte(node)})
	text, err := doc.Edit().
		Set("device_defaults.name", profile.Text("NVIDIA A30")).
		Set("system.num_devices", profile.ValueOf(4)).
		Remove("devices").
		Text()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// version: "1.0"
	// system:
	//   driver_version: "550.163.01"
	//   num_devices: 4
	// device_defaults:
	//   name: "NVIDIA A30"  # as nvidia-smi prints it
}
