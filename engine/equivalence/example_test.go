package equivalence_test

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
)

func ExampleJudge() {
	here := equivalence.Fingerprint{
		GPU: "NVIDIA GB10", DriverMajor: new(uint32(580)), SMClockMaxMHz: new(3000.0),
		MemTotalKB: new(uint64(120_000_000)), ThermalAlert: new(false), HottestChassisC: new(45.0),
	}
	there := here
	there.SMClockMaxMHz = new(2700.0)

	verdict := equivalence.Judge(here, there, equivalence.DefaultPolicy())
	fmt.Println(verdict)
	for _, check := range verdict {
		if check.Outcome != equivalence.Pass {
			fmt.Printf("%s: %s\n", check.Title, check.Detail)
		}
	}
	// Output:
	// Not equivalent: 1 mismatch
	// SM clock ceiling: 10% apart, limit 1%
}
