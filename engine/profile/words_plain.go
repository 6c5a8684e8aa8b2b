package profile

// The words in this file stand for no NVML value, so code compares them directly.

func listed[W ~string](otherwise string, words ...W) *Vocabulary {
	v := &Vocabulary{Otherwise: otherwise}
	for _, word := range words {
		v.Words = append(v.Words, string(word))
	}
	return v
}

// ProcessType is the kind of context that a process holds.
type ProcessType string

// The words of ProcessType.
const (
	ProcessCompute  ProcessType = "C"
	ProcessGraphics ProcessType = "G"
	ProcessMPS      ProcessType = "M"
)

func (ProcessType) vocabulary() *Vocabulary {
	return listed("the process appears in no list", ProcessCompute, ProcessGraphics, ProcessMPS)
}

// Pattern is the shape of dynamic utilization.
type Pattern string

// The words of Pattern.
const (
	PatternSteady Pattern = "steady"
	PatternIdle   Pattern = "idle"
	PatternBusy   Pattern = "busy"
	PatternBurst  Pattern = "burst"
)

func (Pattern) vocabulary() *Vocabulary {
	return listed("it counts as steady", PatternSteady, PatternIdle, PatternBusy, PatternBurst)
}

// FailureMode is a way for a GPU to fail.
type FailureMode string

// The words of FailureMode.
const (
	FailureHealthy          FailureMode = "healthy"
	FailureLost             FailureMode = "lost"
	FailureFallenOffBus     FailureMode = "fallen_off_bus"
	FailureECCUncorrectable FailureMode = "ecc_uncorrectable"
)

func (FailureMode) vocabulary() *Vocabulary {
	return listed("the GPU stays healthy", FailureHealthy, FailureLost, FailureFallenOffBus, FailureECCUncorrectable)
}

// BandwidthScope says which calls set the NVLink bandwidth mode.
type BandwidthScope string

// The words of BandwidthScope.
const (
	ScopeSystem BandwidthScope = "system"
	ScopeDevice BandwidthScope = "device"
)

func (BandwidthScope) vocabulary() *Vocabulary {
	return listed("the whole bw_mode block is dropped", ScopeSystem, ScopeDevice)
}

// LicenseState says whether a vGPU guest holds its licence.
type LicenseState string

// The words of LicenseState.
const (
	Licensed   LicenseState = "licensed"
	Unlicensed LicenseState = "unlicensed"
)

func (LicenseState) vocabulary() *Vocabulary {
	return listed("a vGPU guest fails to load", Licensed, Unlicensed)
}

type absentFeatures string

func (absentFeatures) vocabulary() *Vocabulary {
	return listed("it is ignored", "legacy_defaults", "not_supported")
}
