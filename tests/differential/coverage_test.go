package differential

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
)

// keyName is a key's path, the same whether the key is written for all GPUs, for one, or in the MIG table.
func keyName(key *profile.Key) string {
	path := strings.TrimPrefix(strings.TrimPrefix(key.Path(), "device_defaults."), "devices[].")
	if strings.HasPrefix(path, "supported_profiles") {
		return "mig." + path
	}
	return path
}

// addKeys adds the names of the keys below one that Mokka reads.
func addKeys(names map[string]bool, parent *profile.Key) {
	for parent.Item != nil {
		parent = parent.Item
	}
	for _, key := range parent.Keys {
		if key.Status == profile.Read {
			names[keyName(key)] = true
			addKeys(names, key)
		}
	}
}

// Only a key that is read can change an NVML answer, and one that is never drawn is never compared.
func TestRandomProfilesDrawEveryKeyThatIsRead(t *testing.T) {
	t.Parallel()
	missing := map[string]bool{}
	addKeys(missing, profile.Format(profile.KindProfile))
	// These two are only checked against nvml_profile, and change no answer.
	delete(missing, "mig.supported_profiles[].slices")
	delete(missing, "mig.supported_profiles[].compute_instances[].slices")
	if len(missing) < 300 {
		t.Fatalf("found only %d keys in the format", len(missing))
	}
	for seed := 0; seed < defaultSeeds && len(missing) > 0; seed++ {
		files := drawNode(t, seed).Files
		for _, doc := range profile.Load(source(files.Profile), source(files.Table)).Documents() {
			for node := range doc.Root.All() {
				if node.Key != nil {
					delete(missing, keyName(node.Key))
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		t.Errorf("no profile has %s", name)
	}
}

// The comparison is worth only as much as the profiles show.
func TestRandomProfilesReachEveryKindOfOutput(t *testing.T) {
	t.Parallel()
	missing := map[string]*regexp.Regexp{}
	for _, pattern := range []string{
		`Attached GPUs +: 1\n`, `Attached GPUs +: 8\n`, "Kepler", "Maxwell", "Pascal", "Volta", "Turing", "Ampere", "Ada", "Hopper", "Blackwell", "Rubin",
		`Product Name +: .{64}`, `Total +: \d{8,} MiB`, `GPU Current Temp +: N/A`, `Type +: G`, `Type +: C\n`, `Type +: M\+C`,
		`Compute Instance ID +: 2`, `No MIG devices found`, `HW Slowdown +: Active`, `DRAM Uncorrectable +: [1-9]`, `Register File +: [1-9]`,
		"GPU is lost", "Host VGPU\n", `State +: Completed`, `\nswitches:`, `\ndevice_links:`, `\ndynamic_metrics:`,
		`License Status +: Unlicensed`, `Expiry: Permanent`, `Expiry: \d{4}-`,
	} {
		missing[pattern] = regexp.MustCompile(pattern)
	}
	indentation := regexp.MustCompile(`\n +`)
	for seed := 0; seed < defaultSeeds && len(missing) > 0; seed++ {
		files := drawNode(t, seed).Files
		text := render(t, files, smi.Layout580, "").Stdout + render(t, files, smi.Layout580, "-q").Stdout + indentation.ReplaceAllString(files.Profile, "\n")
		maps.DeleteFunc(missing, func(_ string, pattern *regexp.Regexp) bool { return pattern.MatchString(text) })
	}
	for pattern := range missing {
		t.Errorf("no profile shows %q", pattern)
	}
}
