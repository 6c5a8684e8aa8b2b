package engine

import "github.com/boardsmith-dev/boardsmith/engine/nvml"

var getGpmMigSample = calls.add("GpmMigSampleGet", guarded, "gpm.supported", "architecture")

// MigGet is [Device.GpmMigSampleGet].
func (s *GpmSample) MigGet(d *Device, gpuInstance int) nvml.Return {
	return d.GpmMigSampleGet(gpuInstance, s)
}

// GpmMigSampleGet fills a sample with the activity of one GPU instance. Load is
// even across the slices, so an instance is as busy as its GPU and has its
// share of the throughput.
func (d *Device) GpmMigSampleGet(gpuInstance int, sample *GpmSample) nvml.Return {
	s, ret := d.enterGPM(getGpmMigSample)
	if ret != nvml.SUCCESS {
		return ret
	}
	if d.part != nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	if !s.migEnabled() {
		return nvml.ERROR_NOT_SUPPORTED
	}
	return d.fillInstance(sample, s, gpuInstance)
}

func (g *gpu) fillInstance(sample *GpmSample, s *state, id int) nvml.Return {
	live := g.mig.live.Load()
	gi := live.instance(id)
	if gi == nil {
		return nvml.ERROR_INVALID_ARGUMENT
	}
	return g.fill(sample, s, min(float64(gi.row.Slices)/float64(live.table.Slices), 1))
}
