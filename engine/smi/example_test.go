package smi_test

import (
	"fmt"
	"log"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

const t4YAML = `version: "1.0"
system: {driver_version: "550.163.01", num_devices: 2}
device_defaults:
  name: "Tesla T4"
  persistence_mode: "enabled"
  power: {enforced_limit_mw: 70000, min_limit_mw: 60000, max_limit_mw: 70000}
`

// twoT4s returns the node of t4YAML.
func twoT4s() *engine.Node {
	board := profile.Load(profile.Source{Name: "t4.yaml", Data: []byte(t4YAML)}, profile.Source{})
	node, err := engine.New(board, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return node
}

// A node keeps what a setter changes, and the next run shows it.
func Example() {
	node := twoT4s()
	fmt.Print(smi.Run(node, []string{"-i", "1", "-pl", "65"}, smi.Options{}).Stdout)

	result := smi.Run(node, []string{"--query-gpu=index,name,power.limit", "--format=csv"}, smi.Options{})
	fmt.Print(result.Stdout)
	fmt.Println("exit status", result.Status)
	// Output:
	// Power limit for GPU 00000000:01:00.0 was set to 65.00 W from 70.00 W.
	// All done.
	// index, name, power.limit [W]
	// 0, Tesla T4, 70.00 W
	// 1, Tesla T4, 65.00 W
	// exit status 0
}

// Spans lead from a value in the output to the key behind it.
func ExampleSpan() {
	node := twoT4s()
	result := smi.Run(node, []string{"-i", "0", "--query-gpu=name,serial", "--format=csv"}, smi.Options{})
	for _, span := range result.Spans {
		fmt.Printf("%s: %s\n", result.Stdout[span.Start:span.End], node.Explain(span.Reading).Text)
	}
	// Output:
	// Tesla T4: Set by device_defaults.name.
	// [N/A]: serial is not set.
}

func ExampleComplete() {
	for _, completion := range smi.Complete(nil, []string{"-q", "-d", "ECC,PE"}) {
		fmt.Println(completion.Text)
	}
	// Output: ECC,PERFORMANCE
}
