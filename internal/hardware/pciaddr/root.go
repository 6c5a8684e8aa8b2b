package pciaddr

import "github.com/boardsmith-dev/boardsmith/internal/lazy"

// DefaultRoot is the root complex of a device that none lists.
const DefaultRoot = "pci0000:00"

var rootName = lazy.Regexp(`^pci[[:xdigit:]]{4,8}:[[:xdigit:]]{2}$`)

// IsRoot reports whether name has the form of a root complex's name in sysfs.
func IsRoot(name string) bool { return rootName().MatchString(name) }
