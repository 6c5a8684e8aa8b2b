package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
)

func TestLaterKeysAndRangesDrawOnlyHints(t *testing.T) {
	const switched = `switches: [{bdf: "0000:70:00.0"}]`
	for body, want := range map[string]string{
		`device_defaults: {pcie: {max_link_gen: 5, host_max_link_gen: 4}}`:                  "host_max_link_gen is from a later release",
		`device_defaults: {fabric: {cliques: [{type: multicast_logical_endpoint, id: 9}]}}`: "cliques is from a later release",
		`devices: [{index: 0, bank_remapper: {pending: false}}]`:                            "bank_remapper is from a later release",
		`nic_configurations: []`: "nic_configurations is from a later release",
		`device_defaults: {thermal: {tlimit: {memory_max_operating_c: 0}}}`:                       `the key "memory_max_operating_c"`,
		`device_defaults: {power: {supported_power_mizer_modes: [adaptives]}}`:                    `the word "adaptives"`,
		`nvlink: {links_per_gpu: 36, ` + switched + `}`:                                           "limits links_per_gpu to 18",
		`nvlink: {links_per_gpu: 36, links: [{link: 35, remote_device_type: cpu}]}`:               "limits link numbers to 17",
		`nvlink: {links_per_gpu: 24, ` + switched + `}`:                                           "later releases allow 36",
		`nvlink: {bw_mode: {scope: device, supported: [0, 36], mode: 36}}`:                        "modes only up to 4",
		`device_defaults: {thermal: {slowdown_threshold_c: 80, max_operating_c: 82, tlimit: {}}}`: "above slowdown_threshold_c",

		"device_defaults: {nvlink_error: {rate: 1, links: [20]}}\nnvlink: {links_per_gpu: 36, " + switched + "}": "limits link numbers",
		"device_defaults: {architecture: rubin, thermal: {slowdown_threshold_c: 80, max_operating_c: 82}}":       "above slowdown",
	} {
		found := Run(profileInput(head + "\n" + body)).Findings
		says := func(f finding.Finding) bool {
			return strings.Contains(f.Message, want) && strings.Contains(f.Message, "v0.6.0") && f.Fix == nil
		}
		if len(grave(found)) > 0 || !slices.ContainsFunc(found, says) || strings.Contains(listed(found), "did you mean") {
			t.Errorf("%s: want only hints, one with %q, got:%s", body, want, listed(found))
		}
	}
}

func TestWhatNoReleaseAllowsIsStillAWarning(t *testing.T) {
	for body, want := range map[string]string{
		`nvlink: {links_per_gpu: 37, switches: [{bdf: "0000:70:00.0"}]}`:              outOfRange.ID,
		`nvlink: {links_per_gpu: 18, links: [{link: 18, remote_device_type: cpu}]}`:   outOfRange.ID,
		`nvlink: {bw_mode: {scope: system, supported: [0, 8]}}`:                       outOfRange.ID,
		`nvlink: {links_per_gpu: 36}`:                                                 nvlinkUnused.ID,
		`device_defaults: {thermal: {slowdown_threshold_c: 80, max_operating_c: 82}}`: thermalOrder.ID,

		`device_defaults: {thermal: {slowdown_threshold_c: 80, shutdown_threshold_c: 85, max_operating_c: 86, tlimit: {}}}`: thermalOrder.ID,
	} {
		if found := grave(Run(profileInput(head + "\n" + body)).Findings); len(found) != 1 || found[0].Rule != want {
			t.Errorf("%s: want %s, got:%s", body, want, listed(found))
		}
	}
}

// Mokka v0.6.0 drops a GPU's overrides over such a key, so it stays an error.
func TestALaterKeyInOverridesIsNotRenamed(t *testing.T) {
	found := Run(Example{Overrides: "all: {pcie: {host_max_link_gen: 4}}"}.Input()).Findings
	if len(found) != 1 || found[0].Severity != finding.Error || found[0].Fix != nil ||
		!strings.Contains(found[0].Message, "from a later release") || strings.Contains(found[0].Message, "did you mean") {
		t.Errorf("got:%s", listed(found))
	}
}
