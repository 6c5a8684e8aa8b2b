package generations

import (
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

func TestEveryArchitectureOfTheFormatHasAGeneration(t *testing.T) {
	for value := range nvml.DeviceArchitecture(64) {
		word := profile.ArchitectureFor(value)
		g, found := Of(word)
		if found != (word != "") || g.Architecture != word {
			t.Errorf("architecture %d, %q: got %q, %t", value, word, g.Architecture, found)
		}
		if usual := g.UsualCapability; usual != 0 && (usual < g.MinCapability || usual > g.MaxCapability) {
			t.Errorf("%s: the usual compute capability, %d, is outside its own range", word, usual)
		}
	}
	if g, _ := Of("ada_lovelace"); g.Architecture != "ada" {
		t.Errorf("ada_lovelace is %q, want ada", g.Architecture)
	}
}
