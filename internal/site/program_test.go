package site

import "testing"

func TestTheOptimizerCanBeSwitchedOff(t *testing.T) {
	for setting, want := range map[string]bool{"": true, "on": true, "off": false, "OFF": false} {
		t.Setenv("BOARDSMITH_WASMOPT", setting)
		if got := optimizes("go1.26.8"); got != want || optimizes("go1.99.0") {
			t.Errorf("BOARDSMITH_WASMOPT=%s: got %t", setting, got)
		}
	}
}
