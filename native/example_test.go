package native_test

import (
	"fmt"
	"log"

	"github.com/boardsmith-dev/boardsmith/native"
)

func ExampleOpen() {
	environment := map[string]string{"MOCK_NVML_CONFIG": "../profiles/boards/h100.yaml"}
	node, err := native.Open(native.Machine{Getenv: func(name string) string { return environment[name] }})
	if err != nil {
		log.Fatal(err)
	}
	node.Init()
	defer node.Shutdown()
	version, _ := node.SystemGetDriverVersion()
	fmt.Println(version)
	// Output:
	// 580.105.08
}
