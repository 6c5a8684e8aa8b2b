package check

import (
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording/ruleid"
)

// wholeRow is a valid table up to its first row's placements.
const wholeRow = `version: 1
supported_profiles:
  - name: "7g.40gb"
    nvml_profile: "7_SLICE"
    profile_id: 0
    instances: 1
    memory_mb: 40192
    compute_instances: [{nvml_profile: "7_SLICE", instances: 1}]`

var migTable = Rule{
	ID: ruleid.MIGTable, Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "A MIG table file has rows, and its profile has no table of its own.",
	Example: Example{Table: `version: 1
supported_profiles: []
`},
}

var migMode = Rule{
	ID: ruleid.MIGMode, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixWord,
	Doc: "A MIG mode is exactly `enabled` or `disabled`.",
	Example: Example{Profile: head + `
device_defaults:
  mig: {mode_current: "Disabled"}
`},
}

var migWidth = Rule{
	ID: ruleid.MIGWidth, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixWidth,
	Doc: "A board with a MIG table gives its number of compute slices, from 1 to 8, as `max_gpu_instances`.",
	Example: Example{Profile: head + "\n", Table: wholeRow + `
    placements: [{start: 0, size: 8}]
`},
}

var migRow = Rule{
	ID: ruleid.MIGRow, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixWord,
	Doc: "A row of a MIG table has a name, one of NVML's profiles, a width and a count that fit the board, " +
		"and compute instances that fit the row.",
	Example: Example{Table: wholeRow + `
    placements: [{start: 0, size: 8}]
    slices: 8
`},
}

var migDuplicate = Rule{
	ID: ruleid.MIGDuplicate, Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "Rows differ in `name`, `nvml_profile` and `profile_id`; " +
		"within a row, placements differ in `start` and compute instances in `nvml_profile`.",
	Example: Example{Table: wholeRow + `
    placements: [{start: 0, size: 8}, {start: 0, size: 8}]
`},
}

var migMemory = Rule{
	ID: ruleid.MIGMemory, Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "A row's `memory_mb` is above 0 and near the size in its name: within a sixteenth, or 1,024 MiB if that is more.",
	Example: Example{Table: `version: 1
supported_profiles:
  - name: "7g.40gb"
    nvml_profile: "7_SLICE"
    instances: 1
    memory_mb: 40
    compute_instances: [{nvml_profile: "7_SLICE", instances: 1}]
    placements: [{start: 0, size: 8}]
`},
}

var migPlacement = Rule{
	ID: ruleid.MIGPlacement, Severity: finding.Error, Mokka: finding.Refuses, addFix: fixPlacement,
	Doc: "A placement's size is a power of two, its start is a multiple of that, and it lies within the board. " +
		"Both count memory units, of which a board with 7 slices has 8.",
	Example: Example{Table: wholeRow + `
    placements: [{start: 0, size: 7}]
`},
}

var migEntry = Rule{
	ID: ruleid.MIGEntry, Severity: finding.Error, Mokka: finding.Refuses,
	Doc: "An entry of a MIG layout has either `profile` or `profile_id`, no negative number, and an id of its own.",
	Example: Example{Profile: head + `
device_defaults:
  mig:
    mode_current: "enabled"
    max_gpu_instances: 7
    gpu_instances: [{profile: "7g.40gb", profile_id: 0}]
`, Table: wholeRow + `
    placements: [{start: 0, size: 8}]
`},
}

var migTableAlone = Rule{
	ID: "mig-table-alone", Severity: finding.Hint, Mokka: finding.Accepts,
	Doc: "A MIG table is checked against its profile. Without one, the board is taken to be as wide as the table's widest row.",
	Example: Example{Table: wholeRow + `
    placements: [{start: 0, size: 8}]
`},
	check: func(p *pass) {
		if b := p.Board; b.Doc == nil && b.Profile != nil {
			p.report(b.Table.Root.Get("supported_profiles"),
				"this table has no profile, so the board is taken to have %d slices, like its widest row; "+
					"check it with its profile to be sure",
				b.Profile.DeviceDefaults.MIG.MaxGPUInstances)
		}
	},
}
