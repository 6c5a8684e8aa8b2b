package smi

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

func readPowerLimit(text string) validity {
	limit, found := leadingFloat(text)
	if !found && text != "" {
		return malformed
	}
	return either(limit >= 0, valid, ignored)
}

func setPowerLimit(c *change) nvml.Return {
	fields := []nvml.FieldValue{
		{FieldId: nvml.FI_DEV_POWER_REQUESTED_LIMIT}, {FieldId: nvml.FI_DEV_POWER_MIN_LIMIT}, {FieldId: nvml.FI_DEV_POWER_MAX_LIMIT},
	}
	c.device.GetFieldValues(fields)
	var limits [3]uint32
	for i, f := range fields {
		if nvml.Return(f.NvmlReturn) != nvml.SUCCESS {
			c.printf("Changing power management limit is not supported in current scope for GPU: %s.\n", c.bus)
			return nvml.SUCCESS
		}
		limits[i] = binary.LittleEndian.Uint32(f.Value[:])
	}
	previous, lowest, highest := limits[0], limits[1], limits[2]

	limit, _ := leadingFloat(c.value)
	shown := strings.Replace(strconv.FormatFloat(float64(limit), 'f', 2, 64), "+Inf", "inf", 1)
	var milliwatts uint32
	if exact := float64(limit) * 1000; exact < math.MaxInt64 {
		milliwatts = uint32(int64(exact))
	}
	if milliwatts < lowest || milliwatts > highest {
		c.printf("Provided power limit %s W is not a valid power limit which should be between %s W and %s W for GPU %s\n",
			shown, watts(lowest), watts(highest), c.bus)
		return nvml.ERROR_INVALID_ARGUMENT
	}
	ret := c.device.SetPowerManagementLimit_v2(&nvml.PowerValue_v2{PowerValueMw: milliwatts})
	if c.avoids(ret) {
		ret = c.device.SetPowerManagementLimit(milliwatts)
	}
	switch ret {
	case nvml.SUCCESS:
		return c.reportTemporary("Power limit for GPU %s was set to %s W from %s W.", c.bus, shown, watts(previous))
	case nvml.ERROR_NOT_SUPPORTED:
		return c.skip("Changing power management limit is not supported for GPU: %s.", c.bus)
	default:
		c.printf("Failed to set power management limit for GPU %s: %s\n", c.bus, errorName(ret))
		return ret
	}
}
