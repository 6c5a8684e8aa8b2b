package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/invopop/jsonschema"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/keyfacts"
)

// jsonSchema reflects a kind's Go type into a schema, then adds to it what
// the format's keys know.
func jsonSchema(kind profile.Kind, docs comments) ([]byte, error) {
	root := profile.Format(kind)
	reflector := jsonschema.Reflector{
		Anonymous:                  true,
		ExpandedStruct:             true,
		RequiredFromJSONSchemaTags: true,
		AdditionalFields:           func(t reflect.Type) []reflect.StructField { return unreadFields(kind, t) },
		Mapper:                     byteList,
	}
	top := reflector.ReflectFromType(root.GoType)
	top.Title = "Boardsmith " + string(kind) + " document"
	top.Description = docs[root.GoType.Name()]
	a := annotator{docs: docs, definitions: top.Definitions, overrides: kind == profile.KindOverrides, done: map[*jsonschema.Schema]bool{}}
	a.block(top, root)
	delete(top.Definitions, "opaque")

	compact, err := json.Marshal(top)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, append(compact, '\n'), "", "  ")
	return out.Bytes(), err
}

// unreadFields gives the blank fields of t names, so that they are reflected.
// Overrides may not have them.
func unreadFields(kind profile.Kind, t reflect.Type) (fields []reflect.StructField) {
	for field := range t.Fields() {
		for _, status := range []profile.Status{profile.Unread, profile.Later, profile.Retired} {
			if name := field.Tag.Get(string(status)); name != "" && kind != profile.KindOverrides {
				fields = append(fields, reflect.StructField{Name: name, Type: field.Type, Tag: reflect.StructTag(fmt.Sprintf("json:%q", name))})
			}
		}
	}
	return fields
}

// byteList keeps []uint8 a list of numbers, where JSON would have base64.
func byteList(t reflect.Type) *jsonschema.Schema {
	if t != reflect.TypeFor[[]uint8]() {
		return nil
	}
	return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "integer"}}
}

type annotator struct {
	docs        comments
	definitions jsonschema.Definitions
	// overrides is set for the overrides document, where null clears a key and
	// no key is required.
	overrides bool
	done      map[*jsonschema.Schema]bool
}

func (a annotator) block(s *jsonschema.Schema, block *profile.Key) {
	if a.done[s] {
		return
	}
	a.done[s] = true
	for _, key := range block.Keys {
		property, listed := s.Properties.Get(key.Name)
		if !listed {
			continue
		}
		sentences := append([]string{a.docs.of(key)}, keyfacts.Values(key)...)
		sentences = append(sentences, keyfacts.Status(key))
		if !a.overrides {
			sentences = append(sentences, keyfacts.Merge(key))
		}
		property.Description = strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
		property.Deprecated = key.Status == profile.Retired
		if key.Required && !a.overrides {
			s.Required = append(s.Required, key.Name)
		}
		a.value(property, key)
	}
}

func (a annotator) value(s *jsonschema.Schema, key *profile.Key) {
	switch key.Type {
	case profile.Opaque:
		s.Ref = ""
	case profile.Block:
		definition := a.definitions[key.GoType.Name()]
		a.block(definition, key)
		a.allowNull(definition)
	case profile.List:
		s.MaxItems = limit(key)
		a.value(s.Items, key.Item)
	case profile.Map:
		item := &jsonschema.Schema{Ref: "#/$defs/" + key.Item.GoType.Name()}
		s.PatternProperties = map[string]*jsonschema.Schema{"^(0|[1-9][0-9]*)$": item}
		s.AdditionalProperties = jsonschema.FalseSchema
		a.value(item, key.Item)
	case profile.String:
		s.MaxLength = limit(key)
		a.words(s, key.Words)
	case profile.Integer, profile.Number:
		s.Minimum, s.Maximum = bounds(key)
	}
	a.allowNull(s)
}

func (a annotator) allowNull(s *jsonschema.Schema) {
	if a.overrides && s.Type != "" {
		s.Extras, s.Type = map[string]any{"type": []string{s.Type, "null"}}, ""
	}
}

func limit(key *profile.Key) *uint64 {
	if key.Limit == 0 {
		return nil
	}
	return new(uint64(key.Limit))
}

// bounds returns a number's range, or else its limit, or else what its Go type holds.
func bounds(key *profile.Key) (least, greatest json.Number) {
	if key.Type == profile.Integer {
		low, high := key.Bounds()
		// JSON tools count in doubles, which cannot state the 64-bit bounds.
		if low > math.MinInt64 {
			least = json.Number(strconv.FormatInt(low, 10))
		}
		if high <= math.MaxUint32 {
			greatest = json.Number(strconv.FormatUint(high, 10))
		}
	}
	if key.Limit > 0 {
		greatest = json.Number(strconv.Itoa(key.Limit))
	}
	if !math.IsInf(key.Min, 0) {
		least = json.Number(fmt.Sprint(key.Min))
	}
	if !math.IsInf(key.Max, 0) {
		// An editor should not mark a value that later releases take.
		greatest = json.Number(fmt.Sprint(max(key.Max, key.LaterMax)))
	}
	return least, greatest
}

// words lists the vocabulary as an enum, for editors to offer, beside a pattern
// for the other spellings that are understood.
func (a annotator) words(s *jsonschema.Schema, words *profile.Vocabulary) {
	if words == nil {
		return
	}
	offered := &jsonschema.Schema{}
	for _, word := range words.Words {
		offered.Enum = append(offered.Enum, word)
	}
	pattern := "^(" + strings.Join(words.Synonyms, "|") + ")?$"
	if words.Loose {
		pattern = `^\s*(` + anyCase(slices.Concat(words.Words, words.Synonyms)) + `)?\s*$`
	}
	s.AnyOf = []*jsonschema.Schema{offered, {Pattern: strings.Replace(pattern, "()?", "", 1)}}
}

// anyCase returns a pattern for the words in any letter case; JSON Schema's
// patterns have no flag for that.
func anyCase(words []string) string {
	var pattern strings.Builder
	for _, word := range words {
		pattern.WriteByte('|')
		for _, r := range word {
			if unicode.IsLetter(r) {
				fmt.Fprintf(&pattern, "[%c%c]", r, unicode.ToUpper(r))
			} else {
				pattern.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
	}
	return pattern.String()[1:]
}
