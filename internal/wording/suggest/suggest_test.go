package suggest

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	keys := []string{"bus_id", "name", "total_bytes", "temperature_gpu_c", "temperature_memory_c", "uuid"}
	for word, want := range map[string]string{
		"busID": "bus_id", "nmae": "name", "total": "total_bytes", "temperature_gpu": "temperature_gpu_c",
		"uid": "uuid", "colour": "", "x": "", "": "",
	} {
		if got := Nearest(word, keys); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestMisspelledAllowsOneSlipThatKeepsTheMeaning(t *testing.T) {
	words := []string{"enabled", "disabled", "bus_id", "l1_cache", "l2_cache", "index", "excluded"}
	for word, want := range map[string]string{
		"enabld": "enabled", "eanbled": "enabled", "BusID": "bus_id", "idnex": "index", "l_cache": "l1_cache l2_cache",
		"l3_cache": "", "unabled": "", "not enabled": "", "included": "", "enbld": "",
	} {
		if got := strings.Join(Misspelled(word, words), " "); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
