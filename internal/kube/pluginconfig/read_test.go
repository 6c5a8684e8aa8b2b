package pluginconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/kube/pluginconfig"
)

func read(text string) (*kube.Config, string) {
	config, findings := pluginconfig.Read(profile.Source{Name: "c.yaml", Data: []byte(text)})
	var lines strings.Builder
	for _, f := range findings {
		fmt.Fprintln(&lines, f)
	}
	return config, lines.String()
}

func sharing(how kube.Sharing, rename bool) kube.Config {
	return kube.Config{Strategy: "none", Sharing: how, RenameShared: rename, Shared: []kube.SharedResource{{Name: "nvidia.com/gpu", Replicas: 2}}}
}

const (
	entry     = "{resources: [{name: gpu, replicas: 2}]}"
	configMap = "apiVersion: v1\nkind: ConfigMap\ndata:\n"
)

func TestAConfigIsReadAsThePluginReadsIt(t *testing.T) {
	sliced, renamed, plain := sharing(kube.TimeSlicing, false), sharing(kube.MPS, true), kube.Config{Strategy: "none"}
	for _, test := range []struct {
		text    string
		want    kube.Config
		warning string
	}{
		{"", plain, "c.yaml:1:1: warning: the config is empty"},
		{renamed.YAML(), renamed, ""},
		{"flags: {migStrategy: mixed, failOnInitError: true, plugin: {deviceListStrategy: [envvar]}}", kube.Config{Strategy: "mixed"}, ""},
		{"flags:\n  mig-strategy: mixed", plain, "c.yaml:2:3: warning: the plugin ignores mig-strategy in flags"},
		{"flags: {plugin: {migStrategy: mixed}}", plain, "ignores migStrategy in flags.plugin"},
		{"sharing: {timeSlicing: " + entry + ", mps: }", sliced, ""},
		{"Sharing: {timeslicing: " + entry + "}", sliced, ""},
		{"sharing: {mps: {renameByDefault: Yes, resources: [{name: gpu, replicas: 2.0, devices: all}]}}", renamed, ""},
		{"sharing: {time-slicing: " + entry + "}", plain, "ignores time-slicing in sharing"},
		{"sharing: {timeSlicing: " + entry + ", mps: " + entry + "}", sharing(kube.MPS, false), "ignores sharing.timeSlicing"},
		{"sharing: {mps: " + entry + "}\nsharing: {timeSlicing: " + entry + "}", sliced, "line 2 has it again"},
		{"sharing: {timeSlicing: {resources: [{name: gpu, replicas: 2, devices: [0]}]}}", sliced, "resources[0].devices"},
		{"sharing: {timeSlicing: {renamebydefault: true, resources: [{name: gpu, replicas: 2}]}}", sliced, "renamebydefault"},
		{"resources: {gpus: [{pattern: '*', name: a100}]}", plain, "ignores resources"},
		{"version: v1\n---\nsharing: {timeSlicing: " + entry + "}", plain, "only the first YAML document"},
		{configMap + "  any: |-\n    sharing: {timeSlicing: " + entry + "}", sliced, ""},
		{configMap + "  any: |-\n    version: v1\n    shared: 4", plain, "c.yaml (any):2:1: warning"},
	} {
		got, warnings := read(test.text)
		same := cmp.Equal(got, &test.want, cmpopts.IgnoreTypes(finding.Span{}))
		if !same || !strings.Contains(warnings, test.warning) || (warnings == "") != (test.warning == "") {
			t.Errorf("%s: got %+v, %q", test.text, got, warnings)
		}
	}
}

func TestAConfigThatIsRefusedSaysWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"[a]":                                    "the config has to be a mapping",
		"a: [":                                   "[syntax]",
		"\nversion: v2":                          "c.yaml:2:10: error: version has to be v1",
		"flags: {migStrategy: Mixed}":            "none, single or mixed",
		"flags: {failOnInitError: 'true'}":       `true or false, not the text "true"`,
		"flags: {plugin: {deviceIDStrategy: 0}}": "uuid or index",
		"imex: {channelIDs: [1]}":                "[] or [0]",
		"resources: [{name: gpu, replicas: 2}]":  "resources has to be a mapping",
		"sharing: {timeSlicing: }":               "sharing.timeSlicing needs resources",
		"sharing: {mps: {resources: []}}":        "at least one resource",
		"sharing: {mps: {resources: {a: b}}}":    "sharing.mps.resources has to be a list",
		"sharing: {mps: {resources: [{}]}}":      "resources[0] needs name and replicas",
		"sharing: {mps: {renameByDefault: 'x'}}": "true or false",

		"sharing: {mps: {resources: [{name: gpu, replicas: 1}]}}":               "a whole number from 2",
		"sharing: {mps: {resources: [{name: gpu, replicas: '4'}]}}":             `not the text "4"`,
		"sharing: {mps: {resources: [{name: mig-1g.5gb+me, replicas: 2}]}}":     "a resource name",
		"sharing: {mps: {resources: [{name: gpu, replicas: 2, rename: GPU}]}}":  "rename has to be a resource name",
		"sharing: {mps: {resources: [{name: gpu, replicas: 2, devices: ALL}]}}": "all, a count or a list",

		"kind: ClusterPolicy":                         "not ConfigMap",
		configMap:                                     "holds no config",
		configMap + "  any: {version: v1}":            "has to be text",
		configMap + "  a100: 'a: b'\n  t4: 'a: b'":    `the configs "a100" and "t4"`,
		"config: {map: {default: 'version: v1'}}":     "Helm values",
		"devicePlugin: {config: {name: time-slices}}": "Helm values",
	} {
		if config, findings := read(text); config != nil || !strings.Contains(findings, want) {
			t.Errorf("%s: got %+v and %q, want %q", text, config, findings, want)
		}
	}
}
