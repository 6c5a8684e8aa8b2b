package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/migtext"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

func migCommand(sys System) *cobra.Command {
	cmd := &cobra.Command{Use: "mig", Short: "Work out which MIG layouts fit a board"}
	return group(cmd, migFitCommand(sys), migLayoutsCommand(sys), migCheckCommand(sys))
}

// migFlags are the flags that the mig commands share.
type migFlags struct {
	boardFlags
	format string
	gpu    int
	strict bool
}

func (f *migFlags) add(cmd *cobra.Command) {
	f.boardFlags.add(cmd)
	cmd.Flags().StringVar(&f.format, "format", "text", "the output `FORMAT`: text or json")
}

func (f *migFlags) addGPU(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.gpu, "gpu", 0, "the `INDEX` of the GPU, where their tables or layouts differ")
}

func (f *migFlags) addStrict(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

// gpus returns the node's GPUs. The file may be a profile or a MIG table.
func (f *migFlags) gpus(sys System) ([]profile.GPU, error) {
	if f.format != "text" && f.format != "json" {
		return nil, fmt.Errorf("--format is text or json, not %s", wording.Quote(f.format))
	}
	documents, err := f.open(sys)
	if err != nil {
		return nil, err
	}
	if kind, _ := check.Detect(documents.Profile); kind == profile.KindMIG {
		documents.Input = check.Input{Table: documents.Profile}
	}
	board, err := sys.load(documents)
	if err != nil {
		return nil, err
	}
	if board.Doc == nil {
		return loneTableGPUs(board), nil
	}
	return board.Profile.GPUs(), nil
}

// loneTableGPUs returns a full node of GPUs that have a table, but no device id or memory size.
func loneTableGPUs(board *profile.Board) []profile.GPU {
	// Without these blocks they would pass for A100s, whatever the table.
	board.Profile.DeviceDefaults.PCI = &profile.PCI{}
	board.Profile.DeviceDefaults.Memory = &profile.Memory{}
	return board.Profile.GPUs()
}

// table returns the mig block of the chosen GPU and its table.
func (f *migFlags) table(sys System) (*profile.MIG, *mig.Table, error) {
	gpus, err := f.gpus(sys)
	if err != nil {
		return nil, nil, err
	}
	if f.gpu < 0 || f.gpu >= len(gpus) {
		return nil, nil, fmt.Errorf("--gpu is %d, but the board's GPUs run from 0 to %d", f.gpu, len(gpus)-1)
	}
	table := mig.NewTable(gpus[f.gpu].MIG)
	if table == nil {
		const advice = "put NAME.mig.yaml beside the profile, or name a table with --mig"
		fmt.Fprintf(sys.Stderr, "GPU %d has no MIG table, so it does not support MIG; %s\n", f.gpu, advice)
		return nil, nil, statusFindings
	}
	return gpus[f.gpu].MIG, table, nil
}

// migReport is an answer that can be printed in either format.
type migReport interface{ text() string }

// print writes the report, and fails with status 1 unless positive is set.
func (f *migFlags) print(sys System, report migReport, positive bool) (err error) {
	if f.format == "json" {
		encoder := json.NewEncoder(sys.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		_, err = fmt.Fprint(sys.Stdout, report.text())
	}
	if err == nil && !positive {
		return statusFindings
	}
	return err
}

// migInstance is an instance in JSON.
type migInstance struct {
	Profile   string        `json:"profile"`
	ProfileID int           `json:"profile_id"`
	Start     uint32        `json:"start"`
	Size      uint32        `json:"size"`
	Computes  []migInstance `json:"compute_instances,omitempty"`
}

func migInstances(layout mig.Layout) []migInstance {
	instances := make([]migInstance, len(layout))
	for i, instance := range layout {
		instances[i] = migInstance{instance.Row.Name, instance.Row.ID, instance.Start, instance.Size, nil}
		if !instance.Unsplit() {
			instances[i].Computes = migInstances(instance.Computes)
		}
	}
	return instances
}

// migRow finds a row by its name, in any letter case, or by its published id.
func migRow(table *mig.Table, word string) *mig.Row {
	if row := table.ByName(word); row != nil {
		return row
	}
	for _, row := range table.Rows {
		if strings.EqualFold(row.Name, word) || strconv.Itoa(row.ID) == word {
			return row
		}
	}
	return nil
}

// migWords splits arguments at commas and spaces, so that a line of mig layouts
// can be passed whole. It drops the "MIG" that nvidia-smi puts before a name.
func migWords(table *mig.Table, args []string) (words []string) {
	for _, arg := range args {
		if table.ByName(arg) != nil {
			words = append(words, arg)
			continue
		}
		fields := strings.FieldsFunc(arg, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		words = append(words, slices.DeleteFunc(fields, func(word string) bool { return strings.EqualFold(word, "MIG") })...)
	}
	return words
}

// noSuchProfile says that the table has no such profile.
func noSuchProfile(table *mig.Table, word string) string {
	if near := migtext.Suggest(table, word); near != "" {
		return fmt.Sprintf("the board has no profile %s; did you mean %s?", wording.Label(word), wording.Label(near))
	}
	return fmt.Sprintf("the board has no profile %s; it has %s", wording.Label(word), migNames(table.Rows, ", "))
}

func migNames(rows []*mig.Row, separator string) string {
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.String()
	}
	return strings.Join(names, separator)
}
