package equivalence

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// Policy holds the tolerances. Exactly at one is within it.
type Policy struct {
	// ClockSpread and MemSpread bound |a-b| / max(a, b).
	ClockSpread, MemSpread float64
	// ChassisDeltaC bounds |a-b|.
	ChassisDeltaC float64
	// Exact also compares the whole driver version and the VBIOS.
	Exact bool
}

// DefaultPolicy returns the tolerances of 1%, 5% and 15 °C.
func DefaultPolicy() Policy { return Policy{ClockSpread: 0.01, MemSpread: 0.05, ChassisDeltaC: 15} }

const limitsTable = "benchmarks.limits"

// limitKeys lists every key of the limits, by table. All are required.
var limitKeys = map[string][]string{
	"equivalence": {"clock_spread", "mem_spread"},
	"memory":      {"min_free_fraction"},
	"thermal":     {"chassis_park_c", "chassis_resume_c", "chassis_equivalence_delta_c", "gpu_ceiling_c"},
	"timing":      {"serve_allowance_s", "boot_timeout_s", "shard_overhead_s", "shard_floor_s", "build_allowance_s"},
}

// table is a TOML table, whose values can be of any of TOML's types.
type table = map[string]any

// ReadPolicy reads a HARDWARE.toml. If it declares no limits, the policy is the
// default and declared is false. The error lists every fault in the limits.
func ReadPolicy(source profile.Source) (policy Policy, declared bool, err error) {
	limits, faults := readLimits(source.Data)
	if len(faults) == 0 && limits != nil {
		faults = contradictions(limits)
	}
	switch {
	case len(faults) > 0:
		return Policy{}, false, fmt.Errorf("%s: %s", source.Name, strings.Join(faults, "; "))
	case limits == nil:
		return DefaultPolicy(), false, nil
	}
	return Policy{
		ClockSpread: limits["equivalence.clock_spread"], MemSpread: limits["equivalence.mem_spread"],
		ChassisDeltaC: limits["thermal.chassis_equivalence_delta_c"],
	}, true, nil
}

// readLimits returns the limits under keys such as "memory.min_free_fraction",
// or nil if there are none.
func readLimits(data []byte) (limits map[string]float64, faults []string) {
	top, err := parseTOML(data)
	if err != nil {
		return nil, []string{err.Error()}
	}
	for name := range strings.SplitSeq(limitsTable, ".") {
		inner, ok := top[name].(table)
		if top[name] == nil {
			return nil, nil
		} else if !ok {
			return nil, []string{limitsTable + " must be a table"}
		}
		top = inner
	}
	names := slices.Sorted(maps.Keys(limitKeys))
	limits, faults = map[string]float64{}, unknownKeys(top, limitsTable, names)
	for _, name := range names {
		inner, ok := top[name].(table)
		if !ok {
			faults = append(faults, fmt.Sprintf("%s needs the table %s", limitsTable, name))
			continue
		}
		faults = append(faults, unknownKeys(inner, limitsTable+"."+name, limitKeys[name])...)
		for _, key := range limitKeys[name] {
			if limits[name+"."+key], err = number(inner, key, name == "timing"); err != nil {
				faults = append(faults, fmt.Sprintf("%s.%s.%s %v", limitsTable, name, key, err))
			}
		}
	}
	return limits, faults
}

func parseTOML(data []byte) (top table, err error) {
	if len(data) > profile.MaxDocumentBytes {
		return nil, fmt.Errorf("the file is larger than the limit, %d MiB", profile.MaxDocumentBytes>>20)
	}
	text, _, err := profile.ReadText(data)
	if err != nil {
		return nil, err
	}
	err = toml.Unmarshal([]byte(bom.Trim(text)), &top)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d is not valid TOML: %s", line, wording.Quote(strings.TrimPrefix(err.Error(), "toml: ")))
	} else if err != nil {
		return nil, fmt.Errorf("this is not valid TOML: %s", wording.Quote(err.Error()))
	}
	return top, nil
}

func unknownKeys(t table, name string, known []string) (faults []string) {
	const enough = 5
	for _, key := range slices.Sorted(maps.Keys(t)) {
		if !slices.Contains(known, key) && len(faults) < enough {
			faults = append(faults, fmt.Sprintf("%s has the unknown key %s", name, wording.Quote(key)))
		}
	}
	return faults
}

func number(t table, key string, unsigned bool) (float64, error) {
	switch n := t[key].(type) {
	case nil:
		return 0, errors.New("is missing")
	case int64:
		if !unsigned || n >= 0 {
			return float64(n), nil
		}
	case float64:
		if !unsigned && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return n, nil
		}
	}
	if unsigned {
		return 0, errors.New("must be a whole number of seconds, 0 or more")
	}
	return 0, errors.New("must be a finite number")
}

func contradictions(limits map[string]float64) (faults []string) {
	require := func(holds bool, key, what string) {
		if !holds {
			faults = append(faults, fmt.Sprintf("%s.%s is %g, but must be %s", limitsTable, key, limits[key], what))
		}
	}
	const resume, fraction = "thermal.chassis_resume_c", "memory.min_free_fraction"
	park := limits["thermal.chassis_park_c"]
	require(limits[resume] < park, resume, fmt.Sprintf("below chassis_park_c, %g", park))
	require(0 < limits[fraction] && limits[fraction] < 1, fraction, "above 0 and below 1")
	for _, key := range []string{
		"equivalence.clock_spread", "equivalence.mem_spread", "thermal.chassis_equivalence_delta_c",
		"timing.serve_allowance_s", "timing.boot_timeout_s", "timing.build_allowance_s",
	} {
		require(limits[key] > 0, key, "above 0")
	}
	return faults
}
