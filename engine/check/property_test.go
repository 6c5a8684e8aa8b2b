package check

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/schema"
)

// mistakes each make one slip on a line that has a key, or return it unchanged.
var mistakes = map[string]func(margin, key, value string) string{
	"misspelled": func(margin, key, value string) string { return margin + key + key[len(key)-1:] + ":" + value },
	"upper case": func(margin, key, value string) string { return margin + strings.ToUpper(key) + ":" + value },
	"unquoted":   func(margin, key, value string) string { return margin + key + ":" + strings.Replace(value, `"`, "", 2) },
	"quoted": func(margin, key, value string) string {
		return margin + key + ":" + regexp.MustCompile(`^ (\w+)`).ReplaceAllString(value, ` "$1"`)
	},
	"curly": func(margin, key, value string) string {
		return margin + key + ":" + regexp.MustCompile(`^ "(.*?)"`).ReplaceAllString(value, ` “$1”`)
	},
	"digit lost": func(margin, key, value string) string {
		return margin + key + ":" + regexp.MustCompile(`^( "?\d*)\d(\d)`).ReplaceAllString(value, `$1$2`)
	},
	"digit added": func(margin, key, value string) string {
		return margin + key + ":" + regexp.MustCompile(`^( "?)(\d)`).ReplaceAllString(value, `${1}1$2`)
	},
	"dedented": func(margin, key, value string) string { return strings.TrimPrefix(margin, "  ") + key + ":" + value },
}

var keyedLine = regexp.MustCompile(`^([ -]*)([a-z]\w*):(.*)$`)

// slipped returns the board with one mistake on one line, or false.
func slipped(in Input, kind profile.Kind, line int, mistake string) (Input, bool) {
	lines := strings.Split(string(in.Source(kind).Data), "\n")
	parts := keyedLine.FindStringSubmatch(lines[line%len(lines)])
	if parts == nil {
		return in, false
	}
	lines[line%len(lines)] = mistakes[mistake](parts[1], parts[2], parts[3])
	in.Source(kind).Data = []byte(strings.Join(lines, "\n"))
	return in, lines[line%len(lines)] != parts[0]
}

func richBoard(tb testing.TB) Input {
	tb.Helper()
	in := profileInput(files(tb, "rich.yaml")["rich.yaml"])
	if found := grave(Run(in).Findings); len(found) > 0 {
		tb.Fatalf("the board is not valid:%s", listed(found))
	}
	return in
}

// checkFixes applies each fix alone.
func checkFixes(t *testing.T, name string, in Input, found []finding.Finding) {
	t.Helper()
	for _, f := range found {
		if f.Fix == nil {
			continue
		}
		fixed := withFix(t, in, f)
		if was, is := strings.Count(allText(in), "# "), strings.Count(allText(fixed), "# "); is != was {
			t.Errorf("%s: %q turns %d comments into %d:\n%s", name, f.Fix.Title, was, is, allText(fixed))
		}
		after := Run(fixed).Findings
		for _, rule := range rules() {
			count := func(found []finding.Finding) (same, errors int) {
				for _, other := range found {
					if other.Rule == rule.ID && other.Severity == finding.Error {
						errors++
					}
					if attemptAt(other) == attemptAt(f) {
						same++
					}
				}
				return same, errors
			}
			sameBefore, errorsBefore := count(found)
			if sameAfter, errorsAfter := count(after); sameAfter >= sameBefore || errorsAfter > errorsBefore {
				t.Errorf("%s: after %q for %v:%s", name, f.Fix.Title, f, listed(grave(after)))
				break
			}
		}
	}
}

func TestOneMistakeDrawsOneFindingWhoseFixAddsNoError(t *testing.T) {
	board := richBoard(t)
	for line := range strings.Count(string(board.Profile.Data), "\n") {
		for mistake := range mistakes {
			in, changed := slipped(board, profile.KindProfile, line, mistake)
			if !changed {
				continue
			}
			name, found := fmt.Sprintf("line %d %s", line+1, mistake), Run(in).Findings
			mustShow := mistake == "misspelled" || mistake == "upper case" || mistake == "curly"
			if n := len(grave(found)); n > 1 || n == 0 && mustShow {
				t.Errorf("%s draws:%s", name, listed(grave(found)))
			}
			checkFixes(t, name, in, grave(found))
		}
	}
}

func TestEveryFixOfTheCasesRemovesItsFindingAndAddsNoError(t *testing.T) {
	inputs := map[string]Input{}
	for name, text := range files(t, "mistakes/*.yaml") {
		inputs[name] = profileInput(text)
	}
	for _, rule := range Rules() {
		inputs[rule.ID] = rule.Example.Input()
	}
	for _, s := range slips(t) {
		inputs[s.name] = s.input
	}
	for name, in := range inputs {
		checkFixes(t, name, in, Run(in).Findings)
		for _, kind := range profile.Kinds() {
			source := in.Source(kind)
			source.Data = []byte(strings.ReplaceAll(string(source.Data), "\n", "  # note\n"))
		}
		checkFixes(t, name+", with comments", in, Run(in).Findings)
	}
}

func TestFixingManyMistakesNeverAddsAnError(t *testing.T) {
	random, names := rand.New(rand.NewPCG(3, 1)), slices.Sorted(maps.Keys(mistakes))
	board := richBoard(t)
	for round := range 40 {
		in := board
		for range 8 {
			// One syntax error would hide all the rest.
			if next, _ := slipped(in, profile.KindProfile, random.IntN(1000), names[random.IntN(len(names))]); profile.Parse("", next.Profile).Root != nil {
				in = next
			}
		}
		before := Run(in).Findings
		result, count := Mend(in)
		after := Run(result).Findings
		if finding.Count(after, finding.Error) > finding.Count(before, finding.Error) || count > 0 && allText(result) == allText(in) {
			t.Errorf("round %d: from%s\nto%s", round, listed(before), listed(after))
		}
	}
}

// probe returns a JSON document with nothing but value at key.
func probe(key *profile.Key, value string) string {
	for ; key.Parent != nil; key = key.Parent {
		switch key.Parent.Type {
		case profile.List:
			value = "[" + value + "]"
		case profile.Map:
			value = `{"0": ` + value + "}"
		default:
			value = `{"` + key.Name + `": ` + value + "}"
		}
	}
	return value
}

func eachKey(key *profile.Key, visit func(*profile.Key)) {
	if visit(key); key.Item != nil {
		eachKey(key.Item, visit)
	}
	for _, inner := range key.Keys {
		eachKey(inner, visit)
	}
}

// objects reports whether a schema's complaint is about keys, types or words.
func objects(err *jsonschema.ValidationError) bool {
	switch err.ErrorKind.(type) {
	case *kind.AdditionalProperties, *kind.Type, *kind.Enum, *kind.Pattern, *kind.PropertyNames, *kind.FalseSchema:
		return true
	}
	return slices.ContainsFunc(err.Causes, objects)
}

func TestAJSONSchemaValidatorAgreesOnKeysTypesAndWords(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 2))
	for _, document := range profile.Kinds() {
		compiler := jsonschema.NewCompiler()
		parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema.JSON(document)))
		if err == nil {
			err = compiler.AddResource("schema.json", parsed)
		}
		if err != nil {
			t.Fatal(err)
		}
		validator := compiler.MustCompile("schema.json")
		eachKey(profile.Format(document), func(key *profile.Key) {
			values := []string{`1`, `0.5`, `true`, `"zebra!"`, `[]`, `{}`, `{"zebra": 1}`}
			if words := key.Words; words != nil {
				word := slices.Concat(words.Words, words.Synonyms)[random.IntN(len(words.Words)+len(words.Synonyms))]
				values = append(values, strconv.Quote(word), strconv.Quote(strings.ToUpper(word)), strconv.Quote(" "+word))
			}
			for _, value := range values {
				text := probe(key, value)
				instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
				invalid, _ := errors.AsType[*jsonschema.ValidationError](validator.Validate(instance))
				if theirs, ours := invalid != nil && objects(invalid), objection(document, text); ours != "masked" && theirs != (ours != "") {
					t.Errorf("%s %s: the schema objects: %t; we: %q", document, text, theirs, ours)
				}
			}
		})
	}
}

// objection returns the rule that objects to a document's keys, types or words,
// or "masked" if the key is reported as having no effect, whatever its value.
func objection(document profile.Kind, text string) (rule string) {
	var in Input
	*in.Source(document) = profile.Source{Name: "probe", Data: []byte(text)}
	for _, f := range Run(in).Findings {
		switch f.Rule {
		case unknownKey.ID, wrongType.ID, unreadType.ID, unknownWord.ID, unquotedText.ID, overrideKey.ID, migMode.ID:
			return f.Rule
		case ignoredKey.ID, retiredKey.ID, overrideFixed.ID:
			rule = "masked"
		case laterKey.ID:
			if strings.Contains(f.Message, "cannot tell") {
				return f.Rule
			}
		case migRow.ID:
			if strings.Contains(text, "nvml_profile") && strings.Contains(f.Message, "is not one of") && !strings.Contains(f.Message, `""`) {
				return f.Rule
			}
		}
	}
	return rule
}

// jumble returns YAML of roughly the key's shape, with anything at all in places.
func jumble(random *rand.Rand, key *profile.Key, margin string) string {
	pick := func(choices ...string) string { return " " + choices[random.IntN(len(choices))] }
	var text string
	switch {
	case random.IntN(40) == 0:
		return pick("", "[]", "{}", "x", "-1", "[1, ~]", "{a: b}", "1e30", "“x”", "on", "*a")
	case key.Type == profile.Block:
		for _, inner := range key.Keys {
			if name := inner.Name; random.IntN(len(key.Keys)) < 5 {
				text += "\n" + margin + pick(name, name, name, name, name, name, name, name+"x", strings.ToUpper(name), key.Keys[0].Name)[1:] + ":" + jumble(random, inner, margin+"  ")
			}
		}
	case key.Item != nil:
		for i := range random.IntN(4) {
			lead := "-"
			if key.Type == profile.Map {
				lead = strconv.Itoa(i) + ":"
			}
			text += "\n" + margin + lead + jumble(random, key.Item, margin+"  ")
		}
	case key.Words != nil:
		return pick(key.Words.Words...)
	case key.Type == profile.String:
		return pick(`"0000:17:00.0"`, `"17:00.0"`, `"0000:01:00.0"`, `"550.163.01"`, `"12.4"`, `"1g.5gb"`, `"H100 80GB"`, `""`)
	case key.Type == profile.Boolean:
		return pick("true", "false")
	default:
		return pick("0", "1", "2", "9", "010", "200", "165000", "2147483647")
	}
	return text
}

func TestJumbledDocumentsDrawWellFormedFindings(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 150 {
		var in Input
		for _, kind := range profile.Kinds() {
			if text := jumble(random, profile.Format(kind), ""); random.IntN(4) > 0 {
				*in.Source(kind) = profile.Source{Name: string(kind), Data: []byte(strings.Replace(text, ":\n", ": &a\n", 1))}
			}
		}
		checkWellFormed(t, in)
	}
}

func checkWellFormed(t *testing.T, in Input) {
	t.Helper()
	for _, f := range Run(in).Findings {
		if f.Start.Line < 1 || f.End.Offset < f.Start.Offset || strings.Contains(f.Message, "%!") && !strings.Contains(allText(in), "%!") {
			t.Errorf("malformed finding: %v", f)
		}
		if f.Fix != nil {
			if _, err := applyFixes([]profile.Source{in.Profile, in.Table, in.Overrides, in.Topology}, []finding.Finding{f}); err != nil {
				t.Errorf("%v: %v", f, err)
			}
		}
	}
}

func FuzzRunAndMend(f *testing.F) {
	for _, s := range slips(f) {
		f.Add(s.input.Profile.Data, s.input.Table.Data, s.input.Overrides.Data, s.input.Topology.Data)
	}
	f.Add([]byte(configMap), []byte{}, []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, board, table, overrides, topology []byte) {
		in := Example{string(board), string(table), string(overrides), string(topology)}.Input()
		checkWellFormed(t, in)
		Mend(in)
		if manifest := OpenManifest(in.Profile); manifest != nil {
			manifest.Mend()
		}
		Detect(in.Profile)
	})
}
