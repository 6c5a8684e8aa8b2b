package smi

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var computeModeWords = []string{"DEFAULT", exclusiveThread, "PROHIBITED", "EXCLUSIVE_PROCESS"}

// exclusiveThread is a word that draws a warning from any setter.
const exclusiveThread = "EXCLUSIVE_THREAD"

func setComputeMode(c *change, mode nvml.ComputeMode) nvml.Return {
	if mode == nvml.COMPUTEMODE_EXCLUSIVE_THREAD {
		return c.skip("Exclusive_Thread was deprecated! Use value 3:Exclusive_Process instead.")
	}
	switch current, ret := c.device.GetComputeMode(); {
	case ret != nvml.SUCCESS:
		return c.unable(ret, "determine current compute mode")
	case current == mode:
		c.printf("Compute mode is already set to %s for GPU %s.\n", computeModeWords[mode], c.bus)
		return nvml.SUCCESS
	}
	if ret := c.device.SetComputeMode(mode); ret != nvml.SUCCESS {
		return c.unable(ret, "set the compute mode")
	}
	c.printf("Set compute mode to %s for GPU %s.\n", computeModeWords[mode], c.bus)
	return nvml.SUCCESS
}

func setAccounting(c *change, mode nvml.EnableState) nvml.Return {
	switch current, ret := c.device.GetAccountingMode(); {
	case ret != nvml.SUCCESS:
		return c.unable(ret, "determine current Accounting Mode")
	case current == mode:
		c.printf("Accounting Mode is already %s for GPU %s.\n", enabled(mode), c.bus)
		return nvml.SUCCESS
	}
	ret := c.device.SetAccountingMode(mode)
	if ret == nvml.SUCCESS {
		return c.reportTemporary("%s Accounting Mode for GPU %s.", enabled(mode), c.bus)
	}
	if ret == nvml.ERROR_NOT_SUPPORTED && c.migEnabled() {
		c.printf("Setting accounting mode to %s is not supported on a MIG-enabled device.\n", enabled(mode))
	}
	return c.unable(ret, "set Accounting Mode")
}

func clearAccounted(c *change) nvml.Return {
	if ret := c.device.ClearAccountingPids(); ret != nvml.SUCCESS {
		return c.unable(ret, "clear Accounted PIDs")
	}
	c.printf("Cleared Accounted PIDs for GPU %s.\n", c.bus)
	return nvml.SUCCESS
}

// resetGPUs resets all of the GPUs, or none.
func (s *session) resetGPUs(gpus []*target) {
	var devices []*engine.Device
	computeOnly := false
	for _, gpu := range gpus {
		bus := busID.take(gpu)
		current, pending, _ := gpu.device.GetGpuOperationMode()
		switch {
		case gpu.isVGPUGuest():
			s.fail(exitStatus(nvml.ERROR_NOT_SUPPORTED), "GPU Reset couldn't run because GPU %s is in vGPU mode.\n", bus)
			return
		case current != pending:
			s.fail(statusOther, "GPU Reset couldn't run because there is a GPU Operation Mode change in flight for GPU %s. "+
				"Please reboot your system.\n", bus)
			return
		}
		devices, computeOnly = append(devices, gpu.device), computeOnly || current == nvml.GOM_COMPUTE
	}
	if computeOnly {
		for _, gpu := range gpus {
			s.fail(exitStatus(nvml.ERROR_NOT_SUPPORTED), "Resetting GPU %s is not supported.\n", busID.take(gpu))
		}
		return
	}
	if ret := s.node.DeviceResetGpus(devices); ret != nvml.SUCCESS {
		s.failCall(ret, "GPU reset unavailable")
		return
	}
	for _, gpu := range gpus {
		s.printf("GPU %s was successfully reset.\n", busID.take(gpu))
	}
	s.print("All done.\n")
}
