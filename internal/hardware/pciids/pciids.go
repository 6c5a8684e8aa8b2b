// Package pciids says which data-centre board a PCI device id belongs to.
// The ids are those in captures of real machines and in the PCI ID Repository.
package pciids

import (
	"slices"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// Board is one product.
type Board struct {
	// Name is what nvidia-smi calls it, without "NVIDIA" or "Tesla".
	Name string
	// Model is the word, in lower case, that all its variants have in their names.
	Model        string
	Architecture profile.Architecture
	// IDs are its device ids with the vendor in the low half, the most common first.
	IDs []uint32
}

// All returns the known boards.
func All() []Board {
	return []Board{
		{"K80", "k80", "kepler", []uint32{0x102D10DE}},
		{"P100-PCIE-16GB", "p100", "pascal", []uint32{0x15F810DE}},
		{"P100-SXM2-16GB", "p100", "pascal", []uint32{0x15F910DE}},
		{"V100-SXM2-16GB", "v100", "volta", []uint32{0x1DB110DE, 0x1DF510DE}},
		{"V100-SXM2-32GB", "v100", "volta", []uint32{0x1DB510DE}},
		{"V100-PCIE-16GB", "v100", "volta", []uint32{0x1DB410DE}},
		{"V100-PCIE-32GB", "v100", "volta", []uint32{0x1DB610DE}},
		{"T4", "t4", "turing", []uint32{0x1EB810DE}},
		{"A100-SXM4-40GB", "a100", "ampere", []uint32{0x20B010DE}},
		{"A100-SXM4-80GB", "a100", "ampere", []uint32{0x20B210DE}},
		{"A100-PCIE-40GB", "a100", "ampere", []uint32{0x20F110DE, 0x20B110DE}},
		{"A100 80GB PCIe", "a100", "ampere", []uint32{0x20B510DE}},
		{"A800-SXM4-80GB", "a800", "ampere", []uint32{0x20F310DE}},
		{"A800 80GB PCIe", "a800", "ampere", []uint32{0x20F510DE}},
		{"A30", "a30", "ampere", []uint32{0x20B710DE}},
		{"A40", "a40", "ampere", []uint32{0x223510DE}},
		{"A10", "a10", "ampere", []uint32{0x223610DE}},
		{"A10G", "a10g", "ampere", []uint32{0x223710DE}},
		{"L4", "l4", "ada", []uint32{0x27B810DE}},
		{"L20", "l20", "ada", []uint32{0x26BA10DE, 0x26B710DE}},
		{"L40", "l40", "ada", []uint32{0x26B510DE}},
		{"L40S", "l40s", "ada", []uint32{0x26B910DE}},
		{"H100 80GB HBM3", "h100", "hopper", []uint32{0x233010DE}},
		{"H100 PCIe", "h100", "hopper", []uint32{0x233110DE}},
		{"H100 NVL", "h100", "hopper", []uint32{0x232110DE}},
		{"H800", "h800", "hopper", []uint32{0x232410DE}},
		{"H800 PCIe", "h800", "hopper", []uint32{0x232210DE}},
		{"H20", "h20", "hopper", []uint32{0x232910DE}},
		{"H200", "h200", "hopper", []uint32{0x233510DE}},
		{"H200 NVL", "h200", "hopper", []uint32{0x233B10DE}},
		{"GH200 480GB", "gh200", "hopper", []uint32{0x234210DE}},
		{"GH200 144G HBM3e", "gh200", "hopper", []uint32{0x234810DE}},
		{"B200", "b200", "blackwell", []uint32{0x290110DE}},
		{"B300 SXM6 AC", "b300", "blackwell", []uint32{0x318210DE}},
		{"GB200", "gb200", "blackwell", []uint32{0x294110DE}},
		{"GB300", "gb300", "blackwell", []uint32{0x31C210DE, 0x31C310DE}},
		{"GB10", "gb10", "blackwell", []uint32{0x2E1210DE}},
		{"RTX PRO 6000 Blackwell Server Edition", "6000", "blackwell", []uint32{0x2BB510DE}},
	}
}

// Of returns the board that has a device id, or false if none is known to.
func Of(id uint32) (Board, bool) {
	for _, board := range All() {
		if slices.Contains(board.IDs, id) {
			return board, true
		}
	}
	return Board{}, false
}
