package capture

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// Options steers an import.
type Options struct {
	// KeepIdentifiers keeps UUIDs, serial numbers and process names.
	KeepIdentifiers bool
	// KnownTable, if set, returns the name and MIG table of a board with this
	// PCI device id, or "". It stands in for a missing mig -lgip.
	KnownTable func(deviceID uint32) (board, table string)
}

// Result is an imported board. It validates with no error.
type Result struct {
	// Profile is YAML, and so is Table, which is empty if there are no MIG rows.
	Profile, Table string
	// Report lists where the board departs from the capture. Each note is also
	// a comment in the YAML.
	Report []Note
}

// NoteKind says how a board departs from its capture.
type NoteKind string

// The kinds of note.
const (
	// Inferred: the capture does not say, so the importer worked it out.
	Inferred NoteKind = "Inferred"
	// NotHeld: the capture says something that the format cannot.
	NotHeld NoteKind = "Not held"
	// Replaced: an identifier was swapped for a made-up one.
	Replaced NoteKind = "Replaced"
)

// Note is one line of an import's report.
type Note struct {
	// Kind leads the line, and Text is the sentence that follows it.
	Kind NoteKind
	Text string
	// at is the key that the comment goes above. If that is not written, the
	// comment goes at the top.
	at string
}

// String returns the line as the report prints it.
func (n Note) String() string { return string(n.Kind) + ": " + n.Text }

// importer builds one board.
type importer struct {
	*Capture
	Options
	// gpus and devices go by index. A GPU known only from listings has no readings.
	gpus    []*gpu
	devices []settings
	system  settings
	nvlink  *profile.NVLink
	pcie    *profile.PCIeTopology
	// tables holds each GPU's MIG rows.
	tables   [][]profile.MIGRow
	notes    []Note
	standIns standIns
}

// Import writes the capture as a profile and a MIG table.
func (c *Capture) Import(options Options) (Result, error) {
	im := c.newImporter(options)
	result, board, err := im.validated()
	if err != nil || c.query == nil {
		return result, err
	}
	im.noteDifferences(board)
	result, _, err = im.validated()
	return result, err
}

func (c *Capture) newImporter(options Options) *importer {
	im := &importer{Capture: c, Options: options, standIns: newStandIns(c.query)}
	im.chooseGPUs()
	im.importSystem()
	for index := range im.gpus {
		im.devices = append(im.devices, im.importDevice(index))
	}
	im.importIdentities()
	im.importMIG()
	im.importLinks()
	im.importPlaces()
	for _, line := range c.refusals {
		if strings.Contains(line, "Insufficient Permissions") {
			im.note(NotHeld, "", "a listing that nvidia-smi refused with %s; run it as root.", wording.Quote(line))
		}
	}
	return im
}

// maxNotes keeps the comments on a senseless capture within the size of a document.
const maxNotes = 200

func (im *importer) note(kind NoteKind, at, format string, args ...any) {
	if note := (Note{kind, fmt.Sprintf(format, args...), at}); len(im.notes) < maxNotes && !slices.Contains(im.notes, note) {
		im.notes = append(im.notes, note)
	}
}

// listingOf returns a GPU's listing, which may be empty.
func (c *Capture) listingOf(index int) *listing {
	if l := c.listed[index]; l != nil {
		return l
	}
	return &listing{}
}

func (im *importer) chooseGPUs() {
	listed := 0
	for index := range maps.Keys(im.listed) {
		listed = max(listed, index+1)
	}
	if im.query == nil {
		im.note(Inferred, "", "without the output of nvidia-smi -q -x, the GPUs are placeholders. Import that too, to get the machine's own.")
		for index := range listed {
			im.gpus = append(im.gpus, &gpu{values: values{"product_name": im.listingOf(index).name}})
		}
	} else {
		im.gpus = im.query.gpus
		if attached := im.query.node.count("attached_gpus"); attached > len(im.gpus) {
			im.note(NotHeld, "", "the machine has %d GPUs, but the capture describes only %d.", attached, len(im.gpus))
		}
	}
	if listed > len(im.gpus) {
		im.note(NotHeld, "", "the listings go up to GPU %d, but the output of -q ends at GPU %d.", listed-1, len(im.gpus)-1)
	}
	if count := len(im.gpus); count > profile.MaxGPUs {
		im.note(NotHeld, "devices", "the capture has %d GPUs and a profile serves at most %d, so those from index %[2]d on are left out.",
			count, profile.MaxGPUs)
		im.gpus = im.gpus[:profile.MaxGPUs]
	}
	for index, g := range im.gpus {
		if name := im.listingOf(index).name; name != "" && name != g.get("product_name") {
			im.note(NotHeld, "", "nvlink -s calls a GPU %s that -q calls %s. Are they from one machine?",
				wording.Quote(name), wording.Quote(g.get("product_name")))
		}
	}
}

func (im *importer) importSystem() {
	var node values
	if im.query != nil {
		node = im.query.node
	}
	driver := node.get("driver_version")
	if !versionNumber().MatchString(driver) {
		driver = "580.65.06"
		im.note(Inferred, "system.driver_version", "the capture gives no driver version; %s stands in.", driver)
	}
	im.system = settings{"driver_version": profile.Text(driver)}
	cuda := node.get("cuda_version")
	major, minor, _ := strings.Cut(cuda, ".")
	if len(major) > 2 || len(minor) > 2 || !versionNumber().MatchString(cuda) {
		return
	}
	im.system["nvml_version"] = profile.Text(major + "." + driver)
	im.system["cuda_version"] = profile.Text(cuda)
	im.system["cuda_version_major"] = profile.ValueOf(atoi(major))
	im.system["cuda_version_minor"] = profile.ValueOf(atoi(minor))
}

// validated writes the board and checks it. A capture can be edited, or come
// from a mock, so a block that the rules refuse is left out and reported.
func (im *importer) validated() (Result, *profile.Board, error) {
	for {
		result := im.write()
		input := check.Input{Profile: profile.Source{Name: "profile.yaml", Data: []byte(result.Profile)}}
		if result.Table != "" {
			input.Table = profile.Source{Name: "profile.mig.yaml", Data: []byte(result.Table)}
		}
		checked := check.Run(input)
		i := slices.IndexFunc(checked.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
		if i < 0 {
			return result, checked.Board, nil
		}
		fault := checked.Findings[i]
		block := im.drop(fault.Path)
		if block == "" {
			return Result{}, nil, fmt.Errorf("the capture does not make a valid profile: %s", fault.Message)
		}
		im.note(NotHeld, "", "%s is left out, because %s.", block, fault.Message)
	}
}

// drop takes out the block that holds path, from every GPU. It returns the
// block's name, or "" if there was nothing to take out.
func (im *importer) drop(path string) (block string) {
	steps := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) })
	for _, step := range steps {
		if _, err := strconv.Atoi(step); err != nil && step != "devices" && step != "device_defaults" {
			block = strings.Replace(step, "supported_profiles", "mig", 1)
			break
		}
	}
	dropped := block == "nvlink" && im.nvlink != nil || block == "pcie_topology" && im.pcie != nil
	switch block {
	case "nvlink":
		im.nvlink = nil
	case "pcie_topology":
		im.pcie = nil
	case "mig":
		clear(im.tables)
	}
	for _, device := range im.devices {
		for key := range device.block(block) {
			delete(device, key)
			dropped = true
		}
	}
	if !dropped {
		return ""
	}
	return block
}
