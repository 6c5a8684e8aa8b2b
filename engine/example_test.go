package engine_test

import (
	"fmt"
	"log"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const boardYAML = `version: "1.0"
system:
  driver_version: "550.163.01"
  num_devices: 2
device_defaults:
  name: "NVIDIA T4"
  architecture: "turing"
  power:
    current_draw_mw: 12000
    enforced_limit_mw: 70000
    min_limit_mw: 60000
    max_limit_mw: 70000
`

// start returns the initialized node of boardYAML and its first GPU.
func start(options engine.Options) (*engine.Node, *engine.Device) {
	board := profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(boardYAML)}, profile.Source{})
	node, err := engine.New(board, options)
	if err != nil {
		log.Fatal(err)
	}
	node.Init()
	gpu, _ := node.DeviceGetHandleByIndex(0)
	return node, gpu
}

func Example() {
	board := profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(boardYAML)}, profile.Source{})
	node, err := engine.New(board, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	node.Init()
	defer node.Shutdown()

	count, _ := node.DeviceGetCount()
	for index := range count {
		gpu, _ := node.DeviceGetHandleByIndex(index)
		name, _ := gpu.GetName()
		milliwatts, _ := gpu.GetPowerUsage()
		_, fan := gpu.GetFanSpeed()
		fmt.Println(index, name, milliwatts, fan)
	}
	// Output:
	// 0 NVIDIA T4 12000 ERROR_NOT_SUPPORTED
	// 1 NVIDIA T4 12000 ERROR_NOT_SUPPORTED
}

// A setter records its change in the store, where another node finds it.
func ExampleMemoryStore() {
	store := engine.NewMemoryStore("overrides.yaml", "")
	_, mine := start(engine.Options{Store: store})
	_, theirs := start(engine.Options{Store: store})

	mine.SetPowerManagementLimit(65000)
	fmt.Println(theirs.GetEnforcedPowerLimit())
	fmt.Print(store.Text())
	// Output:
	// 65000 SUCCESS
	// version: 1
	// devices:
	//   "0":
	//     power:
	//       enforced_limit_mw: 65000
}

// A test loses a GPU, and gets it back, by writing overrides.
func Example_failure() {
	store := engine.NewMemoryStore("overrides.yaml", "")
	_, gpu := start(engine.Options{Store: store})

	store.SetText(`devices: {"0": {failure: {mode: "lost", after_calls: 2}}}`)
	fmt.Println(gpu.GetPowerUsage())
	fmt.Println(gpu.GetPowerUsage())
	store.SetText("")
	fmt.Println(gpu.GetPowerUsage())
	// Output:
	// 12000 SUCCESS
	// 0 ERROR_GPU_IS_LOST
	// 12000 SUCCESS
}

// With a clock of its own, a test decides what dynamic metrics read.
func Example_clock() {
	now := time.Unix(0, 0)
	_, gpu := start(engine.Options{
		Clock: func() time.Time { return now },
		Store: engine.NewMemoryStore("overrides.yaml", "all: {dynamic_metrics: {temperature: {base_c: 40, ramp_c: 30, ramp_period_sec: 60}}}"),
	})
	for range 4 {
		celsius, _ := gpu.GetTemperature(nvml.TEMPERATURE_GPU)
		fmt.Println(celsius)
		now = now.Add(15 * time.Second)
	}
	// Output:
	// 55
	// 70
	// 55
	// 40
}

func ExampleNode_Explain() {
	node, _ := start(engine.Options{})
	for _, call := range []string{"GetPowerUsage", "GetSerial", "GetMarginTemperature", "GetPdi"} {
		why := node.Explain(engine.Reading{GPU: 0, Call: call})
		fmt.Printf("line %d: %s\n", why.Site.Mark().Start.Line, why.Text)
	}
	// Output:
	// line 9: Set by device_defaults.power.current_draw_mw.
	// line 5: serial is not set.
	// line 7: GetMarginTemperature needs ada or later, and architecture is "turing".
	// line 3: GetPdi needs driver 580 or later, and system.driver_version is "550.163.01".
}
