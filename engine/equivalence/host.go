package equivalence

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/lazy"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
)

// CollectHost sets the memory and the chassis temperature from a Linux root
// file system. What cannot be read stays as it is.
func (f *Fingerprint) CollectHost(root fs.FS) {
	if meminfo, err := fs.ReadFile(root, "proc/meminfo"); err == nil {
		if kB, err := parseMemory(string(meminfo)); err == nil {
			f.MemTotalKB = &kB
		}
	}
	zones, _ := fs.Glob(root, "sys/class/thermal/thermal_zone*/temp")
	for _, zone := range zones {
		if data, err := fs.ReadFile(root, zone); err == nil {
			if milli, ok := finite(strings.TrimSpace(string(data))); ok {
				f.noteZone(milli / 1000)
			}
		}
	}
}

func finite(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

var (
	memTotal   = lazy.Regexp(`MemTotal:\s*(\d+(?:[.,]\d+)*)`)
	memorySize = lazy.Regexp(`(?i)^(\d+(?:\.\d+)?)\s*(?:([kmgt])i?b?)?$`)
)

// SetMemory sets the host's memory from the text of /proc/meminfo, a number of
// kB, or a size such as "128 GiB". As in that file, units are powers of 1024.
// Blank text changes nothing.
func (f *Fingerprint) SetMemory(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	kB, err := parseMemory(text)
	if err == nil {
		f.MemTotalKB = &kB
	}
	return err
}

func parseMemory(text string) (uint64, error) {
	if line := memTotal().FindStringSubmatch(text); line != nil {
		kB, err := strconv.ParseUint(line[1], 10, 63)
		if err != nil {
			return 0, fmt.Errorf("MemTotal is %s, which is not a whole number of kB", wording.Quote(line[1]))
		}
		return kB, nil
	}
	size := memorySize().FindStringSubmatch(strings.TrimSpace(text))
	if size == nil {
		return 0, fmt.Errorf("%s is no memory size; give kB, a size such as 128GiB, or /proc/meminfo with its MemTotal line",
			wording.Quote(strings.TrimSpace(text)))
	}
	n, _ := strconv.ParseFloat(size[1], 64)
	// No host has under a MiB, so a small bare number was meant in another unit.
	if n *= math.Pow(1024, float64(strings.Index("kmgt", strings.ToLower(size[2])))); n < 1024 || n >= 1<<62 {
		return 0, fmt.Errorf("%s is no host's memory; a bare number counts kB, so add a unit such as GiB", wording.Quote(size[0]))
	}
	return uint64(math.Round(n)), nil
}

// SetChassis sets the chassis temperature to the highest of some numbers: in °C,
// or in thousandths as the thermal zones in sysfs give them. Blank text changes nothing.
func (f *Fingerprint) SetChassis(text string) error {
	var zones Fingerprint
	for word := range strings.FieldsSeq(strings.NewReplacer("°", " ", "C", " ", "c", " ").Replace(bom.Strip(text))) {
		celsius, ok := finite(word)
		if math.Abs(celsius) >= 1000 {
			celsius /= 1000
		}
		if !ok || celsius < -273.15 || celsius >= 1000 {
			return fmt.Errorf("%s is no temperature; give degrees Celsius, such as 45.5", wording.Quote(strings.TrimSpace(text)))
		}
		zones.noteZone(celsius)
	}
	switch {
	case zones.HottestChassisC != nil:
		f.HottestChassisC = zones.HottestChassisC
	case strings.TrimSpace(text) != "":
		return errors.New("the temperature has no number; give degrees Celsius, such as 45.5")
	}
	return nil
}
