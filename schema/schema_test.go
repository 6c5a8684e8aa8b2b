package schema

import (
	"bytes"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

// validate judges a document with a validator that is not ours.
func validate(t *testing.T, kind profile.Kind, text []byte) error {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(JSON(kind)))
	must(err)
	compiler := jsonschema.NewCompiler()
	must(compiler.AddResource(FileName(kind), source))
	compiled, err := compiler.Compile(FileName(kind))
	must(err)
	data, err := sigsyaml.YAMLToJSON(text)
	must(err)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	must(err)
	return compiled.Validate(document)
}

func TestSchemasJudgeKeysTypesRangesAndWords(t *testing.T) {
	const base = "version: '1.0'\nsystem: {driver_version: '550'}\n"
	for _, c := range []struct {
		kind  profile.Kind
		text  string
		valid bool
	}{
		{profile.KindProfile, base + "devices: [{index: 1, architecture: Hopper, egm: true}]\nnics: [1]", true},
		{profile.KindProfile, base + "nvlink: {bw_mode: {supported: [0, 4]}}", true},
		{profile.KindProfile, "version: '1.0'", false},
		{profile.KindProfile, base + "devices: [{minor_number: 255}]", false},
		{profile.KindProfile, base + "devices: [{brand: Tesla}]", false},
		{profile.KindProfile, base + "devices: [{pci: {busid: x}}]", false},
		{profile.KindProfile, base + "device_defaults: {memory: {total_bytes: 24Gi}}", false},
		{profile.KindMIG, "version: '1.0'\nsupported_profiles: []", false},
		{profile.KindOverrides, "all: {power: null, name: null}\ndevices: {0: {compute_mode: prohibited}}", true},
		{profile.KindOverrides, "devices: {'00': {}}", false},
		{profile.KindOverrides, "all: {uuid: x}", false},
		{profile.KindOverrides, "all: {egm: true}", false},
		{profile.KindTopology, "version: 1\ndomains: [{uuid: x, cliques: [{id: 1, nodes: [a]}]}]", true},
		{profile.KindTopology, "domains: [{cliques: [{id: -1}]}]", false},
	} {
		if err := validate(t, c.kind, []byte(c.text)); (err == nil) != c.valid {
			t.Errorf("%s: valid should be %v, got %v", c.text, c.valid, err)
		}
	}
}

func TestMokkasFilesFitTheSchemas(t *testing.T) {
	for _, path := range testenv.CorpusGlob(t, "mokka/*.yaml") {
		kind := profile.KindProfile
		if strings.HasSuffix(path, ".mig.yaml") {
			kind = profile.KindMIG
		}
		if err := validate(t, kind, testenv.Read(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestEveryKeyHasADescription(t *testing.T) {
	var walk func(*profile.Key)
	walk = func(key *profile.Key) {
		if text := Description(key); len(text) < 10 || !strings.HasSuffix(text, ".") {
			t.Errorf("%s is described as %q", key.Path(), text)
		}
		for _, inner := range key.Keys {
			walk(inner)
		}
		if key.Item != nil {
			walk(key.Item)
		}
	}
	for _, kind := range profile.Kinds() {
		walk(profile.Format(kind))
	}
}
