package smi

// quirks are faults of one particular binary. A layout that is held to that
// binary has to repeat them, and no other does.
type quirks struct {
	// ownVersion is what the binary calls itself whatever the driver. A real
	// nvidia-smi comes with its driver and has that version.
	ownVersion string
	// callsMissingFunctions: it makes calls that the driver is too old for, and shows "Function Not Found".
	callsMissingFunctions bool
	// smallBuffers: a long product name or list of clocks is an error.
	smallBuffers bool
	// narrowPowerDraw: the summary has no room for a kilowatt, which Blackwell boards draw.
	narrowPowerDraw bool
	// unescapedXML: only the names of processes are escaped.
	unescapedXML bool
	// labelsFabricCSV: fabric.state and fabric.status begin with a stray label.
	labelsFabricCSV bool
	// repeatsLinkState: a gap in a GPU's link numbers gets the state that was read last.
	repeatsLinkState bool
	// renumbersFarEnds: "nvlink -R" counts only the links that lead somewhere.
	renumbersFarEnds bool
	// missesDirectLinks: "topo -m" counts switch links if the peer has any, even if this GPU has none.
	missesDirectLinks bool
	// monitorsStopAtLostGPU: "dmon" and "pmon" print no more, even in the middle of a row.
	// The binary then hangs until Ctrl+C, where we end at once.
	monitorsStopAtLostGPU bool
	// cutsClockWords: "-lgc tdp,unlimited" loses its second word, for messages and for later GPUs.
	cutsClockWords bool
}

var quirksOf550 = quirks{
	ownVersion:            "550.163.01",
	callsMissingFunctions: true,
	smallBuffers:          true,
	narrowPowerDraw:       true,
	unescapedXML:          true,
	labelsFabricCSV:       true,
	repeatsLinkState:      true,
	renumbersFarEnds:      true,
	missesDirectLinks:     true,
	monitorsStopAtLostGPU: true,
	cutsClockWords:        true,
}
