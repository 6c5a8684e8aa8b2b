package topology

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Fault is something wrong with a part: a simulated failure or a mistake in the YAML.
type Fault struct {
	// Subject names the part, such as "GPU 3".
	Subject string
	Text    string
	// Severe is set for an error, and for a GPU that does not answer.
	Severe bool
	Source finding.Span
}

// note adds a fault to the diagram's list and returns it.
func (d *drawing) note(f Fault) Fault {
	if !slices.Contains(d.Faults, f) {
		d.Faults = append(d.Faults, f)
	}
	return f
}

// found returns the errors and warnings at or below a path of the profile.
func (d *drawing) found(subject, path string) (faults []Fault) {
	for i := range d.findings {
		f := &d.findings[i]
		rest, below := strings.CutPrefix(f.Path, path)
		if below && (rest == "" || rest[0] == '.') && f.Severity != finding.Hint && f.File == d.board.Doc.Name {
			faults = append(faults, d.note(Fault{Subject: subject, Text: f.Message, Severe: f.Severity == finding.Error, Source: f.Span}))
		}
	}
	return faults
}

// failures returns the failures that the profile and the overrides give a GPU.
func (d *drawing) failures(gpu *profile.GPU) (faults []Fault) {
	add := func(holds bool, key, text string, severe bool) {
		if !holds {
			return
		}
		at := d.overrides.Get(gpu.Index, key)
		if at == nil {
			at = d.board.Origin(gpu.Index, key).Node
		}
		if at == nil {
			at = d.board.Root()
		}
		faults = append(faults, d.note(Fault{Subject: fmt.Sprint("GPU ", gpu.Index), Text: text, Severe: severe, Source: at.Mark()}))
	}
	if f := gpu.Failure; f != nil {
		when := ""
		if f.AfterCalls > 0 || f.Probability > 0 {
			when = " after some calls"
		}
		add(f.Mode == profile.FailureLost, "failure.mode", "lost"+when, true)
		add(f.Mode == profile.FailureFallenOffBus, "failure.mode", "fallen off the bus"+when, true)
		add(f.Mode == profile.FailureECCUncorrectable, "failure.mode", "uncorrectable ECC errors"+when, false)
	}
	add(gpu.Excluded, "excluded", "excluded by the kernel module", true)
	add(gpu.Removed, "removed", "removed from the driver", true)
	add(gpu.Draining, "draining", "draining", false)
	add(gpu.NVLinkError != nil && gpu.NVLinkError.Rate > 0, "nvlink_error.rate", "NVLink errors are climbing", false)
	if gpu.Fabric != nil {
		_, summary := gpu.Fabric.HealthBits()
		add(summary == nvml.GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY, "fabric", "its fabric is unhealthy", false)
		add(summary == nvml.GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY, "fabric", "its fabric has limited capacity", false)
	}
	return faults
}
