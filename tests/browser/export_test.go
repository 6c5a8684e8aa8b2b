//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestAnInstalledFormOpensAsTheSameBoard(t *testing.T) {
	p, a100 := Open(t), board(t, "a100")
	const overrides = "all:\n  thermal:\n    temperature_gpu_c: 87\n"
	p.OpenFiles(p.File("mine.yaml", a100.Profile), p.File("mine.mig.yaml", a100.Table), p.File("overrides.yaml", overrides))
	p.WaitText(output, "87C")
	inline := string(p.Export("inline", "mine.yaml"))
	p.WaitText(notices, "not exported: all.thermal")
	if !strings.Contains(inline, "\n    supported_profiles:\n") {
		t.Fatalf("the table is not inside:\n%s", inline)
	}
	p.Click(ID("export"))
	p.Screenshot("export-menu")
	p.Click(ID("export-helm"))
	values := string(p.Downloaded("mine.values.yaml"))
	configMap := string(p.Export("configmap", "mine.configmap.yaml"))
	for name, text := range map[string]string{"helm.values.yaml": values, "map.configmap.yaml": configMap} {
		p.OpenFiles(p.File(name, text))
		stem, _, _ := strings.Cut(name, ".")
		if got := string(p.Export("profile", stem+".yaml")); got != inline || p.Document(profile.KindMIG) != "" {
			t.Errorf("%s opens as:\n%s", name, got)
		}
	}
}
