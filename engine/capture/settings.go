package capture

import (
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

// settings holds values by their paths below some block, as in "power.max_limit_mw".
type settings map[string]profile.Value

// block returns the settings at and below a key, under their whole paths.
func (s settings) block(key string) settings {
	block := settings{}
	for path, value := range s {
		if path == key || strings.HasPrefix(path, key+".") {
			block[path] = value
		}
	}
	return block
}

// text returns a setting as YAML on one line, or "" if it is absent.
func (s settings) text(path string) string {
	if value, ok := s[path]; ok {
		return strings.TrimSpace(value.Inline().String())
	}
	return ""
}

func (s settings) address() pciaddr.Address {
	address, _ := pciaddr.Parse(strings.Trim(s.text("pci.bus_id"), `"`))
	return address
}
