package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// ReadConfig reads the device plugin's config file. The error says why the
// plugin would refuse it, and each note names a key that the plugin ignores.
func ReadConfig(data []byte) (config Config, notes []string, err error) {
	text, err := yaml.YAMLToJSON(data)
	if err != nil {
		return Config{}, nil, err
	}
	var r configReader
	config = r.config(text)
	return config, r.notes, r.err
}

// configReader keeps the first error, so that reading need not stop for it.
type configReader struct {
	notes []string
	err   error
}

// block is a mapping of the config file.
type block struct {
	// prefix is the path that its keys follow, such as "sharing.".
	prefix string
	values map[string]json.RawMessage
}

func (r *configReader) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

func (r *configReader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// letterCase says whether the plugin takes a block's keys in any letter case.
type letterCase bool

const anyCase, exactCase letterCase = true, false

// block reads a mapping, and notes its keys that are not among known.
func (r *configReader) block(path string, text json.RawMessage, matching letterCase, known ...string) block {
	b := block{strings.TrimPrefix(path+".", "."), map[string]json.RawMessage{}}
	var written map[string]json.RawMessage
	if text != nil && json.Unmarshal(text, &written) != nil {
		r.fail("%s has to be a mapping of keys to values", cmp.Or(path, "the config"))
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		at := slices.IndexFunc(known, func(name string) bool { return name == key || matching == anyCase && strings.EqualFold(name, key) })
		if at >= 0 {
			b.values[known[at]] = written[key]
		} else {
			r.note("the plugin ignores %s%s; it knows %s", b.prefix, wording.Label(key), wording.List(known, "and"))
		}
	}
	return b
}

// field reads a key of a block. It returns the zero value for one that is absent.
func field[T string | bool | int | []json.RawMessage](r *configReader, b block, key, expected string) (value T) {
	if text := b.values[key]; text != nil && json.Unmarshal(text, &value) != nil {
		r.fail("%s%s has to be %s", b.prefix, key, expected)
	}
	return value
}

func (r *configReader) config(text json.RawMessage) Config {
	top := r.block("", text, anyCase, "version", "flags", "sharing", "resources", "imex")
	if string(text) == "null" {
		r.note("the config is empty, so nothing is shared")
	}
	if version := field[string](r, top, "version", "v1"); version != "" && version != "v1" {
		r.fail("version is %s; it has to be v1", wording.Quote(version))
	}
	if top.values["resources"] != nil {
		r.note("the plugin ignores resources at the top level")
	}
	config := Config{Strategy: r.strategy(top.values["flags"])}
	sharing := r.block("sharing", top.values["sharing"], anyCase, "timeSlicing", "mps")
	if text := sharing.values["timeSlicing"]; text != nil {
		config.Sharing = TimeSlicing
		config.Shared, config.RenameShared = r.shared("sharing.timeSlicing", text)
	}
	if text := sharing.values["mps"]; text != nil && string(text) != "null" {
		if config.Sharing != "" {
			r.note("the plugin ignores sharing.timeSlicing, because sharing.mps is there")
		}
		config.Sharing = MPS
		config.Shared, config.RenameShared = r.shared("sharing.mps", text)
	}
	return config
}

// strategy reads the one flag that changes labels and resources.
func (r *configReader) strategy(text json.RawMessage) Strategy {
	var flags struct {
		MIGStrategy *string `json:"migStrategy"`
	}
	if text != nil && json.Unmarshal(text, &flags) != nil {
		r.fail("flags has to be a mapping, and its migStrategy none, single or mixed")
	}
	if flags.MIGStrategy == nil {
		return StrategyNone
	}
	strategy, err := ParseStrategy(*flags.MIGStrategy)
	if err != nil {
		r.fail("flags.migStrategy: %w", err)
	}
	return strategy
}

func (r *configReader) shared(path string, text json.RawMessage) (shared []SharedResource, rename bool) {
	b := r.block(path, text, exactCase, "resources", "renameByDefault", "failRequestsGreaterThanOne")
	rename = field[bool](r, b, "renameByDefault", "true or false")
	field[bool](r, b, "failRequestsGreaterThanOne", "true or false")
	entries := field[[]json.RawMessage](r, b, "resources", "a list")
	if len(entries) == 0 {
		r.fail("%s.resources has to list at least one resource", path)
	}
	for i, text := range entries {
		entry := r.block(fmt.Sprintf("%s.resources[%d]", path, i), text, exactCase, "name", "replicas", "rename", "devices")
		name, err := resourceName(field[string](r, entry, "name", "text"))
		if err != nil {
			r.fail("%sname %w", entry.prefix, err)
		}
		replicas := field[int](r, entry, "replicas", "a whole number")
		if replicas < MinReplicas || replicas > MaxReplicas {
			r.fail("%sreplicas has to be from %d to %d", entry.prefix, MinReplicas, MaxReplicas)
		}
		for _, key := range []string{"rename", "devices"} {
			if text := entry.values[key]; text != nil && string(text) != `"all"` {
				r.note("the plugin ignores %s%s", entry.prefix, key)
			}
		}
		shared = append(shared, SharedResource{name, replicas})
	}
	return shared, rename
}

// resourceName completes a name such as "gpu" as the plugin does.
func resourceName(written string) (string, error) {
	name := strings.TrimPrefix(written, resourcePrefix)
	malformed := func(part string) bool { return part == "" || !wellFormed(part, lowerAlphanumeric+"-") }
	switch {
	case written == "":
		return "", errors.New("is missing")
	case len(resourcePrefix+name) > maxLabelLength || slices.ContainsFunc(strings.Split(name, "."), malformed):
		return "", fmt.Errorf("is %s, which is no resource name; write one like nvidia.com/mig-1g.5gb", wording.Quote(written))
	}
	return resourcePrefix + name, nil
}
