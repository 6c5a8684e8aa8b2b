package mig_test

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func ExampleTable_Fit() {
	builtIn, _ := profiles.Lookup("a100")
	board := profile.Load(
		profile.Source{Name: "a100.yaml", Data: []byte(builtIn.Profile)},
		profile.Source{Name: "a100.mig.yaml", Data: []byte(builtIn.Table)},
	)
	table := mig.NewTable(board.Profile.GPUs()[0].MIG)

	plan, _ := table.Fit(nil, []mig.Request{{Row: table.ByName("3g.20gb"), Count: 1}, {Row: table.ByName("4g.20gb"), Count: 1}})
	fmt.Println(plan.Instances)

	_, conflict := table.Fit(nil, []mig.Request{{Row: table.ByName("3g.20gb"), Count: 2}, {Row: table.ByName("1g.5gb"), Count: 1}})
	fmt.Println(conflict)
	// Output:
	// 4g.20gb at 0 and 3g.20gb at 4
	// 2 × 3g.20gb and 1g.5gb need 9 memory units in all, but the GPU has 8
}
