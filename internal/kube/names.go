package kube

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// architectureNames spells the architectures as go-nvlib does.
var architectureNames = map[nvml.DeviceArchitecture]string{
	nvml.DEVICE_ARCH_KEPLER: "Kepler", nvml.DEVICE_ARCH_MAXWELL: "Maxwell", nvml.DEVICE_ARCH_PASCAL: "Pascal",
	nvml.DEVICE_ARCH_VOLTA: "Volta", nvml.DEVICE_ARCH_TURING: "Turing", nvml.DEVICE_ARCH_AMPERE: "Ampere",
	nvml.DEVICE_ARCH_ADA: "Ada Lovelace", nvml.DEVICE_ARCH_HOPPER: "Hopper", nvml.DEVICE_ARCH_BLACKWELL: "Blackwell",
	nvml.DEVICE_ARCH_RUBIN: "Rubin",
}

// brandNames spells the brands as go-nvlib does.
var brandNames = map[nvml.BrandType]string{
	nvml.BRAND_QUADRO: "Quadro", nvml.BRAND_TESLA: "Tesla", nvml.BRAND_NVS: "NVS", nvml.BRAND_GRID: "Grid",
	nvml.BRAND_GEFORCE: "GeForce", nvml.BRAND_TITAN: "Titan", nvml.BRAND_NVIDIA_VAPPS: "NvidiaVApps",
	nvml.BRAND_NVIDIA_VPC: "NvidiaVPC", nvml.BRAND_NVIDIA_VCS: "NvidiaVCS", nvml.BRAND_NVIDIA_VWS: "NvidiaVWS",
	nvml.BRAND_NVIDIA_CLOUD_GAMING: "NvidiaCloudGaming", nvml.BRAND_QUADRO_RTX: "QuadroRTX", nvml.BRAND_NVIDIA_RTX: "NvidiaRTX",
	nvml.BRAND_NVIDIA: "Nvidia", nvml.BRAND_GEFORCE_RTX: "GeForceRTX", nvml.BRAND_TITAN_RTX: "TitanRTX",
}

func addressingModeName(mode nvml.DeviceAddressingModeType) string {
	switch mode {
	case nvml.DEVICE_ADDRESSING_MODE_HMM:
		return "HMM"
	case nvml.DEVICE_ADDRESSING_MODE_ATS:
		return "ATS"
	default:
		return "None"
	}
}

// family is GFD's word for a GPU's generation. It goes by the compute
// capability only when NVML names no architecture.
func (g *gpu) family() Value {
	if name := architectureNames[g.architecture]; name != "" {
		return Value{strings.ToLower(strings.ReplaceAll(name, " ", "-")), g.from("GetArchitecture")}
	}
	family := "undefined"
	switch major, minor := g.capabilityMajor, g.capabilityMinor; {
	case major == 7 && minor >= 5:
		family = "turing"
	case major == 8 && minor >= 9:
		family = "ada-lovelace"
	case familyByMajor[major] != "":
		family = familyByMajor[major]
	}
	return Value{family, g.from(callCapability)}
}

var familyByMajor = map[int]string{
	1: "tesla", 2: "fermi", 3: "kepler", 5: "maxwell", 6: "pascal", 7: "volta", 8: "ampere", 9: "hopper",
	10: "blackwell", 12: "blackwell", 13: "rubin",
}

const (
	lowerAlphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	alphanumeric      = lowerAlphanumeric + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	labelCharacters   = alphanumeric + "-_."
)

// labelText cleans a name as GFD does: it drops what a label cannot hold, and joins the words with dashes.
func labelText(name string) string {
	kept := strings.Map(func(r rune) rune {
		if r != ' ' && !strings.ContainsRune(labelCharacters, r) {
			return -1
		}
		return r
	}, name)
	return strings.Join(strings.Fields(kept), "-")
}

// wellFormed reports whether text has only the allowed characters, and a letter or digit at each end.
func wellFormed(text, allowed string) bool {
	return strings.Trim(text, allowed) == "" && strings.Trim(text, "-_.") == text
}
