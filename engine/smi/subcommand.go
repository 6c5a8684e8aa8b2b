package smi

import (
	"math"
	"strconv"
	"strings"
)

// subcommand completes the description of a subcommand with what all of them
// share. unsimulated names the real program's other options.
func subcommand(c command, unsimulated string) command {
	run := c.run
	c.options = append(c.options, optionHelp)
	c.stray = func(s *session, arg string) {
		if among(unsimulated, arg) {
			s.notSimulated(c.word + " " + arg)
		} else {
			s.fail(statusUsage, "Option \"%s\" is not recognized.\n", arg)
		}
	}
	c.run = func(s *session, line commandLine) {
		if len(line) == 0 || line.has(optionHelp) {
			s.subcommandHelp(c)
		} else {
			run(s, line)
		}
	}
	return c
}

func (s *session) subcommandHelp(c command) {
	s.describe(c)
	s.printf("\nNVIDIA's other options of %s are not simulated.\n", c.word)
}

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
