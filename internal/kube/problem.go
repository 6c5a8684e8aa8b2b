package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// The programs, as a sentence starts with them.
const (
	gfd       = "GFD"
	plugin    = "The device plugin"
	draDriver = "The DRA driver"
)

// Problem is something that goes wrong in Kubernetes although the profile is valid.
type Problem struct {
	// Span is the line to change. It has no File if no file says so, as for the page's sharing form.
	finding.Span
	// ID names the kind of problem, as the manual lists it.
	ID string
	// Severity is finding.Error if a program stops or publishes nothing.
	Severity finding.Severity

	// Each is a whole sentence. Programs that meet the same cause differ in the effect.
	cause, effect, advice string
}

// Message says what is wrong, what follows from it and what to do.
func (p Problem) Message() string {
	return strings.TrimSpace(p.cause + " " + p.effect + " " + p.advice)
}

// String returns the problem on one line, in the form of a finding.
func (p Problem) String() string {
	if p.File == "" {
		return fmt.Sprintf("%s: %s [%s]", p.Severity, p.Message(), p.ID)
	}
	return finding.Finding{Span: p.Span, Rule: p.ID, Severity: p.Severity, Message: p.Message()}.String()
}

// Problems is a list of them.
type Problems []Problem

// Fatal reports whether any of the problems stops a program.
func (all Problems) Fatal() bool {
	return slices.ContainsFunc(all, func(p Problem) bool { return p.Severity == finding.Error })
}

// Merge joins the problems of several programs, gravest first. Those with the same cause become one.
func Merge(lists ...Problems) (merged Problems) {
	gravity := func(p Problem) int {
		return slices.Index([]finding.Severity{finding.Error, finding.Warning, finding.Hint}, p.Severity)
	}
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b Problem) int { return gravity(a) - gravity(b) })
	for _, same := range groupBy(all, func(p Problem) string { return p.cause }) {
		first := same[0]
		for _, other := range same[1:] {
			first.effect += " " + other.effect
		}
		merged = append(merged, first)
	}
	return merged
}

// problem starts a problem at the key behind a value. One of stops, warns and hints completes it.
func (m *Machine) problem(id string, origin Origin, format string, args ...any) Problem {
	p := Problem{ID: id, cause: fmt.Sprintf(format, args...)}
	if site := m.Explain(origin).Site; site != nil {
		p.Span = site.Mark()
	}
	return p
}

// problem starts a problem at an entry of the plugin's config.
func (s SharedResource) problem(id, format string, args ...any) Problem {
	return Problem{Span: s.Span, ID: id, cause: fmt.Sprintf(format, args...)}
}

func (p Problem) advising(advice string) Problem {
	p.advice = advice
	return p
}

func (p Problem) with(severity finding.Severity, effect string) Problem {
	p.Severity, p.effect = severity, effect
	return p
}

func (p Problem) stops(program string) Problem { return p.with(finding.Error, program+" stops.") }
func (p Problem) warns(effect string) Problem  { return p.with(finding.Warning, effect) }
func (p Problem) hints(effect string) Problem  { return p.with(finding.Hint, effect) }

// gpusHave starts a sentence: "GPU 2 has" or "GPUs 0 and 1 have".
func gpusHave(gpus []*gpu) string {
	indices := make([]string, len(gpus))
	for i, g := range gpus {
		indices[i] = strconv.Itoa(g.index)
	}
	if len(gpus) == 1 {
		return "GPU " + indices[0] + " has"
	}
	return "GPUs " + wording.List(indices, "and") + " have"
}

// tegra finds a name that makes GFD and the plugin leave NVML for CUDA.
func (m *Machine) tegra(program string) Problems {
	for _, g := range m.gpus {
		if strings.Contains(g.name, "(nvgpu)") || strings.Contains(g.name, "NVIDIA Thor") {
			return Problems{m.problem("tegra-name", g.from("GetName"), "The name %s marks a Tegra system.", wording.Quote(g.name)).
				with(finding.Error, program+" then does not use NVML, so the profile does not reach it.").advising("Choose another name.")}
		}
	}
	return nil
}
