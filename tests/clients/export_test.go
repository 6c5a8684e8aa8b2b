//go:build linux

package clients

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/tests/browser"
)

func TestZipExportedFromThePageRunsUnderNvidiaSMI(t *testing.T) {
	machine := nativetest.NewMachine(t, nativetest.Files{})
	smi := nativetest.SMIPath(t, "550")
	board := builtIn(t, "h100")
	page := browser.Open(t)
	page.OpenFiles(page.File("rig.yaml", board.Profile), page.File("rig.mig.yaml", board.Table),
		page.File("overrides.yaml", `devices: {"1": {mig: {mode_current: "enabled", gpu_instances: [{profile: "3g.40gb"}]}}}`))
	page.Replace(profile.KindProfile, "NVIDIA H100 80GB HBM3", "Typed In The Page")
	page.WaitText(browser.ID("smi-output"), "Typed In The Page")

	data := page.Export("zip", "rig.zip")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	// The variables are set as the zip's own note says.
	note, err := os.ReadFile(filepath.Join(dir, "README.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(note)) {
		if setting, ok := strings.CutPrefix(strings.TrimSpace(line), "export "); ok {
			machine.Env = append(machine.Env, strings.NewReplacer(`"`, "", "$PWD", dir).Replace(setting))
		}
	}
	list := succeed(t, machine.Run(smi, "-L"))
	wantEqual(t, "GPUs", strings.Count(list, ": Typed In The Page (UUID: GPU-"), 8)
	wantText(t, list, "000000000001)\nMIG 3g.40gb Device 0:")
}
