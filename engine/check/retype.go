package check

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

// The functions here write a value of the wrong type as one of the right type.

func fixType(_ *pass, f *finding.Finding, doc *profile.Document) {
	if n := doc.Root.Get(f.Path); n != nil && n.Mismatch() != "" {
		retype(f, n)
	}
}

// retype gives a finding the fix that writes a scalar as its key's type.
func retype(f *finding.Finding, n *profile.Node) {
	if n.Type == profile.Block || n.Type == profile.List || fixLoneMember(f, n) {
		return
	}
	scalar, safe := retyped(n.Key, n.Value), true
	switch {
	case n.Key.Words != nil:
		if scalar, safe = meantWord(n); scalar != "" {
			scalar = quoted(scalar)
		}
	case n.Key.Type == profile.Block:
		if scalar = blockFor(n); scalar == "" {
			f.Message += "; its keys are " + inWords(n.Key.Names())
		}
	case n.Type == profile.Number && n.Key.Type == profile.Integer:
		// A small fraction was read off nvidia-smi or a data sheet, and rounding it would not help.
		larger := fractionUnits[n.Key.Unit]
		if converted := convert(n.Value+larger.unit, n.Key); number(n) < larger.below && converted != "" {
			name := cmp.Or(n.Key.Name, n.Parent.Name)
			f.Message = fmt.Sprintf("%s counts whole %s; for %s %s, write %s", name, n.Key.Unit, n.Value, larger.unit, converted)
			// In 9.984 the point may separate thousands, which is another number unless the units are 1000 apart.
			scalar, safe = converted, !groupedDigits().MatchString(n.Value) || converted == strings.Replace(n.Value, ".", "", 1)
		}
	case n.Key.Unit == pciIDUnit && inJSON(n) && strings.HasPrefix(scalar, "0x"):
		id, _ := strconv.ParseUint(scalar, 0, 32)
		scalar = pciScalar(n, uint32(id))
	case n.Key.Type == profile.List && !strings.Contains(n.Value, ","):
		if item := retyped(n.Key.Item, n.Value); item != "" {
			scalar, safe = "["+item+"]", !strings.ContainsAny(n.Value, ` ;"[]`)
		}
	case n.Parent != nil && n.Parent.Type == profile.List && n.Key.Type == profile.Integer && spacedNumbers(n.Value) != nil:
		// [345 690] has lost a comma, but no clock is as low as the 1 in [1 410].
		numbers, isClock := spacedNumbers(n.Value), n.Key.Unit == "MHz"
		if isClock && len(numbers[0]) == 1 {
			break
		}
		safe = false
		if n.Parent.Flow {
			scalar, safe = strings.Join(numbers, ", "), isClock || !groupedDigits().MatchString(n.Value)
		}
	}
	if scalar != "" {
		rewrite(f, n, scalar)
		markSafeIf(f, safe && !mayFollowDecimalComma(n))
	}
}

// mayFollowDecimalComma reports whether an item of a list may be the rest of the one before it, as in [1,41 GHz].
func mayFollowDecimalComma(n *profile.Node) bool {
	before, found := strings.CutSuffix(n.Document().Text[:n.Span().Start.Offset], ",")
	return found && !n.Quoted && strings.TrimRight(before, "0123456789") != before
}

// spacedNumbers returns the numbers of a text that is several with spaces between, or nil.
func spacedNumbers(text string) []string {
	if numbers := strings.Fields(text); len(numbers) > 1 && strings.Trim(text, "0123456789 ") == "" {
		return numbers
	}
	return nil
}

// fractionUnits gives, by a key's unit, the one in which a figure below some
// bound is written with a fraction.
var fractionUnits = map[string]struct {
	unit  string
	below float64
}{"bytes": {"GiB", 1 << 10}, "MiB": {"GiB", 200}, "mW": {"W", 5000}, "MHz": {"GHz", 20}, "MB/s": {"GB/s", 1000}}

// blockFor returns the block that a scalar is short for, or "" if it is none.
func blockFor(n *profile.Node) string {
	switch numbers := dotted(n.Value); {
	case inJSON(n):
	case n.Key.Name == "compute_capability" && len(numbers) == 2:
		return fmt.Sprintf("{major: %d, minor: %d}", numbers[0], numbers[1])
	case n.Key.Name == "xid" && len(numbers) == 1:
		return fmt.Sprintf("{code: %d}", numbers[0])
	}
	return ""
}

var (
	groupedDigits = lazy.Regexp(`^(\d{1,3}(?:[,.' ]\d{3})+)( ?\pL+)?$`)
	hexID         = lazy.Regexp(`^(?i)(?:0x)?([0-9a-f]{8}|[0-9a-f]{4})$`)
	lspciID       = lazy.Regexp(`^(?i)([0-9a-f]{4}):([0-9a-f]{4})$`)
)

// retyped returns text as a scalar of key's type, or "" if its meaning is unclear.
func retyped(key *profile.Key, text string) string {
	switch key.Type {
	case profile.String:
		if key.Limit == 0 || len(text) <= key.Limit {
			return quoted(text)
		}
	case profile.Boolean:
		switch strings.ToLower(text) {
		case "true", "1", "yes", "on", "enabled":
			return "true"
		case "false", "0", "no", "off", "disabled":
			return "false"
		}
	case profile.Integer, profile.Number:
		return asNumber(key, strings.TrimRight(strings.TrimSpace(text), ",;"))
	}
	return ""
}

func asNumber(key *profile.Key, text string) string {
	if key.Unit == pciIDUnit {
		if match := lspciID().FindStringSubmatch(text); match != nil {
			return "0x" + strings.ToUpper(match[2]+match[1])
		}
		if match := hexID().FindStringSubmatch(text); match != nil {
			return "0x" + match[1]
		}
	}
	if key.Unit == "lanes" {
		text = strings.TrimPrefix(text, "x")
	}
	if match := groupedDigits().FindStringSubmatch(text); match != nil {
		text = ungrouped(match[1]) + match[2]
	}
	value, err := strconv.ParseFloat(cmp.Or(convert(text, key), text), 64)
	if whole, hexErr := strconv.ParseUint(text, 0, 32); err != nil && hexErr == nil {
		value, err = float64(whole), nil
	}
	if err != nil || !(value >= key.Min && value <= key.Max && math.Abs(value) < 1<<53) || key.Limit > 0 && value > float64(key.Limit) {
		return ""
	}
	if key.Type == profile.Integer {
		if least, greatest := key.Bounds(); value != math.Trunc(value) || value < float64(least) || value > float64(greatest) {
			return ""
		}
	}
	return digits(value)
}

// ungrouped removes the separators of thousands from a number. A single point is a decimal point.
func ungrouped(digits string) string {
	if strings.Count(digits, ".") > 1 {
		digits = strings.ReplaceAll(digits, ".", "")
	}
	return strings.NewReplacer(",", "", "'", "", " ", "").Replace(digits)
}
