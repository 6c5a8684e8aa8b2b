package smi

import (
	"fmt"
	"strconv"
)

// The units.
const (
	unitMiB     = " MiB"
	unitPercent = " %"
	unitWatts   = " W"
	unitMHz     = " MHz"
	unitCelsius = " C"
	unitMicros  = " us"
	unitMillis  = " ms"
	unitSeconds = " seconds"
	unitRate    = " W/s"
)

type integer interface {
	~int | ~int32 | ~uint8 | ~uint32 | ~uint64
}

func verbatim(text string) string { return text }

func decimal[T integer](n T) string {
	if n < 0 {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatUint(uint64(n), 10)
}

// unsigned prints what go-nvml types as int and C as unsigned.
func unsigned(n int) string { return decimal(uint32(n)) }

// words names the values of an enum from 0. Others are "Unknown".
func words[T integer](names ...string) func(T) string {
	return func(n T) string {
		if uint64(n) < uint64(len(names)) && names[n] != "" {
			return names[n]
		}
		return "Unknown"
	}
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func enabled[T integer](n T) string { return either(n != 0, "Enabled", "Disabled") }

func yesNo[T integer](n T) string { return either(n != 0, "Yes", "No") }

const mebibyte = 1 << 20

func mibDown(bytes uint64) string { return decimal(bytes / mebibyte) }

func mibUp(bytes uint64) string { return decimal((bytes + mebibyte - 1) / mebibyte) }

// watts divides in single precision, which decides how x.xx5 rounds.
func watts(milliwatts uint32) string {
	return strconv.FormatFloat(float64(float32(milliwatts)/1000), 'f', 2, 64)
}

func signed32(bits uint64) string { return decimal(int32(bits)) }

func hex64(n uint64) string { return fmt.Sprintf("0x%016x", n) }
