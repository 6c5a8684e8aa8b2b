package smi

import (
	"fmt"
	"math"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// A guest's licence, for the main report.

var (
	licenseCall      = ask("GetGridLicensableFeatures", (*engine.Device).GetGridLicensableFeatures)
	licenseStateCall = ask("GetGridLicenseState", (*engine.Device).GetGridLicenseState)

	licensedProduct = group("vGPU Software Licensed Product", "vgpu_software_licensed_product",
		row("Product Name", "licensed_product_name", licenseCall.part("product", func(f nvml.GridLicensableFeatures) string {
			return nvml.Text(f.GridLicensableFeatures[0].ProductName[:])
		})),
		row("License Status", "license_status", licenseStateCall.formatted(func(t *target, state uint32) string {
			features, _ := licenseCall.get(t)
			return licenseStatus(state, features.GridLicensableFeatures[0].LicenseExpiry)
		})),
	).when(func(t *target) bool {
		features, ret := licenseCall.get(t)
		return ret == nvml.SUCCESS && features.IsGridLicenseSupported != 0
	})
)

func licenseStatus(state uint32, expiry nvml.GridLicenseExpiry) string {
	until := "N/A"
	switch {
	case state != nvml.GRID_LICENSE_STATE_LICENSED:
		return "Unlicensed"
	case expiry.Status == nvml.GRID_LICENSE_EXPIRY_PERMANENT:
		until = "Permanent"
	case expiry.Status == nvml.GRID_LICENSE_EXPIRY_VALID:
		until = fmt.Sprintf("%d-%d-%d %d:%d:%d GMT", expiry.Year, expiry.Month, expiry.Day, expiry.Hour, expiry.Min, expiry.Sec)
	}
	return "Licensed (Expiry: " + until + ")"
}

// The rows of "vgpu -q" and "vgpu -s -v".

// vgpuRows makes rows about a vGPU or a type. All are explained by the call that listed it.
type vgpuRows struct{ listed value }

// vgpuValue makes a reading of a call's results.
func vgpuValue[T any](r vgpuRows, format func(T) string, call func() (T, nvml.Return)) reading {
	return reading{take: func(*target) value {
		result, ret := call()
		if ret != nvml.SUCCESS {
			return r.listed.failing(ret)
		}
		return r.listed.with(format(result), "")
	}}
}

func (r vgpuRows) text(text string) reading { return fixed(r.listed.with(text, "")) }

// absentRows makes rows for which the library has no answer.
func absentRows(labels ...string) (rows []item) {
	for _, label := range labels {
		rows = append(rows, row(label, "", unavailable("vGPU "+label)))
	}
	return rows
}

var noInstanceID = decimal(uint32(math.MaxUint32))

func vgpuInstanceItems(v engine.VgpuInstance, r vgpuRows) []item {
	kind, _ := v.GetType()
	vm, _, _ := v.GetVmID()
	total, _ := kind.GetFramebufferSize()
	used, _ := v.GetFbUsage()
	encoders, fps, latency, _ := v.GetEncoderStats()
	capture, _ := v.GetFBCStats()
	stats := func(label string, s nvml.FBCStats) item {
		return sessions(label, "", sessionStats{
			r.text(decimal(s.SessionsCount)), r.text(decimal(s.AverageFPS)), r.text(decimal(s.AverageLatency)),
		})
	}
	size := func(bytes uint64) reading { return r.text(mibDown(bytes)).in(unitMiB) }
	return []item{
		row("VM UUID", "", r.text(vm)),
		row("VM Name", "", r.text("")),
		row("vGPU Name", "", vgpuValue(r, verbatim, kind.GetName)),
		row("vGPU Type", "", r.text(decimal(kind.GetID())).signed()),
		row("vGPU UUID", "", vgpuValue(r, verbatim, v.GetUUID)),
		row("MDEV UUID", "", vgpuValue(r, verbatim, v.GetMdevUUID)),
		row("Guest Driver Version", "", vgpuValue(r, verbatim, v.GetVmDriverVersion).unless("Not Available")),
		row("License Status", "", vgpuValue(r, func(l nvml.VgpuLicenseInfo) string {
			return licenseStatus(l.CurrentState, nvml.GridLicenseExpiry(l.LicenseExpiry))
		}, v.GetLicenseInfo)),
		row("GPU Instance ID", "", vgpuValue(r, unsigned, v.GetGpuInstanceId).unless(noInstanceID)),
		record("", absentRows("Placement ID")...),
		row("Accounting Mode", "", vgpuValue(r, enabled, v.GetAccountingMode)),
		row("ECC Mode", "", vgpuValue(r, enabled, v.GetEccMode)),
		record("", absentRows("Accounting Buffer Size")...),
		row("Frame Rate Limit", "", vgpuValue(r, decimal, v.GetFrameRateLimit).signed().in(" FPS")),
		group("PCI", "", row("Bus Id", "", vgpuValue(r, verbatim, v.GetGpuPciId))),
		memoryUsage("FB Memory Usage", "", size(total), size(used), size(total-used)),
		group("Utilization", "", absentRows("Gpu", "Memory", "Encoder", "Decoder", "Jpeg", "Ofa")...),
		stats("Encoder Stats", nvml.FBCStats{SessionsCount: uint32(encoders), AverageFPS: fps, AverageLatency: latency}),
		stats("FBC Stats", capture),
	}
}

// vgpuTypeItems describes a type from the list of those that are "Supported" or "Creatable".
func vgpuTypeItems(kind engine.VgpuTypeId, device *engine.Device, list string, r vgpuRows) []item {
	capability := func(label string, which nvml.VgpuCapability) item {
		has, _ := kind.GetCapabilities(which)
		return row(label, "", r.text(either(has, "True", "False")))
	}
	deviceID, subsystemID, _ := kind.GetDeviceID()
	width, height, _ := kind.GetResolution(0)
	return []item{
		row("Name", "", vgpuValue(r, verbatim, kind.GetName)),
		row("Class", "", vgpuValue(r, verbatim, kind.GetClass)),
		row("GPU Instance Profile ID", "", vgpuValue(r, decimal, kind.GetGpuInstanceProfileId).unless(noInstanceID)),
		row("Max Instances", "", vgpuValue(r, unsigned, func() (int, nvml.Return) { return kind.GetMaxInstances(device) })),
		row("Max Instances Per VM", "", vgpuValue(r, unsigned, kind.GetMaxInstancesPerVm).signed()),
		capability("Multi vGPU Exclusive", nvml.VGPU_CAP_MULTI_VGPU_EXCLUSIVE),
		capability("vGPU Exclusive Type", nvml.VGPU_CAP_EXCLUSIVE_TYPE),
		capability("vGPU Exclusive Size", nvml.VGPU_CAP_EXCLUSIVE_SIZE),
		row("Device ID", "", r.text(fmt.Sprintf("0x%x", deviceID<<16|0x10de))),
		row("Sub System ID", "", r.text(fmt.Sprintf("0x%x", subsystemID))),
		row("FB Memory", "", vgpuValue(r, mibDown, kind.GetFramebufferSize).in(unitMiB)),
		row("Display Heads", "", vgpuValue(r, unsigned, kind.GetNumDisplayHeads).signed()),
		row("Maximum X Resolution", "", r.text(decimal(int32(width)))),
		row("Maximum Y Resolution", "", r.text(decimal(int32(height)))),
		row("Frame Rate Limit", "", vgpuValue(r, decimal, kind.GetFrameRateLimit).signed().in(" FPS")),
		record("", absentRows("Placement Size", list+" Placement IDs")...),
		row("GRID License", "", vgpuValue(r, verbatim, kind.GetLicense)),
	}
}
