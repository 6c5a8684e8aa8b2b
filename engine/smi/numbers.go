package smi

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Numbers on the command line, read as the C library reads them.

// cSpace is what C's number parsers skip.
const cSpace = " \t\n\v\f\r"

// leadingNumber reads as much of a number as C's strtol does, in base 10 or,
// for 0, in the base that its prefix names. Without digits, rest is all of text.
func leadingNumber(text string, base int) (number int64, rest string) {
	digits := strings.TrimLeft(text, cSpace)
	negative := strings.HasPrefix(digits, "-")
	if negative || strings.HasPrefix(digits, "+") {
		digits = digits[1:]
	}
	if base == 0 {
		switch {
		case strings.HasPrefix(digits, "0x"), strings.HasPrefix(digits, "0X"):
			digits, base = digits[2:], 16
		case strings.HasPrefix(digits, "0"):
			base = 8
		default:
			base = 10
		}
	}
	rest = strings.TrimLeft(digits, "0123456789abcdefABCDEF"[:either(base == 16, 22, base)])
	if len(rest) == len(digits) {
		return 0, text
	}
	number, err := strconv.ParseInt(digits[:len(digits)-len(rest)], base, 64)
	if err != nil {
		return either[int64](negative, math.MinInt64, math.MaxInt64), rest
	}
	return either(negative, -number, number), rest
}

// wholeNumber is leadingNumber for a text that has to be a number and no more.
func wholeNumber(text string, base int) (int64, bool) {
	number, rest := leadingNumber(text, base)
	return number, text != "" && rest == ""
}

// parseIndex reads a GPU's index: a whole number in any base, with no minus sign.
func parseIndex(text string) (int64, bool) {
	number, whole := wholeNumber(text, 0)
	return number, whole && !strings.Contains(text, "-")
}

// leadingFloat reads as much of a number as C's strtof does.
func leadingFloat(text string) (number float32, found bool) {
	text, _, _ = strings.Cut(strings.TrimLeft(text, cSpace), "_") // Go alone allows one in a number.
	const longest = 64
	for end := min(len(text), longest); end > 0; end-- {
		// Go alone needs an exponent in hexadecimal.
		for _, exponent := range []string{"", "p0"} {
			if parsed, err := strconv.ParseFloat(text[:end]+exponent, 32); err == nil || errors.Is(err, strconv.ErrRange) {
				return float32(parsed), true
			}
		}
	}
	return 0, false
}
