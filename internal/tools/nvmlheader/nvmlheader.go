// Package nvmlheader reads the declarations in go-nvml's nvml.h, for the
// generator of the library's exports and the tests of its C contract.
package nvmlheader

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
)

// A Header holds what nvml.h declares.
type Header struct {
	// Dir is the directory to put on a C compiler's include path.
	Dir string
	// Functions holds every function that returns an nvmlReturn_t, followed by
	// the former names that the header keeps only as macros.
	Functions []Function
	// Newest maps an unversioned name to the function that it now stands for.
	Newest map[string]string
	// Tags holds the version tags of the structs that carry one.
	Tags []Tag
	// Members maps a struct's name to the identifiers in its body.
	Members map[string][]string

	typedefs map[string]string
	enums    map[string]bool
}

// A Function is a prototype.
type Function struct {
	Name   string
	Params []Param
}

// A Param is a function's parameter. Type is written without const or a star.
type Param struct {
	Name, Type     string
	Const, Pointer bool
}

// A Tag is a macro that holds a struct's size and version.
type Tag struct {
	Macro, Struct string
	Version       int
}

var (
	comment   = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|\\\n`)
	prototype = regexp.MustCompile(`nvmlReturn_t\s+DECLDIR\s+(nvml\w+)\s*\(([^)]*)\)\s*;`)
	parameter = regexp.MustCompile(`^(const )?([\w ]+?) ?(\*)? ?(\w+)$`)
	rename    = regexp.MustCompile(`#define[ \t]+(nvml\w+)[ \t]+(nvml\w+)[ \t]*\n`)
	tag       = regexp.MustCompile(`#define\s+(nvml\w+)\s+NVML_STRUCT_VERSION\((\w+),\s*(\d+)\)`)
	typedef   = regexp.MustCompile(`typedef\s+([\w ]+?)\s+(nvml\w+)\s*;`)
	compound  = regexp.MustCompile(`(?s)typedef\s+(enum|struct|union)[\s\w]*\{(.*?)\}\s*(nvml\w+)(?:,\s*(nvml\w+))?\s*;`)
	member    = regexp.MustCompile(`(\w+)\s*(?:\[[^\]]*\]\s*)*;`)
)

// Load reads the header of the go-nvml release named in go.mod.
func Load() (*Header, error) {
	dir, err := generate.GoNVMLDir()
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "nvml.h"))
	if err != nil {
		return nil, err
	}
	text := comment.ReplaceAllString(string(data), " ")
	h := &Header{Dir: dir}
	h.readTypes(text)
	return h, h.readFunctions(text)
}

func (h *Header) readTypes(text string) {
	h.Members, h.typedefs, h.enums = map[string][]string{}, map[string]string{}, map[string]bool{}
	for _, m := range typedef.FindAllStringSubmatch(text, -1) {
		h.typedefs[m[2]] = m[1]
	}
	for _, m := range compound.FindAllStringSubmatch(text, -1) {
		h.enums[m[3]] = m[1] == "enum"
		if m[4] != "" {
			h.typedefs[m[4]] = m[3]
		}
		for _, name := range member.FindAllStringSubmatch(m[2], -1) {
			h.Members[m[3]] = append(h.Members[m[3]], name[1])
		}
	}
	for _, m := range tag.FindAllStringSubmatch(text, -1) {
		version, _ := strconv.Atoi(m[3])
		h.Tags = append(h.Tags, Tag{Macro: m[1], Struct: "nvml" + m[2] + "_v" + m[3] + "_t", Version: version})
	}
}

func (h *Header) readFunctions(text string) error {
	params := map[string][]Param{}
	for _, m := range prototype.FindAllStringSubmatch(text, -1) {
		list, err := parseParams(m[2])
		if err != nil {
			return fmt.Errorf("%s: %w", m[1], err)
		}
		params[m[1]] = list
		h.Functions = append(h.Functions, Function{m[1], list})
	}
	h.Newest = map[string]string{}
	for _, m := range rename.FindAllStringSubmatch(text, -1) {
		list, isFunction := params[m[2]]
		if !isFunction {
			continue
		}
		h.Newest[m[1]] = m[2]
		if _, declared := params[m[1]]; !declared {
			h.Functions = append(h.Functions, Function{m[1], list})
		}
	}
	return nil
}

func parseParams(list string) (params []Param, _ error) {
	if strings.TrimSpace(list) == "void" {
		return nil, nil
	}
	for text := range strings.SplitSeq(list, ",") {
		m := parameter.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
		if m == nil {
			return nil, fmt.Errorf("cannot read the parameter %q", text)
		}
		params = append(params, Param{Name: m[4], Type: m[2], Const: m[1] != "", Pointer: m[3] != ""})
	}
	return params, nil
}

// Resolve follows typedefs to a struct's own name or a plain C type. An enum
// resolves to "unsigned int".
func (h *Header) Resolve(name string) string {
	for h.typedefs[name] != "" {
		name = h.typedefs[name]
	}
	if h.enums[name] {
		return "unsigned int"
	}
	return name
}

// Names returns the symbols under which a function is exported. The first version
// of a function that has later ones also goes by NAME_v1, which Mokka's library
// exports though the header does not declare it.
func (h *Header) Names(fn Function) []string {
	if strings.HasPrefix(h.Newest[fn.Name], fn.Name+"_v") {
		return []string{fn.Name, fn.Name + "_v1"}
	}
	return []string{fn.Name}
}
