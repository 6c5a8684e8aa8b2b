package kube_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/kube"
)

func TestAConfigIsReadAsThePluginReadsIt(t *testing.T) {
	const entry = "{resources: [{name: gpu, replicas: 2}]}"
	sliced, plain := sharing(kube.TimeSlicing, "none", 2), kube.Config{Strategy: "none"}
	for _, test := range []struct {
		text string
		want kube.Config
		note string
	}{
		{"", plain, "is empty"},
		{"flags: {migStrategy: mixed, failOnInitError: true}", kube.Config{Strategy: "mixed"}, ""},
		{"sharing: {timeSlicing: " + entry + "}", sliced, ""},
		{"Sharing: {timeslicing: " + entry + "}", sliced, ""},
		{"sharing: {time-slicing: " + entry + "}", plain, "ignores sharing.time-slicing"},
		{"sharing: {timeSlicing: " + entry + ", mps: " + entry + "}", sharing(kube.MPS, "none", 2), "ignores sharing.timeSlicing"},
		{"sharing: {timeSlicing: {resources: [{name: gpu, replicas: 2, devices: [0]}]}}", sliced, "resources[0].devices"},
		{"sharing: {timeSlicing: {renamebydefault: true, resources: [{name: gpu, replicas: 2}]}}", sliced, "renamebydefault"},
	} {
		got, notes, err := kube.ReadConfig([]byte(test.text))
		all := strings.Join(notes, "\n")
		if err != nil || !reflect.DeepEqual(got, test.want) || !strings.Contains(all, test.note) || (all == "") != (test.note == "") {
			t.Errorf("%s: got %+v, %q, %v", test.text, got, notes, err)
		}
	}
}

func TestAConfigThatThePluginRefusesSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"[a]":                                    "the config has to be a mapping",
		"version: v2":                            "has to be v1",
		"flags: {migStrategy: Mixed}":            "none, single or mixed",
		"sharing: {timeSlicing: }":               "at least one resource",
		"sharing: {mps: {resources: []}}":        "at least one resource",
		"sharing: {mps: {resources: {a: b}}}":    "sharing.mps.resources has to be a list",
		"sharing: {mps: {resources: [{}]}}":      "resources[0].name is missing",
		"sharing: {mps: {renameByDefault: 'x'}}": "true or false",

		"sharing: {mps: {resources: [{name: gpu, replicas: 1}]}}":           "replicas has to be from 2",
		"sharing: {mps: {resources: [{name: gpu, replicas: '4'}]}}":         "a whole number",
		"sharing: {mps: {resources: [{name: mig-1g.5gb+me, replicas: 2}]}}": "no resource name",
	} {
		if _, _, err := kube.ReadConfig([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAWrittenConfigReadsBack(t *testing.T) {
	want := sharing(kube.MPS, "single", 3)
	want.RenameShared = true
	if got, notes, err := kube.ReadConfig([]byte(want.YAML())); !reflect.DeepEqual(got, want) || notes != nil || err != nil {
		t.Errorf("got %+v, %q, %v", got, notes, err)
	}
}
