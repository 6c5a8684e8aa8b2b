package capture

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/smi"
	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

// Render returns the capture that nvidia-smi -q -x gives of a board at the
// moment its driver loads. overrides may be the zero Source.
func Render(board *profile.Board, overrides profile.Source) (*Capture, error) {
	return render(board, overrides, commandQueryXML)
}

func render(board *profile.Board, overrides profile.Source, command Command) (*Capture, error) {
	start := time.Unix(0, 0).UTC()
	node, err := engine.New(board, engine.Options{
		Clock: func() time.Time { return start },
		Store: engine.NewMemoryStore(overrides.Name, postponeFailures(board, overrides)),
	})
	if err != nil {
		return nil, err
	}
	output := smi.Run(node, strings.Fields(string(command)), smi.Options{Layout: smi.Layout580})
	c, err := Read(profile.Source{Name: "nvidia-smi " + string(command) + " on the profile", Data: []byte(output.Stdout)})
	if err != nil {
		return nil, err
	}
	c.served = true
	return c, nil
}

// postponeFailures returns the overrides with each failure that would begin at
// once put off until the first reading. nvidia-smi prints no report at all if a
// GPU is already lost when it starts.
func postponeFailures(board *profile.Board, overrides profile.Source) string {
	patches := profile.LoadOverrides(overrides)
	if !patches.Doc.Loads() {
		patches = profile.LoadOverrides(profile.Source{})
	}
	editor := patches.Doc.Edit()
	if board != nil && board.Loads() {
		for _, gpu := range board.Profile.GPUs() {
			device, _ := patches.Apply(&gpu.Device, gpu.Index)
			if f := device.Failure; f != nil && f.AfterCalls <= 0 && f.Probability <= 0 {
				editor.Set(fmt.Sprintf("devices.%d.failure.after_calls", gpu.Index), profile.ValueOf(1))
			}
		}
	}
	// After a failed edit, the text is the one before it.
	text, _ := editor.Text()
	return text
}

var listIndex = lazy.Regexp(`\[\d+\]`)

// noteDifferences serves the board and reports each reading that does not come
// back, so that the report is complete even for elements that no driver prints yet.
func (im *importer) noteDifferences(board *profile.Board) {
	command := commandQueryText
	if im.query.xml {
		command = commandQueryXML
	}
	served, err := render(board, profile.Source{}, command)
	if err != nil {
		im.note(NotHeld, "", "perhaps more, since the profile's own output could not be read back (%v).", err)
		return
	}
	missing, extra := map[string]bool{}, map[string]bool{}
	for index, g := range im.gpus[:min(len(im.gpus), served.GPUs())] {
		if g.lost() {
			continue
		}
		for path, text := range g.values {
			switch got := served.query.gpus[index].inOlderLayouts(path); {
			case got == text || !im.KeepIdentifiers && isIdentifier(path):
			case text != notAvailable:
				missing[listIndex().ReplaceAllString(path, "")] = true
			case got != "":
				extra[listIndex().ReplaceAllString(path, "")] = true
			}
		}
	}
	if len(missing) > 0 {
		im.note(NotHeld, "", "these readings do not come back as captured: %s.", group(missing))
	}
	if len(extra) > 0 {
		im.note(NotHeld, "", "these readings are N/A in the capture, but get a value: %s.", group(extra))
	}
}

// inOlderLayouts returns a reading, even one that newer drivers print in two parts.
func (g *gpu) inOlderLayouts(path string) string {
	if parity, ok := g.number(path + "_parity"); ok {
		return strconv.Itoa(parity + g.count(path+"_secded"))
	}
	return g.values[path]
}

// group lists paths with those of one parent together: "a, b.{c, d}".
func group(paths map[string]bool) string {
	const most, longest = 200, 140
	sorted := slices.Sorted(maps.Keys(paths))
	byParent := map[string][]string{}
	for _, path := range sorted[:min(len(sorted), most)] {
		parent, name := path, ""
		if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
			parent, name = path[:dot], path[dot+1:]
		}
		byParent[parent] = append(byParent[parent], name)
	}
	var parts []string
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		names := strings.Join(byParent[parent], ", ")
		if count := len(byParent[parent]); count > 1 && len(names) > longest {
			names = fmt.Sprintf("{%d readings}", count)
		} else if count > 1 {
			names = "{" + names + "}"
		}
		parts = append(parts, strings.TrimSuffix(parent+"."+names, "."))
	}
	if len(sorted) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(sorted)-most))
	}
	return strings.Map(printable, strings.Join(parts, ", "))
}

// printable keeps a capture's text from steering a terminal.
func printable(r rune) rune {
	if strconv.IsPrint(r) {
		return r
	}
	return '\uFFFD'
}
