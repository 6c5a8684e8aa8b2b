package fleet_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

const head = "version: \"1.0\"\nsystem:\n  driver_version: \"580.65.06\"\n"

func load(tb testing.TB, text, table string) *profile.Board {
	tb.Helper()
	var source profile.Source
	if table != "" {
		source = profile.Source{Name: "b.mig.yaml", Data: []byte(table)}
	}
	board := profile.Load(profile.Source{Name: "b.yaml", Data: []byte(text)}, source)
	if !board.Loads() {
		tb.Fatalf("%v in:\n%s", board.Findings(), text)
	}
	return board
}

func builtIn(tb testing.TB, name string, options fleet.Options) *fleet.Fleet {
	tb.Helper()
	b, _ := profiles.Lookup(name)
	f, err := fleet.New(load(tb, b.Profile, b.Table), options)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func TestANodesTextMeansWhatItsBoardDoes(t *testing.T) {
	boards := slices.Concat(profiles.Boards(), profiles.Scenarios(), []profiles.Board{
		{Name: "no entries", Profile: head},
		{Name: "a gap", Profile: head + "devices:\n  - index: 0\n  - index: 5\n"},
		{Name: "CRLF", Profile: "\uFEFF" + strings.ReplaceAll(head+"  num_devices: 2\ndevice_defaults:\n  serial: 123 # bare\n", "\n", "\r\n")},
		{Name: "JSON", Profile: `{"version": "1", "system": {"driver_version": "580.65.06", "num_devices": 2}, "devices": [{"index": 1}]}`},
		{Name: "anchors", Profile: head + "devices:\n  - &gpu {index: 0, serial: \"7\", hostname: a}\n  - {<<: *gpu, index: 1}\n"},
		{Name: "switches", Profile: head + "nvlink:\n  multi_node: true\n  switches: [{bdf: \"0000:F0:00.0\", uuid: s}]\ndevice_defaults:\n  fabric: {}\n"},
	})
	for _, b := range boards {
		original := load(t, b.Profile, b.Table)
		f, err := fleet.New(original, fleet.Options{Size: 20})
		if err != nil {
			t.Fatal(err)
		}
		text, err := f.Text(19)
		if err != nil {
			t.Fatalf("%s: %v", b.Name, err)
		}
		got := load(t, text, b.Table).Profile
		if !reflect.DeepEqual(got, f.Board(19).Profile) || got.Count() != original.Profile.Count() {
			t.Errorf("%s: the text is another board:\n%s", b.Name, text)
		}
		if !reflect.DeepEqual(original.Profile, load(t, b.Profile, b.Table).Profile) {
			t.Errorf("%s: the original was changed", b.Name)
		}
	}
}

func TestOnlyIdentifiersChangeInTheText(t *testing.T) {
	b, _ := profiles.Lookup("gb200")
	text, err := builtIn(t, "gb200", fleet.Options{Size: 40}).Text(20)
	before, after := strings.Split(b.Profile, "\n"), strings.Split(text, "\n")
	if err != nil || len(before) != len(after) {
		t.Fatalf("%v:\n%s", err, text)
	}
	var keys []string
	for i, line := range after {
		if key, _, _ := strings.Cut(strings.TrimSpace(line), ":"); line != before[i] && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if want := []string{"clique_id", "chassis_serial_number", "slot_number", "tray_index", "uuid", "serial"}; !slices.Equal(keys, want) {
		t.Errorf("changed %q, want %q", keys, want)
	}
}

func TestIdentifiersAreDistinctAndRepeatable(t *testing.T) {
	f, owners := builtIn(t, "gb200", fleet.Options{Size: fleet.MaxNodes}), map[string]int{}
	for node := range f.Size() {
		gpus := f.Board(node).Profile.GPUs()
		if gpus[0].Serial != gpus[1].Serial || gpus[1].Serial == gpus[2].Serial {
			t.Fatalf("node %d: the two GPUs of a superchip no longer share a serial of their own", node)
		}
		for _, id := range []string{f.NodeName(node), gpus[0].UUID, gpus[1].UUID, gpus[2].UUID, gpus[3].UUID, gpus[0].Serial, gpus[2].Serial} {
			if other, taken := owners[id]; taken {
				t.Fatalf("nodes %d and %d share %s", other, node, id)
			}
			owners[id] = node
		}
	}
	if small := builtIn(t, "gb200", fleet.Options{Size: 4}); !reflect.DeepEqual(small.Board(3).Profile, f.Board(3).Profile) {
		t.Error("a node depends on the size of its fleet")
	}
	other := builtIn(t, "gb200", fleet.Options{Size: 1, Name: "other"}).Board(0).Profile.GPUs()[0]
	for _, id := range []string{other.UUID, other.Serial} {
		if _, taken := owners[id]; taken {
			t.Errorf("a fleet of another name repeats %s", id)
		}
	}
}

func TestARackIsAClique(t *testing.T) {
	f := builtIn(t, "gb200", fleet.Options{Size: 40})
	cliques := f.Topology().Domains[0].Cliques
	if len(cliques) != 3 || len(cliques[0].Nodes) != 18 || len(cliques[2].Nodes) != 4 || cliques[1].Nodes[0] != "b-0018" {
		t.Fatalf("got %v", cliques)
	}
	first, last, next := f.Board(0).Profile.DeviceDefaults, f.Board(17).Profile.DeviceDefaults, f.Board(18).Profile.DeviceDefaults
	if last.Fabric.CliqueID != cliques[0].ID || next.Fabric.CliqueID != cliques[1].ID || cliques[0].ID == cliques[1].ID {
		t.Errorf("the profiles have cliques %d and %d", last.Fabric.CliqueID, next.Fabric.CliqueID)
	}
	if rack := last.Platform.ChassisSerialNumber; rack != first.Platform.ChassisSerialNumber || rack == next.Platform.ChassisSerialNumber {
		t.Error("the racks are not the cliques")
	}
	if last.Platform.TrayIndex != 17 || last.Platform.SlotNumber != 27 || next.Platform.TrayIndex != 0 {
		t.Errorf("the trays are %+v and %+v", last.Platform, next.Platform)
	}
	if builtIn(t, "h100", fleet.Options{Size: 2}).Topology() != nil {
		t.Error("an HGX board, whose fabric ends at its own switches, has a topology")
	}
}

func TestUniqueKeepsTheBoardsPlace(t *testing.T) {
	b, _ := profiles.Lookup("gb200")
	original := load(t, b.Profile, b.Table)
	one, _ := fleet.Unique(original, "1")
	two, _ := fleet.Unique(original, "2")
	was, a, z := original.Profile.GPUs()[0], load(t, one, b.Table).Profile.GPUs()[0], load(t, two, b.Table).Profile.GPUs()[0]
	if a.UUID == was.UUID || a.UUID == z.UUID || a.Serial == z.Serial || a.Platform.TrayIndex != was.Platform.TrayIndex {
		t.Errorf("got:\n%s", one)
	}
}

func TestWhatCannotBeAFleetIsRefused(t *testing.T) {
	for want, options := range map[string]fleet.Options{
		"1 to 10000 nodes, not 0":     {},
		"1 to 10000 nodes, not 10001": {Size: 10001},
		"a clique has":                {Size: 1, CliqueSize: -1},
		"cannot be a name":            {Size: 1, Name: "a b"},
		"cannot be a node's name":     {Size: 1, NodeNames: []string{"../x"}},
		"given twice":                 {Size: 2, NodeNames: []string{"a.b", "a.b"}},
		"number of node names":        {Size: 2, NodeNames: []string{"a"}},
	} {
		if _, err := fleet.New(load(t, head, ""), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	shared := load(t, head+"device_defaults:\n  serial: &s \"7\"\n  board_part_number: *s\n", "")
	if text, err := fleet.Unique(shared, ""); err != nil || load(t, text, "").Profile.DeviceDefaults.BoardPartNumber != "7" {
		t.Errorf("the part number changed with the serial:\n%s", text)
	}
}

func TestNameOf(t *testing.T) {
	for file, want := range map[string]string{
		`C:\boards\My H100.YAML`: "my-h100", "a/h100.values.yaml (customConfig.yaml)": "h100", "<stdin>": "node", "ü.yaml": "node", "": "node",
		strings.Repeat("abc-", 20): strings.Repeat("abc-", 9) + "abc",
	} {
		if got := fleet.NameOf(file); got != want || fleet.CheckName(got) != nil {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
}
