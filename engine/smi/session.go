package smi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// Exit statuses that are not simply an NVML return code.
const (
	statusUsage        = 2
	statusNotSimulated = 3 // nvidia-smi's "not available on the target device"
	statusNoDevices    = 6
	statusOther        = 255
)

// session is one run: the node, and the output so far.
type session struct {
	node    *engine.Node
	host    Host
	layout  Layout
	release release
	quirks  quirks

	stdout strings.Builder
	stderr string
	status int
	spans  []Span
}

func (s *session) print(text string) { s.stdout.WriteString(text) }

// position is how far the output has come.
type position struct{ bytes, spans int }

func (s *session) position() position { return position{s.stdout.Len(), len(s.spans)} }

// reserve makes room for some more copies of the output since a position.
func (s *session) reserve(since position, copies int) {
	s.stdout.Grow(copies * (s.stdout.Len() - since.bytes))
	s.spans = slices.Grow(s.spans, copies*(len(s.spans)-since.spans))
}

func (s *session) printf(format string, args ...any) { fmt.Fprintf(&s.stdout, format, args...) }

// show prints text as the rendering of v. The span leaves out padding.
func (s *session) show(v value, text string) {
	s.print(text)
	text = strings.TrimLeft(text, " ")
	if start := s.stdout.Len() - len(text); text != "" && v.about.Call != "" {
		s.spans = append(s.spans, Span{Start: start, End: start + len(strings.TrimRight(text, " ")), Reading: v.about, Return: v.ret})
	}
}

// line prints a template and a newline, with the next cell for each "{}".
func (s *session) line(template string, cells ...cell) {
	for _, c := range cells {
		var before string
		before, template, _ = strings.Cut(template, "{}")
		s.print(before)
		s.show(c.value, c.shown)
	}
	s.print(template)
	s.print("\n")
}

// fail prints a message and sets the exit status.
func (s *session) fail(status int, format string, args ...any) {
	s.printf(format, args...)
	s.status = status
}

// failCall reports a failed NVML call as "WHAT: ERROR".
func (s *session) failCall(ret nvml.Return, format string, args ...any) {
	s.fail(exitStatus(ret), "%s: %s\n", fmt.Sprintf(format, args...), errorText(ret))
}

// notSimulated refuses something that the real program can do.
func (s *session) notSimulated(what string) {
	s.stderr = fmt.Sprintf("nvidia-smi %s is not simulated. Run 'nvidia-smi -h' to see what is.\n", what)
	s.status = statusNotSimulated
}

// errorTexts are nvidia-smi's own words for NVML's return codes, by number.
var errorTexts = [...]string{
	"Success", "Uninitialized", "Invalid Argument", "N/A", "Insufficient Permissions",
	"Already Initialized", "Not Found", "Insufficient Size", "Insufficient External Power", "Driver Not Loaded",
	"Timeout", "Interrupt Request Issue", "NVML Shared Library Not Found", "Function Not Found", "Corrupted infoROM",
	"GPU is lost", "GPU requires reset", "GPU access blocked by the operating system", "Driver/library version mismatch",
	"In use by another client", "Insufficient Memory", "No data", "vGPU ECC not supported", "Insufficient Resources",
	"Invalid Frequency", "Argument version mismatch", "Requested functionality has been deprecated",
	"System is not in ready state", "No supported GPUs were found", "Resource not in correct state to perform requested operation",
}

// errorText is what stands in for a value that a call did not give.
func errorText(ret nvml.Return) string {
	if ret < 0 || int(ret) >= len(errorTexts) {
		return "Unknown Error"
	}
	return errorTexts[ret]
}

// errorName is errorText for the places that spell out "Not Supported".
func errorName(ret nvml.Return) string {
	if ret == nvml.ERROR_NOT_SUPPORTED {
		return "Not Supported"
	}
	return errorText(ret)
}

func exitStatus(ret nvml.Return) int {
	switch ret {
	case nvml.SUCCESS, nvml.ERROR_INVALID_ARGUMENT, nvml.ERROR_NOT_SUPPORTED, nvml.ERROR_NO_PERMISSION, nvml.ERROR_NOT_FOUND,
		nvml.ERROR_INSUFFICIENT_POWER, nvml.ERROR_DRIVER_NOT_LOADED, nvml.ERROR_IRQ_ISSUE, nvml.ERROR_LIBRARY_NOT_FOUND,
		nvml.ERROR_FUNCTION_NOT_FOUND, nvml.ERROR_CORRUPTED_INFOROM, nvml.ERROR_GPU_IS_LOST, nvml.ERROR_OPERATING_SYSTEM,
		nvml.ERROR_LIB_RM_VERSION_MISMATCH, nvml.ERROR_IN_USE, nvml.ERROR_INSUFFICIENT_RESOURCES:
		return int(ret)
	default:
		return statusOther
	}
}
