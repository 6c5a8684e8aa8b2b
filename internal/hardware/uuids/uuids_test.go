package uuids

import "testing"

func TestMIG(t *testing.T) {
	if got := MIG("GPU-01000100-0000-0000-0000-000000000003", 2, 1); got != "MIG-01000100-0000-0000-0201-000000000003" {
		t.Errorf("got %s", got)
	}
	// The 64-bit FNV-1a of "a" is af63dc4c8601ec8c.
	if got := MIG("GPU-a", 1, 0); got != "MIG-af63dc4c-8601-ec8c-0100-dc4c8601ec8c" {
		t.Errorf("got %s", got)
	}
}
