package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Strategy is how GFD and the device plugin present MIG devices.
type Strategy string

// The MIG strategies.
const (
	StrategyNone   Strategy = "none"
	StrategySingle Strategy = "single"
	StrategyMixed  Strategy = "mixed"
)

// Strategies lists them, the default first.
func Strategies() []Strategy { return []Strategy{StrategyNone, StrategySingle, StrategyMixed} }

// ParseStrategy reads the name of a strategy.
func ParseStrategy(name string) (Strategy, error) {
	if !slices.Contains(Strategies(), Strategy(name)) {
		return "", fmt.Errorf("the MIG strategy is %s; it has to be none, single or mixed", wording.Quote(name))
	}
	return Strategy(name), nil
}

// Sharing is how several pods use one device.
type Sharing string

// The ways of sharing.
const (
	TimeSlicing Sharing = "time-slicing"
	MPS         Sharing = "mps"
)

// The bounds of a shared resource's replicas. The plugin has only the lower one.
const (
	MinReplicas = 2
	MaxReplicas = 1_000_000
)

const (
	resourcePrefix = "nvidia.com/"
	gpuResource    = resourcePrefix + "gpu"
)

// Config is what GFD and the device plugin are started with.
type Config struct {
	Strategy Strategy
	// Sharing is empty if nothing is shared.
	Sharing Sharing
	// RenameShared adds ".shared" to the name of each shared resource.
	RenameShared bool
	Shared       []SharedResource
}

// SharedResource offers each device of a resource several times.
type SharedResource struct {
	// Name is the resource's full name before any renaming.
	Name     string
	Replicas int
	// Span is the entry in the config's file, if it has one.
	Span finding.Span
}

// ResourceName completes a name such as "gpu", and says whether the plugin takes it.
func ResourceName(written string) (name string, valid bool) {
	short := strings.TrimPrefix(written, resourcePrefix)
	malformed := func(part string) bool { return part == "" || !wellFormed(part, lowerAlphanumeric+"-") }
	name = resourcePrefix + short
	return name, len(name) <= maxLabelLength && !slices.ContainsFunc(strings.Split(short, "."), malformed)
}

// advertised returns the entry that the plugin goes by. Entries with one name give ids that
// overlap, so that is the largest. A resource that is not shared has one replica.
func (c Config) advertised(resource string) SharedResource {
	largest := SharedResource{Name: resource, Replicas: 1}
	for _, s := range c.Shared {
		if s.Name == resource && s.Replicas > largest.Replicas {
			largest = s
		}
	}
	return largest
}

// labelledReplicas returns 1 for a resource that is not shared. GFD goes by the first entry for it.
func (c Config) labelledReplicas(resource string) int {
	if at := slices.IndexFunc(c.Shared, func(s SharedResource) bool { return s.Name == resource }); at >= 0 {
		return c.Shared[at].Replicas
	}
	return 1
}

// YAML returns the config as the file that both programs take with --config-file.
func (c Config) YAML() string {
	var out strings.Builder
	fmt.Fprintf(&out, "version: \"v1\"\nflags:\n  migStrategy: %q\n", c.Strategy)
	if len(c.Shared) == 0 {
		return out.String()
	}
	key := "timeSlicing"
	if c.Sharing == MPS {
		key = "mps"
	}
	fmt.Fprintf(&out, "sharing:\n  %s:\n    renameByDefault: %t\n    resources:\n", key, c.RenameShared)
	for _, s := range c.Shared {
		fmt.Fprintf(&out, "      - name: %q\n        replicas: %d\n", s.Name, s.Replicas)
	}
	return out.String()
}

// migResource returns the name under which a strategy offers a MIG device.
func (s Strategy) migResource(d migDevice) string {
	if s == StrategySingle {
		return gpuResource
	}
	return resourcePrefix + "mig-" + d.labelName()
}

// labelName is the device's profile as it stands in labels and resource names.
func (d migDevice) labelName() string { return strings.ReplaceAll(d.name, "+", ".") }
