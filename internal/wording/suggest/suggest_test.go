package suggest

import "testing"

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
