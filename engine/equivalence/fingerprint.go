// Package equivalence decides whether two machines count as one box, so that
// speeds measured on one hold for the other.
//
// [Read] makes a [Subject] of a file, and [Judge] holds two of their
// fingerprints to a [Policy].
//
// The rule and the fingerprint's field names are those of the benchmark gate in
// Metrale/metrale-inference. What a side does not report is undecidable, never a pass.
package equivalence

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Fingerprint is what the verdict goes by. A nil or empty field is not reported.
type Fingerprint struct {
	// GPU is the product name.
	GPU string `json:"gpu"`
	// DriverMajor is the first number of the driver's version.
	DriverMajor *uint32 `json:"driver_major"`
	// SMClockMaxMHz is the ceiling of the SM clock.
	SMClockMaxMHz *float64 `json:"sm_clock_max_mhz"`
	// MemTotalKB is the host's memory, never a GPU's.
	MemTotalKB *uint64 `json:"mem_total_kb"`
	// ThermalAlert says whether a thermal slowdown or the power brake is active.
	ThermalAlert *bool `json:"thermal_alert"`
	// HottestChassisC is the host's hottest thermal zone, never a GPU's temperature.
	HottestChassisC *float64 `json:"hottest_chassis_c"`
	// PostcheckValid is the outcome of a gate record's check after its run.
	PostcheckValid *bool `json:"postcheck_valid"`

	// Driver and VBIOS are whole versions, which only an exact policy compares.
	Driver string `json:"driver,omitempty"`
	VBIOS  string `json:"vbios,omitempty"`

	// LostGPUs names the GPUs that read as lost, as in "2, 5". With any, the verdict is undecidable.
	LostGPUs string `json:"lost_gpus,omitempty"`
}

// FromCapture returns what nvidia-smi can tell of a fingerprint. It describes
// GPU 0, except that an alert on any GPU counts.
func FromCapture(c *capture.Capture) Fingerprint {
	f := Fingerprint{GPU: c.Reading(0, "product_name"), VBIOS: c.Reading(0, "vbios_version")}
	f.setDriver(c.DriverVersion())
	if mhz, err := strconv.ParseUint(strings.TrimSuffix(c.Reading(0, "max_clocks.sm_clock"), " MHz"), 10, 32); err == nil {
		f.SMClockMaxMHz = new(float64(mhz))
	}
	var reasons []*bool
	var lost []string
	for gpu := range c.GPUs() {
		if c.Lost(gpu) {
			lost = append(lost, strconv.Itoa(gpu))
		}
		for _, reason := range []string{"sw_thermal_slowdown", "hw_thermal_slowdown", "hw_power_brake_slowdown"} {
			if state := c.Reading(gpu, "clocks_event_reasons.clocks_event_reason_"+reason); state == "Active" || state == "Not Active" {
				reasons = append(reasons, new(state == "Active"))
			}
		}
	}
	f.ThermalAlert, f.LostGPUs = anyActive(reasons...), strings.Join(lost, ", ")
	return f
}

func (f *Fingerprint) setDriver(version string) {
	f.Driver, f.DriverMajor = version, driverMajor(version)
}

func driverMajor(version string) *uint32 {
	numbers, _ := drivers.ParseVersion(strings.TrimSpace(version))
	if len(numbers) == 0 {
		return nil
	}
	return new(uint32(numbers[0]))
}

// anyActive is unknown only if every reason is.
func anyActive(reasons ...*bool) *bool {
	reasons = slices.DeleteFunc(reasons, func(active *bool) bool { return active == nil })
	if len(reasons) == 0 {
		return nil
	}
	return new(slices.ContainsFunc(reasons, func(active *bool) bool { return *active }))
}

func readFingerprint(data []byte) (f Fingerprint, err error) {
	if err := decode(data, &f); err != nil {
		return f, err
	}
	if major := driverMajor(f.Driver); major != nil && f.DriverMajor != nil && *major != *f.DriverMajor {
		return f, fmt.Errorf("driver_major is %d, but driver is %s", *f.DriverMajor, wording.Quote(f.Driver))
	}
	return f, f.checkClock()
}

// checkClock refuses what would pass for want of a positive value to measure the spread by.
func (f *Fingerprint) checkClock() error {
	if f.SMClockMaxMHz != nil && *f.SMClockMaxMHz < 0 {
		return fmt.Errorf("sm_clock_max_mhz is %g, but a clock cannot be negative", *f.SMClockMaxMHz)
	}
	return nil
}

func (f *Fingerprint) noteZone(celsius float64) {
	if f.HottestChassisC == nil || celsius > *f.HottestChassisC {
		f.HottestChassisC = &celsius
	}
}

func decode[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return err
}
