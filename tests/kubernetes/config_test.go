//go:build linux

package kubernetes

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube/pluginconfig"
)

// GFD and the plugin share the code that reads the file.
func TestGFDReadsOddConfigsAsWeDo(t *testing.T) {
	entry := func(keys string) string { return "sharing: {timeSlicing: {resources: [{" + keys + "}]}}" }
	four := entry("name: gpu, replicas: 4")
	for _, text := range []string{
		"", "[a]", "words", "version: 1", "version: V1", "version:", `version: ""`, "VERSION: v2", "\uFEFFversion: v1\r\n" + four + "\r\n",
		"version: v1\n---\n" + four, "sharing: {}\n" + four, four + "\nsharing: {}", "sharing:", "sharing: []", "sharing: {mps: }",
		"sharing: {timeSlicing: }", "sharing: {timeSlicing: {}}", "sharing: {timeSlicing: {resources: }}",
		"sharing: {timeSlicing: {resources: [~]}}", "sharing: {timeSlicing: {Resources: [{name: gpu, replicas: 4}]}}",
		"SHARING: {TIMESLICING: {renameByDefault: yes, resources: [{name: gpu, replicas: 4}]}}",
		"sharing: {timeSlicing: {renameByDefault: 'true', resources: [{name: gpu, replicas: 4}]}}",
		"sharing: {mps: {renameByDefault: , failRequestsGreaterThanOne: , resources: [{name: gpu, replicas: 4}]}}",
		"base: &b {name: gpu, replicas: 3}\n" + entry("<<: *b, replicas: 5"),
		entry("name: gpu, replicas: 4.0"), entry("name: gpu, replicas: 4.5"), entry("name: gpu, replicas: 010"),
		entry("name: gpu, replicas: 1e1"), entry("name: gpu, replicas: '4'"), entry("name: gpu, Replicas: 4"),
		entry("name: GPU, replicas: 4"), entry("name: 4, replicas: 4"), entry("name: amd.com/gpu, replicas: 4"),
		entry("name: gpu, replicas: 4, rename: small"), entry("name: gpu, replicas: 4, rename: Small"), entry("name: gpu, replicas: 4, rename: "),
		entry("name: gpu, replicas: 4, devices: 2"), entry("name: gpu, replicas: 4, devices: 0"), entry("name: gpu, replicas: 4, devices: ALL"),
		entry("name: gpu, replicas: 4, devices: [0, '1:0', GPU-233010de-0000-4000-8000-000000000001]"),
		entry("name: gpu, replicas: 4, devices: [GPU-1]"), entry("name: gpu, replicas: 4, devices: "),
		"resources: [{name: gpu, replicas: 4}]", "resources: {gpus: [{pattern: '*', name: a}]}", "resources: {gpus: [{name: a}]}",
		"flags:", "flags: []", "flags: {migStrategy: }", "flags: {MIGSTRATEGY: mixed}", "flags: {mig-strategy: mixed}", "flags: {migStrategy: Mixed}",
		"flags: {failOnInitError: 'true'}", "flags: {mpsRoot: 5}", "flags: {mpsRoot: [a]}", "flags: {plugin: {passDeviceSpecs: 1}}",
		"flags: {plugin: {deviceListStrategy: [envvar], deviceIDStrategy: index}}", "flags: {deviceDiscoveryStrategy: NVML}",
		"flags: {gfd: {sleepInterval: 1m}}", "flags: {gfd: {sleepInterval: 60}}", "flags: {gfd: {sleepInterval: 1 minute}}",
		"imex: {channelIDs: [0], required: false}", "imex: true",
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			var ours []string
			config, findings := pluginconfig.Read(profile.Source{Name: "config.yaml", Data: []byte(text)})
			if config != nil {
				ours, _ = ourLabels(t, builtIn("t4"), *config)
			}
			theirs, log := gfd(t, builtIn("t4"), text)()
			if diff := cmp.Diff(theirs, ours); diff != "" {
				t.Errorf("%q: -GFD +ours:\n%s\nWe report %v\nGFD ends with: %s", text, diff, findings, log[max(len(log)-400, 0):])
			}
		})
	}
}
