//go:build !js

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestImportACaptureAndCompareWithIt(t *testing.T) {
	const uuid = "GPU-5ec2e75e"
	gb200, _ := profiles.Lookup("gb200")
	node, err := engine.New(profile.Load(
		profile.Source{Name: "a.yaml", Data: []byte(strings.ReplaceAll(gb200.Profile, "GPU-294110de", uuid))},
		profile.Source{Name: "a.mig.yaml", Data: []byte(gb200.Table)}), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	xml := smi.Run(node, []string{"-q", "-x"}, smi.Options{}).Stdout

	p := Open(t)
	p.Click(ID("boards"))
	p.Screenshot("boards")
	p.Click(ID("import-begin"))
	p.WaitText(ID("import"), "nvidia-smi -q -x")
	p.Screenshot("guide")
	p.Paste(".cm-content", xml[:5000])
	p.WaitText("body", "the XML is cut off in GPU 0")

	p.Drop(p.File("tray.xml", string(profile.UTF16LE.Bytes("\uFEFFPS> nvidia-smi -q -x\r\n"+xml))))
	p.WaitText(ID("smi-output"), "NVIDIA GB200")
	p.WaitText(ID("import-report"), "made-up values stand in for UUIDs")
	p.Paste("body", "GPU 0: NVIDIA GB200 (UUID: GPU-0)\n\t Link 0: 50 GB/s\n")
	p.WaitDocument(profile.KindProfile, "bandwidth_per_link_mbps: 50000")
	p.Screenshot("report")
	if strings.Contains(p.Document(profile.KindProfile), uuid) {
		t.Error("the UUIDs were kept unasked")
	}
	p.Click(ID("import-keep"))
	p.WaitDocument(profile.KindProfile, uuid)
	p.Replace(profile.KindProfile, "version:", "# mine\nversion:")
	p.Click(ID("import-keep"))
	p.Wait(`(uuid) => { const kept = JSON.stringify(localStorage); return kept.includes("# mine") && !kept.includes(uuid) }`, uuid)
	p.Click(ID("import-close"))

	p.Replace(profile.KindProfile, "sm_max: 2062", "sm_max: 2200")
	p.Replace(profile.KindProfile, "97.00.B9", "97.00.11")
	p.Click(ID("tab-compare"))
	p.WaitText(ID("compare-verdict"), "1 mismatch, 2 undecidable")
	p.Screenshot("compare")
	p.Click(`[aria-label="Adopt the capture's Max Clocks / SM"]`)
	p.WaitDocument(profile.KindProfile, "sm_max: 2062")
	p.Fill(ID("compare-a-memory"), "960 GiB")
	p.Fill(ID("compare-b-memory"), "MemTotal: 1002000000 kB\nMemFree: 5 kB")
	p.Fill(ID("compare-a-chassis"), "41")
	p.Fill(ID("compare-b-chassis"), "47.5")
	p.WaitText(ID("compare-verdict"), "One box")
	p.Scheme("dark")
	p.Screenshot("one-box")

	p.Fill(ID("compare-b-paste"), `{"hardware": {"gpu": "NVIDIA GB10", "driver": "580.95.05"}}`)
	p.WaitText(ID("compare-verdict"), "1 mismatch, 4 undecidable")
	if got := Eval[string](p, `(s) => document.querySelector(s).value`, ID("compare-b-paste")); got != "" {
		t.Errorf("the field keeps what was read: %q", got)
	}
	p.Resize(390, 800)
	p.Screenshot("narrow")
}

func TestASideWithNoMachineAsksForOne(t *testing.T) {
	p := Open(t)
	p.Click(ID("tab-compare"))
	p.WaitText(ID("compare-b")+" :checked", "Choose")
	p.Fill(ID("compare-b-paste"), "no")
	if p.Press("pe"); p.Value(ID("compare-b-paste")) != "nope" {
		t.Errorf("text that cannot be read is not left to be fixed: %q", p.Value(ID("compare-b-paste")))
	}
	if p.Insert("again\nno"); p.Value(ID("compare-b-paste")) != "again\nno" {
		t.Errorf("a second try is added to the first: %q", p.Value(ID("compare-b-paste")))
	}
	p.Screenshot("empty")

	p.Click(ID("compare-b-file"))
	p.OpenFiles(p.File("opened.yaml", small))
	p.WaitDocument(profile.KindProfile, small)
	p.Do(chromedp.SetUploadFiles(chromedp.CSS(ID("choose-file")), []string{p.File("chosen.yaml", small)}))
	p.WaitText(ID("compare-b")+" :checked", "chosen.yaml")
}

func TestTheBoardPickerHasScenarios(t *testing.T) {
	p := Open(t)
	p.Click(ID("boards"))
	p.Click(ID("board-mixed-mig"))
	p.WaitText(ID("smi-output"), "MIG devices")
}
