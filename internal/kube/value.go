package kube

import (
	"fmt"

	"github.com/boardsmith-dev/boardsmith/engine"
)

// Value is something that a program publishes, with where it comes from.
type Value struct {
	Text   string
	Origin Origin
}

// Origin is the NVML reading behind a value, or else a sentence that says what decides it.
type Origin struct {
	reading engine.Reading
	// afterFailure is set for a reading of the live node.
	afterFailure bool
	note         string
}

// Explain says which key lies behind a value. Its Site is nil if none does.
func (m *Machine) Explain(origin Origin) engine.Explanation {
	switch {
	case origin.note != "":
		return engine.Explanation{Cause: engine.NoKey, Text: origin.note}
	case origin.afterFailure:
		return m.live.Explain(origin.reading)
	}
	return m.healthy.Explain(origin.reading)
}

// The calls that stand for several values.
const (
	callDriverVersion = "SystemGetDriverVersion"
	callCUDAVersion   = "SystemGetCudaDriverVersion"
	callCapability    = "GetCudaComputeCapability"
	callMIGLayout     = "GetMigDeviceHandleByIndex"
	callMIGTable      = "GetGpuInstanceProfileInfo"
)

func fromNode(call string) Origin { return Origin{reading: engine.Reading{GPU: -1, Call: call}} }

func (g *gpu) from(call string) Origin { return g.fromPart(call, "") }

// fromPart names one of a call's several results.
func (g *gpu) fromPart(call, part string) Origin {
	return Origin{reading: engine.Reading{GPU: g.physicalIndex, Call: call, Part: part}}
}

func (g *gpu) fromMemory() Origin  { return g.fromPart("GetMemoryInfo", "total") }
func (g *gpu) fromMIGMode() Origin { return g.fromPart("GetMigMode", "current") }

func fromConfig() Origin { return Origin{note: "Set by the plugin's config, not by the profile."} }

func valueOf[T string | bool | int | uint32 | uint64](value T, origin Origin) Value {
	return Value{fmt.Sprint(value), origin}
}
