package profile

import (
	"math"
	"strconv"
	"strings"
)

// resolvePlain says what YAML 1.1, as Mokka's reader knows it, makes of an
// unquoted scalar. The node parser follows YAML 1.2, where `on` is text.
// For a number or boolean it also returns the form that reaches JSON.
func resolvePlain(value string) (Type, string) {
	switch value {
	case "", "~", "null", "Null", "NULL":
		return Null, ""
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return Boolean, "true"
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Boolean, "false"
	case ".nan", ".NaN", ".NAN":
		return Number, "NaN"
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return Number, "+Inf"
	case "-.inf", "-.Inf", "-.INF":
		return Number, "-Inf"
	}
	if strings.IndexAny(value, "+-.0123456789") != 0 {
		return String, ""
	}
	if value[0] != '.' {
		value = strings.ReplaceAll(value, "_", "")
		if n, err := strconv.ParseInt(value, 0, 64); err == nil {
			return Integer, strconv.FormatInt(n, 10)
		}
		if n, err := strconv.ParseUint(value, 0, 64); err == nil {
			return Integer, strconv.FormatUint(n, 10)
		}
		if strings.Trim(value, "+-.0123456789eE") != "" {
			return String, "" // ParseFloat would take hex floats and "+Inf"
		}
	}
	if f, err := strconv.ParseFloat(value, 64); err == nil {
		return Number, strconv.FormatFloat(f, 'f', -1, 64)
	}
	return String, ""
}

// Text returns what a text key gets from the scalar. That differs from Value
// where it was read as a number or boolean first: 550.120 gives "550.12".
func (n *Node) Text() string {
	switch {
	case n == nil || n.Type == Null:
		return ""
	case n.Type == Number:
		f, _ := n.Float()
		return strconv.FormatFloat(f, 'g', -1, 32)
	case n.canonical != "":
		return n.canonical
	}
	return n.Value
}

// Float returns the value of a number, or false if the node is not one.
func (n *Node) Float() (float64, bool) {
	if n == nil || n.Type != Integer && n.Type != Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(n.canonical, 64)
	return f, err == nil
}

func (n *Node) finite() bool {
	if n.Type != Number {
		return true
	}
	f, _ := n.Float()
	return !math.IsNaN(f) && !math.IsInf(f, 0)
}
