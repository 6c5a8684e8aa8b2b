package smi

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	ccStateCall = askNode("SystemGetConfComputeState", (*engine.Node).SystemGetConfComputeState)
	ccFeature   = ccStateCall.reading(func(s nvml.ConfComputeSystemState) string { return words[uint32]("OFF", "ON")(s.CcFeature) })
	ccDevTools  = ccStateCall.reading(func(s nvml.ConfComputeSystemState) string { return words[uint32]("OFF", "ON")(s.DevToolsMode) })

	ccEnvironment = ccStateCall.reading(func(s nvml.ConfComputeSystemState) string {
		return words[uint32]("UNAVAILABLE", "INTERNAL", "PRODUCTION")(s.Environment)
	})
	ccMultiGPU = askNode("SystemGetConfComputeSettings", (*engine.Node).SystemGetConfComputeSettings).reading(
		func(s nvml.SystemConfComputeSettings) string {
			return words[uint32]("None", "Protected PCIe")(s.MultiGpuMode)
		})

	ccReadyCall = askNode("SystemGetConfComputeGpusReadyState", (*engine.Node).SystemGetConfComputeGpusReadyState)
	ccCapsCall  = askNode("SystemGetConfComputeCapabilities", (*engine.Node).SystemGetConfComputeCapabilities)
	ccCPU       = ccCapsCall.reading(func(c nvml.ConfComputeSystemCaps) string {
		return words[uint32]("None", "AMD SEV", "INTEL TDX")(c.CpuCaps)
	})
	ccGPUs = ccCapsCall.reading(func(c nvml.ConfComputeSystemCaps) string { return words[uint32]("None", "CC Capable")(c.GpusCaps) })
)

// ccQueries are the options of "conf-compute" that print one value.
var ccQueries = []struct {
	*option
	template string
	reading
}{
	{&option{short: "-f", long: "--get-cc-feature", help: "Whether it is on"}, "CC status: {}", ccFeature},
	{
		&option{short: "-grs", long: "--get-gpus-ready-state", help: "Whether the GPUs accept confidential work"},
		"\nConfidential Compute GPUs Ready state: {}\n", ccReadyCall.reading(words[uint32]("not-ready", "ready")),
	},
	{&option{short: "-gc", long: "--get-cpu-caps", help: "What the CPU can do"}, "CPU CC capabilities: {}", ccCPU},
	{&option{short: "-gg", long: "--get-gpus-caps", help: "What the GPUs can do"}, "GPU CC capabilities: {}", ccGPUs},
	{&option{short: "-d", long: "--get-devtools-mode", help: "Whether developer tools are allowed"}, "DevTools Mode: {}", ccDevTools},
	{&option{short: "-e", long: "--get-environment", help: "The environment"}, "CC Environment: {}", ccEnvironment},
	{&option{short: "-mgm", long: "--get-multigpu-mode", help: "The multi-GPU mode"}, "Multi-GPU Mode: {}", ccMultiGPU},
}

var (
	optionCCSummary = &option{short: "-q", long: "--query-conf-compute", help: "A summary. The 550 layout has none", first: r580}

	ccSummary = []item{
		row("CC State", "", ccFeature),
		row("Multi-GPU Mode", "", ccMultiGPU),
		row("CPU CC Capabilities", "", ccCPU),
		row("GPU CC Capabilities", "", ccGPUs),
		row("CC GPUs Ready State", "", ccReadyCall.reading(words[uint32]("Not Ready", "Ready"))),
	}
)

func confComputeCommand() command {
	c := command{word: "conf-compute", title: "Confidential Computing", run: confCompute, needsAction: true}
	for _, query := range ccQueries {
		c.options = append(c.options, query.option)
	}
	c.options = append(c.options, optionCCSummary, optionID)
	return subcommand(c, "-gm --get-mem-size-info -sm --set-unprotected-mem-size -srs --set-gpus-ready-state "+
		"-skr --set-key-rotation-max-attacker-advantage -gkr --get-key-rotation-threshold-info")
}

func confCompute(s *session, line commandLine) {
	gpus := s.selectGPUs(line)
	if gpus == nil || !s.hasOneAction(line, "conf-compute") {
		return
	}
	if !slices.ContainsFunc(gpus, func(gpu *target) bool { arch, _ := architectureCall.get(gpu); return arch >= nvml.DEVICE_ARCH_AMPERE }) {
		s.fail(statusNoDevices, "No CC capable devices found.\n")
		return
	}
	if line.has(optionCCSummary) {
		s.print("\n==============NVSMI CONF-COMPUTE LOG==============\n\n")
		s.system().write(textWriter{labelWidth: 31}, 1, ccSummary)
		s.print("\n")
	}
	for _, query := range ccQueries {
		if line.has(query.option) {
			v := query.take(s.system())
			s.line(query.template, v.as(v.String()))
		}
	}
}
