//go:build cgo && unix

package gonvml_test

import (
	"fmt"
	"log"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/boardsmith-dev/boardsmith/native/gonvml"
)

func ExampleLoad() {
	lib, err := gonvml.Load("../../profiles/boards/h100.yaml")
	if err != nil {
		log.Fatal(err)
	}
	if ret := lib.Init(); ret != nvml.SUCCESS {
		log.Fatal(ret)
	}

	count, _ := lib.DeviceGetCount()
	gpu, _ := lib.DeviceGetHandleByIndex(0)
	name, _ := gpu.GetName()
	fmt.Println(count, name)
	fmt.Println(gpu.SetPowerManagementLimit(1))
	// Output:
	// 8 NVIDIA H100 80GB HBM3
	// ERROR_INVALID_ARGUMENT
}
