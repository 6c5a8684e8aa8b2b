package profile

import (
	"reflect"
	"strings"
	"testing"
)

func TestReloadGivesWhatLoadDoes(t *testing.T) {
	const wide = minimal + "device_defaults:\n  mig: {max_gpu_instances: 4}\n"
	profiles := []string{wide, strings.Replace(wide, "4}", "2}", 1), minimal, "a: [", wide + "# more\n"}
	tables := []Source{
		{}, {"a.mig.yaml", []byte(table)}, {"b.mig.yaml", []byte(table)}, {"a.mig.yaml", []byte("version: 2\n" + table)},
		{"a.mig.yaml", []byte(strings.Replace(table, "5952", "5953", 1))}, {"a.mig.yaml", []byte(strings.Replace(table, "5952", "1", 1))},
		{"a.mig.yaml", UTF16LE.Bytes("\uFEFF" + table)}, {"a.mig.yaml", nil},
	}
	var inputs [][2]Source
	for _, text := range profiles {
		for _, table := range tables {
			inputs = append(inputs, [2]Source{{"a.yaml", []byte(text)}, table})
		}
	}
	reused := 0
	for i, before := range inputs {
		earlier := Load(before[0], before[1])
		for j, after := range inputs {
			got := Reload(earlier, after[0], after[1])
			if !reflect.DeepEqual(got, Load(after[0], after[1])) {
				t.Fatalf("input %d loads differently after input %d", j, i)
			}
			if len(got.rows) > 0 && len(earlier.rows) > 0 && &got.rows[0] == &earlier.rows[0] {
				reused++
			}
		}
		if !reflect.DeepEqual(earlier, Load(before[0], before[1])) {
			t.Fatalf("reloading changed the board of input %d", i)
		}
	}
	if reused == 0 {
		t.Error("no table was reused")
	}
}
