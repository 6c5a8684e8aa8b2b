//go:build linux

package clients

import (
	"fmt"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/tools/nvmlheader"
)

// declaredByCompiler lists the header's functions as the C preprocessor finds
// them, independently of the parser that the generator uses.
func declaredByCompiler(t *testing.T) (names []string) {
	t.Helper()
	out, err := exec.Command(testenv.Tool(t, "gcc", "cc"), "-E", "-DNVML_NO_UNVERSIONED_FUNC_DEFS", filepath.Join(header(t).Dir, "nvml.h")).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`\b(nvml\w+)\s*\(`).FindAllStringSubmatch(string(out), -1) {
		names = append(names, match[1])
	}
	return names
}

// TestStructsAreLaidOutAsInTheHeader has a C compiler check the size, the field
// offsets and the version tag of every struct that the library copies.
func TestStructsAreLaidOutAsInTheHeader(t *testing.T) {
	t.Parallel()
	nativetest.Library(t)
	const module = "github.com/boardsmith-dev/boardsmith/"
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedTypesSizes},
		module+"engine/nvml", module+"cmd/libnvml/internal/abi")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("loading the types: ", err)
	}
	h := header(t)
	checks := layoutChecks{header: h, sizes: loaded[0].TypesSizes}
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			layout, isStruct := pkg.Types.Scope().Lookup(name).Type().Underlying().(*types.Struct)
			if !isStruct {
				continue
			}
			// Other structs of engine/nvml have no name in C, and lie within one that does.
			if twin := "nvml" + name + "_t"; h.Members[h.Resolve(twin)] != nil || strings.HasSuffix(pkg.ID, "/abi") {
				checks.add(twin, layout)
			}
		}
	}
	if checks.structs < 200 {
		t.Errorf("only %d structs were checked", checks.structs)
	}
	source := "#include <stddef.h>\n#include <nvml.h>\n" + checks.code.String()
	compile(t, writeFile(t, filepath.Join(t.TempDir(), "layout.c"), source), "-c")
}

type layoutChecks struct {
	header  *nvmlheader.Header
	sizes   types.Sizes
	code    strings.Builder
	structs int
}

func (c *layoutChecks) assert(want int64, format string, args ...any) {
	fmt.Fprintf(&c.code, "_Static_assert((%s) == %d, \"differs from Go\");\n", fmt.Sprintf(format, args...), want)
}

func (c *layoutChecks) add(name string, layout *types.Struct) {
	c.structs++
	size := c.sizes.Sizeof(layout)
	c.assert(size, "sizeof(%s)", name)
	for _, tag := range c.header.Tags {
		if tag.Struct == name {
			c.assert(size|int64(tag.Version)<<24, "%s", tag.Macro)
		}
	}
	fields := slices.Collect(layout.Fields())
	members := c.header.Members[c.header.Resolve(name)]
	for i, offset := range c.sizes.Offsetsof(fields) {
		member := fields[i].Name()
		if strings.HasPrefix(member, "Pad_cgo") {
			continue
		}
		if at := slices.IndexFunc(members, func(m string) bool { return strings.EqualFold(m, member) }); at >= 0 {
			member = members[at]
		}
		c.assert(offset, "offsetof(%s, %s)", name, member)
		c.assert(c.sizes.Sizeof(fields[i].Type()), "sizeof(((%s *)0)->%s)", name, member)
	}
}
