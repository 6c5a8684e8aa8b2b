package native

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/simtime"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Machine is where Open looks. The zero value is this process on this machine.
type Machine struct {
	// Getenv reads the environment. Default: os.Getenv.
	Getenv func(name string) string
	// Root is put before fixed paths such as /dev and /etc, but not before those
	// that the environment gives.
	Root string
	// Library is the path of libnvidia-ml.so, which leads to the driver's root.
	// Default: the one that the process has mapped, if any.
	Library string
	// OnFault is told of what is wrong but does not stop the node, such as a
	// damaged overrides file. It must not call the node.
	OnFault func(error)
	// Adjust may change the options that the environment gives, before the node
	// is made from them.
	Adjust func(*engine.Options)
}

// Open returns the node that the environment describes, not yet initialized. It
// reads the variables and files that Mokka does, and BOARDSMITH_SEED and
// BOARDSMITH_TIME; docs/engine.md lists them.
//
// With no profile named or found, the node is the default one. A profile that
// is missing or unreadable is an error, and one that does not load is an
// [*engine.LoadError].
func Open(m Machine) (*engine.Node, error) {
	if m.Getenv == nil {
		m.Getenv = os.Getenv
	}
	if m.OnFault == nil {
		m.OnFault = func(error) {}
	}
	path := m.findProfile()
	count := profile.DefaultGPUs
	if path == "" {
		count = m.defaultCount()
	}
	board, err := m.board(path, count)
	if err != nil {
		return nil, err
	}
	options := engine.Options{OnFault: m.OnFault, NodeName: m.Getenv("NODE_NAME")}
	if err := m.setTime(&options); err != nil {
		return nil, err
	}
	if text := m.Getenv("BOARDSMITH_SEED"); text != "" {
		if options.Seed, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); err != nil {
			return nil, fmt.Errorf("BOARDSMITH_SEED is %s; give a whole number", wording.Quote(text))
		}
	}
	ttl := setting(m, "MOCK_NVML_OVERRIDES_TTL", "a duration such as 500ms", time.Second, time.ParseDuration)
	if overrides := cmp.Or(m.Getenv("MOCK_NVML_OVERRIDES"), beside(path, "overrides.yaml")); overrides != "" {
		options.Store, options.Recheck = NewFileStore(absolute(overrides)), cmp.Or(max(ttl, 0), engine.EveryCall)
	}
	if dir := m.Getenv("MOCK_FABRICMANAGER_STATE_DIR"); dir != "" {
		options.FabricManagerReady = watchMarker(absolute(filepath.Join(dir, "fabricmanager.ready")), ttl)
	}
	if options.NodeName != "" {
		options.Topology = m.topology(path)
	}
	if count == 0 {
		options.Visible = []int{}
	} else if board.Loads() {
		options.Visible = m.visible(board.Profile)
	}
	if m.Adjust != nil {
		m.Adjust(&options)
	}
	return engine.New(board, options)
}

// setting reads one of Mokka's variables. As there, a bad value is passed over.
func setting[T any](m Machine, name, want string, fallback T, parse func(string) (T, error)) T {
	text := m.Getenv(name)
	if text == "" {
		return fallback
	}
	value, err := parse(text)
	if err != nil {
		m.OnFault(fmt.Errorf("%s is %s and is ignored; give %s", name, wording.Quote(text), want))
		return fallback
	}
	return value
}

func (m Machine) fixed(path string) string {
	return filepath.Join(cmp.Or(m.Root, "/"), filepath.FromSlash(path))
}

// absolute keeps a path good if the process changes its directory.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func beside(path, name string) string {
	if path == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(path), name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func firstExisting(paths ...string) string {
	for _, path := range paths {
		if exists(path) {
			return path
		}
	}
	return ""
}

// findProfile returns the profile's path, or "" if none is named or found.
func (m Machine) findProfile() string {
	if named := m.Getenv("MOCK_NVML_CONFIG"); named != "" {
		return named
	}
	var ofDriver string
	if library := m.library(); library != "" {
		// The library is in ROOT/usr/lib64.
		ofDriver = filepath.Join(library, "..", "..", "..", "config", "config.yaml")
	}
	return firstExisting(ofDriver, m.fixed("etc/nvml-mock/config.yaml"), m.fixed("opt/nvml-mock/driver/config/config.yaml"))
}

func (m Machine) library() string {
	if m.Library != "" {
		return m.Library
	}
	maps, _ := readFile(m.fixed("proc/self/maps"), math.MaxInt64)
	for line := range strings.Lines(string(maps)) {
		if _, path, found := strings.Cut(line, " /"); found && strings.HasPrefix(filepath.Base(path), "libnvidia-ml.so") {
			return "/" + strings.TrimSpace(path)
		}
	}
	return ""
}

func (m Machine) board(path string, defaultCount int) (*profile.Board, error) {
	if path == "" {
		return engine.DefaultBoard(defaultCount, cmp.Or(m.Getenv("MOCK_NVML_DRIVER_VERSION"), engine.DefaultDriverVersion)), nil
	}
	source, err := ReadSource(path)
	if err != nil {
		return nil, fmt.Errorf("reading the profile: %w", err)
	}
	table, err := ReadOptional(cmp.Or(m.Getenv("MOCK_MIG_PROFILES_CONFIG"), profile.SiblingTable(path)))
	if err != nil {
		return nil, fmt.Errorf("reading the MIG table: %w", err)
	}
	return profile.Load(source, table), nil
}

func (m Machine) defaultCount() int {
	return setting(m, "MOCK_NVML_NUM_DEVICES", "a number from 0 to 8", profile.DefaultGPUs, func(text string) (int, error) {
		count, err := strconv.ParseUint(text, 10, 31)
		return int(count), err
	})
}

// visible returns the GPUs that have a device node. If none has, as is usual outside
// a container, it returns nil, which shows them all.
func (m Machine) visible(p *profile.Profile) (indices []int) {
	for _, gpu := range p.GPUs() {
		if exists(m.fixed("dev/nvidia" + strconv.Itoa(gpu.Minor))) {
			indices = append(indices, gpu.Index)
		}
	}
	return indices
}

func (m Machine) setTime(options *engine.Options) error {
	if text := m.Getenv("BOARDSMITH_TIME"); text != "" {
		at, err := simtime.Parse(text)
		if err != nil {
			return fmt.Errorf("BOARDSMITH_TIME is %s; give a time such as 2026-01-02T15:04:05Z, or Unix seconds", wording.Quote(text))
		}
		options.Clock = func() time.Time { return at }
	} else {
		// Only a running clock counts from the boot, so that with a stopped one no
		// answer depends on the machine.
		options.Epoch = m.bootTime()
	}
	options.Epoch = setting(m, "MOCK_NVML_EPOCH", "Unix seconds", options.Epoch, simtime.ParseUnix)
	return nil
}

// bootTime returns when Linux started, or the zero time elsewhere.
func (m Machine) bootTime() time.Time {
	stat, _ := readFile(m.fixed("proc/stat"), math.MaxInt64)
	_, rest, _ := strings.Cut(string(stat), "\nbtime ")
	seconds, _, _ := strings.Cut(rest, "\n")
	boot, _ := simtime.ParseUnix(seconds)
	return boot
}

// topology returns the cluster's topology, or nil if there is no usable one.
func (m Machine) topology(profilePath string) *profile.Topology {
	path := cmp.Or(m.Getenv("MOCK_TOPOLOGY_CONFIG"), firstExisting(m.fixed("config/topology.yaml"), beside(profilePath, "topology.yaml")))
	if path == "" {
		return nil
	}
	source, err := ReadSource(path)
	if err == nil {
		topology, doc := profile.LoadTopology(source)
		if doc.Loads() {
			return topology
		}
		err = &engine.LoadError{Name: path, Findings: doc.Findings}
	}
	if !errors.Is(err, os.ErrNotExist) {
		m.OnFault(fmt.Errorf("the cluster topology is ignored: %w", err))
	}
	return nil
}

// watchMarker returns a function that reports whether a file exists. It checks at
// most once in each interval.
func watchMarker(path string, interval time.Duration) func() bool {
	var (
		mu      sync.Mutex
		checked time.Time
		present bool
	)
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		if checked.IsZero() || time.Since(checked) >= interval {
			checked, present = time.Now(), exists(path)
		}
		return present
	}
}
