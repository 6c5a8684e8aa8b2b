package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciids"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestAPCIIDIsHeldToTheNameOrElseTheArchitecture(t *testing.T) {
	const h100 = "pci: {device_id: 0x233010DE}}"
	for _, c := range []struct{ body, want, fix string }{
		{`{name: NVIDIA GB200, ` + h100, `belongs to the H100 80GB HBM3, but this GPU is named "NVIDIA GB200"`, "Write 0x294110DE"},
		{`{name: NVIDIA H100 NVL, ` + h100, "write its own, 0x232110DE", "Write 0x232110DE"},
		{`{name: Mock NVIDIA H100 NVL 94GB, ` + h100, "write its own, 0x232110DE", "Write 0x232110DE"},
		{`{name: RTX 6000 Ada Generation, architecture: ada, pci: {device_id: 0x2BB510DE}}`, "(blackwell), but this GPU is ada", ""},
		{`{name: H200 PCIe, architecture: hopper, pci: {device_id: 0x233B10DE}}`, "", ""},
		{`{name: Our H200 prototype, ` + h100, "write its own id", ""},
		{`{name: Prototype, architecture: blackwell, ` + h100, "(hopper), but this GPU is blackwell", ""},
		{`{name: NVIDIA H100 80GB HBM3, ` + h100 + "\ndevices: [{index: 0}, {index: 1, name: Tesla T4}]", `is named "Tesla T4"`, ""},
		{`{name: Prototype, architecture: hopper, ` + h100, "", ""},
		{`{name: Mock H100, ` + h100, "", ""},
		{`{name: NVIDIA H100 80GB HBM3, architecture: ampere, ` + h100, "", ""},
		{`{name: NVIDIA B200, pci: {device_id: 0x234010DE}}`, "", ""},
		{`{name: Tesla T4, ` + h100 + "\ndevices: [{index: 0, pci: {device_id: 0x1EB810DE}}]", "", ""},
	} {
		found := slices.DeleteFunc(Run(profileInput(head+"\ndevice_defaults: "+c.body)).Findings, func(f finding.Finding) bool {
			return f.Rule != pciIDBoard.ID
		})
		var fix string
		if len(found) > 0 && found[0].Fix != nil {
			fix = found[0].Fix.Title
		}
		if len(found) != min(len(c.want), 1) || !strings.Contains(listed(found), c.want) || fix != c.fix {
			t.Errorf("%s: want %q with the fix %q, got %q and:%s", c.body, c.want, c.fix, fix, listed(found))
		}
	}
}

func TestTheBuiltInBoardsAreKnownByTheirIDs(t *testing.T) {
	for _, board := range profiles.Boards() {
		gpu := Run(profileInput(board.Profile)).Board.Profile.GPUs()[0]
		if gpu.PCI == nil || gpu.PCI.DeviceID == 0 {
			continue
		}
		known, _ := pciids.Of(gpu.PCI.DeviceID)
		if !slices.Equal(productWords(known.Name), productWords(gpu.Name)) || known.Architecture.NVML() != gpu.Architecture.NVML() {
			t.Errorf("%s is known as %+v", board.Name, known)
		}
	}
}
