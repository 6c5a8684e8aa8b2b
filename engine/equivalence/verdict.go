package equivalence

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Outcome is the result of one check.
type Outcome string

// The outcomes. Only Pass lets two machines count as one.
const (
	Pass        Outcome = "ok"
	Mismatch    Outcome = "mismatch"
	Undecidable Outcome = "undecidable"
)

// Check is one field of two fingerprints, judged.
type Check struct {
	// Field is the fingerprint's JSON name for it, and Title the name for people.
	Field, Title string
	// A and B are the values as text, or "" where they are not reported.
	A, B string
	// Outcome is Undecidable if a side does not report a field that it has to.
	Outcome Outcome
	// Detail gives the gap and the tolerance, or the side at fault.
	Detail string
}

// Verdict holds every check, passed or not.
type Verdict []Check

// OneBox reports whether every check passed.
func (v Verdict) OneBox() bool { return v.count(Pass) == len(v) }

func (v Verdict) count(outcome Outcome) int {
	return len(slices.DeleteFunc(slices.Clone(v), func(c Check) bool { return c.Outcome != outcome }))
}

// String sums the verdict up in a line.
func (v Verdict) String() string {
	var counts []string
	if n := v.count(Mismatch); n == 1 {
		counts = append(counts, "1 mismatch")
	} else if n > 1 {
		counts = append(counts, fmt.Sprint(n, " mismatches"))
	}
	if n := v.count(Undecidable); n > 0 {
		counts = append(counts, fmt.Sprint(n, " undecidable"))
	}
	if counts == nil {
		return "One box: equivalent on every check"
	}
	return "Not equivalent: " + strings.Join(counts, ", ")
}

// Judge decides whether a and b are one box.
func Judge(a, b Fingerprint, policy Policy) Verdict {
	v := Verdict{same("gpu", "GPU", a.GPU, b.GPU)}
	// Exactly compared versions say all that their major parts could.
	if !policy.Exact || a.Driver == "" || b.Driver == "" {
		v = append(v, judged("driver_major", "Driver major", a.DriverMajor, b.DriverMajor, "%d", identical))
	}
	if policy.Exact {
		v = append(v, same("driver", "Driver version", a.Driver, b.Driver), same("vbios", "VBIOS", a.VBIOS, b.VBIOS))
	}
	v = append(v,
		judged("sm_clock_max_mhz", "SM clock ceiling", a.SMClockMaxMHz, b.SMClockMaxMHz, "%g MHz", spread[float64](policy.ClockSpread)),
		judged("mem_total_kb", "Host memory", a.MemTotalKB, b.MemTotalKB, "%d kB", spread[uint64](policy.MemSpread)),
		judged("thermal_alert", "Thermal alert", a.ThermalAlert, b.ThermalAlert, "%t", func(x, y bool) (bool, string) {
			return !x && !y, sides("throttling on ", x, y)
		}),
		judged("hottest_chassis_c", "Chassis temperature", a.HottestChassisC, b.HottestChassisC, "%g °C", func(x, y float64) (bool, string) {
			// In binary, 45.2 - 30.2 is a little more than 15.
			delta := math.Round(math.Abs(x-y)*1e9) / 1e9
			return delta <= policy.ChassisDeltaC, fmt.Sprintf("%.6g °C apart, limit %g °C", delta, policy.ChassisDeltaC)
		}))
	if a.PostcheckValid != nil || b.PostcheckValid != nil {
		v = append(v, postcheck(a.PostcheckValid, b.PostcheckValid))
	}
	if a.LostGPUs != "" || b.LostGPUs != "" {
		v = append(v, lostGPUs(a.LostGPUs, b.LostGPUs))
	}
	return v
}

// lostGPUs is undecidable, since a lost GPU may differ in every reading that it no longer gives.
func lostGPUs(a, b string) Check {
	name := func(lost string) string {
		if lost == "" {
			return "none"
		}
		return "GPU " + shown(&lost, "%s")
	}
	return Check{
		Field: "lost_gpus", Title: "Lost GPUs", A: name(a), B: name(b), Outcome: Undecidable,
		Detail: sides("a lost GPU cannot be compared, and there is one on ", a != "", b != ""),
	}
}

// judged checks a field that both sides have to report.
func judged[T any](field, title string, a, b *T, format string, rule func(a, b T) (pass bool, detail string)) Check {
	check := Check{Field: field, Title: title, A: shown(a, format), B: shown(b, format), Outcome: Mismatch}
	if a == nil || b == nil {
		check.Outcome, check.Detail = Undecidable, sides(field+" not reported by ", a == nil, b == nil)
		return check
	}
	pass, detail := rule(*a, *b)
	if check.Detail = detail; pass {
		check.Outcome = Pass
	}
	return check
}

func same(field, title, a, b string) Check {
	reported := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	return judged(field, title, reported(a), reported(b), "%s", identical)
}

func identical[T comparable](a, b T) (bool, string) { return a == b, "" }

func spread[T float64 | uint64](limit float64) func(a, b T) (bool, string) {
	return func(a, b T) (bool, string) {
		gap := 0.0
		if larger := float64(max(a, b)); larger > 0 {
			gap = math.Abs(float64(a)-float64(b)) / larger
		}
		return gap <= limit, fmt.Sprintf("%.4g%% apart, limit %.6g%%", gap*100, limit*100)
	}
}

// postcheck passes where there is none, as on a live machine.
func postcheck(a, b *bool) Check {
	check := Check{Field: "postcheck_valid", Title: "Postcheck valid", A: shown(a, "%t"), B: shown(b, "%t"), Outcome: Pass}
	if check.Detail = sides("postcheck not valid on ", a != nil && !*a, b != nil && !*b); check.Detail != "" {
		check.Outcome = Mismatch
	}
	return check
}

// shown formats a value, escaping what could steer a terminal or hide a difference.
func shown[T any](value *T, format string) string {
	if value == nil {
		return ""
	}
	text := fmt.Sprintf(format, *value)
	if quoted := strconv.Quote(text); quoted != `"`+strings.TrimSpace(text)+`"` {
		return quoted
	}
	return text
}

// sides names the sides for which something holds, after lead. It is "" for neither.
func sides(lead string, a, b bool) string {
	switch {
	case a && b:
		return lead + "A and B"
	case a:
		return lead + "A"
	case b:
		return lead + "B"
	}
	return ""
}
