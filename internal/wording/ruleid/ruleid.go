// Package ruleid names the rules that can refuse a load. Package profile applies
// them, and package check describes them and fixes what they find.
package ruleid

// The ids, as findings give them.
const (
	Syntax         = "syntax"
	Limit          = "limit"
	WrongType      = "wrong-type"
	MissingKey     = "missing-key"
	IndexDuplicate = "index-duplicate"
	MinorRange     = "minor-range"
	MinorCollision = "minor-collision"
	BDFCollision   = "bdf-collision"
	UUIDCollision  = "uuid-collision"
	MIGTable       = "mig-table"
	MIGMode        = "mig-mode"
	MIGWidth       = "mig-width"
	MIGRow         = "mig-row"
	MIGDuplicate   = "mig-duplicate"
	MIGMemory      = "mig-memory"
	MIGPlacement   = "mig-placement"
	MIGEntry       = "mig-entry"
	VGPUHost       = "vgpu-host"
	VGPUGuest      = "vgpu-guest"
	OverrideKey    = "override-key"
)

// Other rules that the commands also need to name.
const (
	MIGNoTable = "mig-no-table"
	NotChecked = "not-checked"
)
