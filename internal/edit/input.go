package edit

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// scales gives, for a key's unit, the other units that may be typed.
var scales = map[string]map[string]int64{
	"bytes": {"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30},
	"MiB":   {"gib": 1 << 10, "gi": 1 << 10},
	"mW":    {"w": 1000},
}

// ParseValue turns what was typed for a key into YAML.
func ParseValue(key *profile.Key, typed string) (profile.Value, error) {
	switch key.Type {
	case profile.String:
		return profile.Text(typed), nil
	case profile.List:
		var items []profile.Value
		for part := range strings.SplitSeq(strings.Trim(typed, "[] "), ",") {
			if part = strings.Trim(part, `" `); part == "" {
				continue
			}
			item, err := ParseValue(key.Item, part)
			if err != nil {
				return item, err
			}
			items = append(items, item)
		}
		return profile.ListOf(items...).Inline(), nil
	case profile.Boolean:
		on, err := strconv.ParseBool(typed)
		if err != nil {
			return profile.Value{}, fmt.Errorf("%s is neither true nor false", wording.Quote(typed))
		}
		return profile.ValueOf(on), nil
	case profile.Number:
		number, err := strconv.ParseFloat(strings.TrimSpace(typed), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return profile.Value{}, fmt.Errorf("%s is not a number", wording.Quote(typed))
		}
		return profile.ValueOf(number), nil
	}
	return parseInteger(key, typed)
}

// parseInteger reads a whole number, in hex if it starts with 0x, and in the
// key's unit unless it names one that converts.
func parseInteger(key *profile.Key, typed string) (profile.Value, error) {
	digits, scale := strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(typed)), int64(1)
	hex := strings.HasPrefix(digits, "0x")
	if !hex {
		digits = strings.TrimSuffix(digits, strings.ToLower(key.Unit))
		bare := strings.TrimRight(digits, "abcdefghijklmnopqrstuvwxyz")
		if factor := scales[key.Unit][digits[len(bare):]]; factor > 0 {
			digits, scale = bare, factor
		}
	}
	// big.Rat would also take fractions and exponents, and a large exponent is slow.
	ok := hex && !strings.ContainsAny(digits, "p./") || strings.Trim(digits, "-.0123456789") == ""
	number := new(big.Rat)
	if ok {
		_, ok = number.SetString(digits)
	}
	if !ok || !number.Mul(number, big.NewRat(scale, 1)).IsInt() {
		return profile.Value{}, fmt.Errorf("%s is not a whole number%s", wording.Quote(typed), unitAdvice(key.Unit))
	}
	least, greatest := key.Bounds()
	whole := number.Num()
	if whole.Cmp(big.NewInt(least)) < 0 || whole.Cmp(new(big.Int).SetUint64(greatest)) > 0 {
		return profile.Value{}, fmt.Errorf("%s is outside %d to %d", wording.Quote(typed), least, greatest)
	}
	if hex {
		return profile.Plain("0x" + strings.ToUpper(digits[2:])), nil
	}
	return profile.Plain(whole.String()), nil
}

func unitAdvice(unit string) string {
	switch unit {
	case "":
		return ""
	case "bytes", "MiB":
		return " of " + unit + "; a size such as 24 GiB works too"
	case "mW":
		return " of mW; a figure such as 165 W works too"
	case "PCI id":
		return "; write it like 0x20B710DE"
	}
	return " of " + unit
}
