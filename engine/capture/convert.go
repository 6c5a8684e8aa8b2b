package capture

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

var (
	versionNumber = lazy.Regexp(`^\d{1,4}(\.\d{1,4}){1,3}$`)
	// quantity allows the decimal comma that some locales give.
	quantity = lazy.Regexp(`^(-?\d{1,18}(?:[.,]\d{1,3})?) ?([^\d\s.,]\S*)?$`)
)

// deviceKey returns the format's key for a path below an entry of devices.
func deviceKey(path string) *profile.Key {
	return profile.Format(profile.KindProfile).Get("devices[]." + path)
}

// convert returns a reading as the value of a key, or false if the key cannot take it.
func convert(text string, key *profile.Key) (profile.Value, bool) {
	switch {
	case key.Words != nil:
		word, ok := wordFor(text, key.Words)
		return profile.Text(word), ok
	case key.Type == profile.String && key.Unit == "%":
		percent, ok := amount(text, key.Unit)
		return profile.Text(strconv.FormatInt(percent, 10)), ok && percent >= 0
	case key.Type == profile.String:
		return profile.Text(text), key.Limit == 0 || len(text) <= key.Limit
	case key.Type == profile.Boolean:
		set, ok := truth(text)
		return profile.ValueOf(set), ok
	case key.Unit == "PCI id":
		id, err := strconv.ParseUint(text, 16, 32)
		return profile.Plain(fmt.Sprintf("0x%08X", id)), err == nil
	}
	n, ok := amount(text, key.Unit)
	least, greatest := key.Bounds()
	ok = ok && n >= least && (n < 0 || uint64(n) <= greatest) && float64(n) >= key.Min && float64(n) <= key.Max
	return profile.ValueOf(n), ok && (key.Limit == 0 || n <= int64(key.Limit))
}

// amount returns a quantity such as "49.68 W" in a unit of the format.
func amount(text, unit string) (int64, bool) {
	cells := quantity().FindStringSubmatch(text)
	if cells == nil {
		return 0, false
	}
	var scale float64
	switch {
	case unit == "bytes" && cells[2] == "MiB" && !strings.Contains(cells[1], ","): // 81,559 is no fraction
		scale = 1 << 20
	case unit == "mW" && cells[2] == "W":
		scale = 1000
	case unit == "bytes" || unit == "mW":
		return 0, false
	default:
		n, err := strconv.ParseInt(cells[1], 10, 64)
		return n, err == nil
	}
	n, _ := strconv.ParseFloat(strings.Replace(cells[1], ",", ".", 1), 64)
	return int64(math.Round(n * scale)), math.Abs(n*scale) < 1<<53
}

func truth(text string) (set, ok bool) {
	switch strings.ToLower(text) {
	case "active", "yes", "true", "degraded":
		return true, true
	case "not active", "no", "false", "full":
		return false, true
	}
	return false, false
}

// spellings holds the format's words where they are not nvidia-smi's in lower case.
var spellings = map[string]string{
	"yes": "enabled", "no": "disabled", "pass-through": "passthrough", "low_double_precision": "low_dp", "ada_lovelace": "ada",
	"incorrect_system_guid": "incorrect_sysguid", "incorrect_chassis_serial_number": "incorrect_chassis_sn",
	"insufficient_nvlink_resources": "insufficient_nvlinks", "incompatible_gpu_firmware": "incompatible_gpu_fw",
}

func wordFor(text string, words *profile.Vocabulary) (string, bool) {
	word := strings.ReplaceAll(strings.ToLower(text), " ", "_")
	if spelled, ok := spellings[word]; ok {
		word = spelled
	}
	if words.Has(word) {
		return word, true
	}
	return text, words.Has(text)
}
