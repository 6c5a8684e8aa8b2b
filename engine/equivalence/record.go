package equivalence

// record is the part of a benchmark gate record that describes its machine.
type record struct {
	Hardware struct {
		GPU    string `json:"gpu"`
		Driver string `json:"driver"`
	} `json:"hardware"`
	State struct {
		Before struct {
			SMClockMaxMHz *float64 `json:"sm_clock_max_mhz"`
			MemTotalKB    *uint64  `json:"mem_total_kb"`
			Throttle      struct {
				SWThermal    *bool `json:"sw_thermal"`
				HWThermal    *bool `json:"hw_thermal"`
				HWPowerBrake *bool `json:"hw_power_brake"`
			} `json:"throttle_active"`
			Zones []struct {
				TempC *float64 `json:"temp_c"`
			} `json:"chassis_temps_c"`
			Extended struct {
				VBIOS string `json:"vbios"`
			} `json:"extended"`
		} `json:"before"`
		Postcheck *struct {
			Validity string `json:"validity"`
		} `json:"postcheck"`
	} `json:"hardware_state"`
}

func readRecord(data []byte) (Fingerprint, error) {
	var r record
	if err := decode(data, &r); err != nil {
		return Fingerprint{}, err
	}
	before := r.State.Before
	f := Fingerprint{
		GPU: r.Hardware.GPU, VBIOS: before.Extended.VBIOS, SMClockMaxMHz: before.SMClockMaxMHz, MemTotalKB: before.MemTotalKB,
		ThermalAlert: anyActive(before.Throttle.SWThermal, before.Throttle.HWThermal, before.Throttle.HWPowerBrake),
	}
	f.setDriver(r.Hardware.Driver)
	for _, zone := range before.Zones {
		if zone.TempC != nil {
			f.noteZone(*zone.TempC)
		}
	}
	if r.State.Postcheck != nil {
		f.PostcheckValid = new(r.State.Postcheck.Validity == "valid")
	}
	return f, f.checkClock()
}
