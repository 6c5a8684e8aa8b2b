//go:build linux && cgo

package main

import (
	"os/exec"
	"strings"
	"testing"
)

// Every program that loads the library pays for what it imports.
func TestStartUpLeavesOutSchemaBoardsAndRules(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || !strings.Contains(string(out), "boardsmith/engine\n") {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, banned := range []string{"boardsmith/schema", "boardsmith/profiles", "engine/check", "engine/smi", "go-nvml", "net/http"} {
		if strings.Contains(string(out), banned) {
			t.Errorf("the library imports %s", banned)
		}
	}
}
