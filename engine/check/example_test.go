package check_test

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

const misspelled = `version: "1.0"
system: {driver_version: "550.163.01"}
device_defaults:
  utilization: {gpuu: 40}
`

func ExampleRun() {
	result := check.Run(check.Input{Profile: profile.Source{Name: "node.yaml", Data: []byte(misspelled)}})
	for _, f := range result.Findings {
		if f.Severity != finding.Hint {
			fmt.Println(f)
		}
	}
	// Output:
	// node.yaml:4:17: warning: unknown key "gpuu" is ignored; did you mean gpu? [unknown-key]
}

func ExampleMend() {
	fixed, fixes := check.Mend(check.Input{Profile: profile.Source{Name: "node.yaml", Data: []byte(misspelled)}})
	fmt.Printf("%d fix:\n%s", fixes, fixed.Profile.Data)
	// Output:
	// 1 fix:
	// version: "1.0"
	// system: {driver_version: "550.163.01"}
	// device_defaults:
	//   utilization: {gpu: 40}
}
