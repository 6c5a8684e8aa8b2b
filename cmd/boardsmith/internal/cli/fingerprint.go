package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/native"
)

func fingerprintCommand(sys System) *cobra.Command {
	var host hostFlags
	cmd := &cobra.Command{
		Use:   "fingerprint [FILE]",
		Short: "Print what compare goes by, for a profile, a capture or this machine",
		Example: "  boardsmith fingerprint > here.json\n" +
			"  boardsmith fingerprint query.xml --mem meminfo.txt --chassis 41",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var fingerprint equivalence.Fingerprint
			if len(args) == 0 {
				fingerprint = sys.fingerprintMachine(cmd.Context())
			} else if subject, err := sys.readSubject(args[0]); err != nil {
				return err
			} else {
				fingerprint = subject.Fingerprint
			}
			if err := host.apply(sys, &fingerprint); err != nil {
				return err
			}
			if fingerprint.MemTotalKB == nil {
				fmt.Fprintln(sys.Stderr, "The host's memory is not known; give it with --mem")
			}
			if fingerprint.HottestChassisC == nil {
				fmt.Fprintln(sys.Stderr, "The chassis temperature is not known; give it with --chassis")
			}
			encoder := json.NewEncoder(sys.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(fingerprint)
		},
	}
	host.add(cmd, "", "the host")
	return cmd
}

// fingerprintMachine collects what it can: a missing field makes a verdict
// undecidable, which says more than no fingerprint at all.
func (sys System) fingerprintMachine(ctx context.Context) (fingerprint equivalence.Fingerprint) {
	// nvidia-smi can hang for good on a GPU that has fallen off the bus.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	query := exec.CommandContext(ctx, "nvidia-smi", "-q", "-x")
	query.WaitDelay = time.Second
	output, err := query.Output()
	if len(output) > 0 {
		var captured *capture.Capture
		if captured, err = capture.Read(profile.Source{Name: "nvidia-smi -q -x", Data: output}); err == nil {
			fingerprint = equivalence.FromCapture(captured)
		}
	} else if err == nil {
		err = errors.New("nvidia-smi printed nothing")
	}
	if err != nil {
		fmt.Fprintln(sys.Stderr, "The GPU is not known:", err)
	}
	fingerprint.CollectHost(os.DirFS("/"))
	return fingerprint
}

// readSubject reads a link, or a file of any kind that can be compared.
func (sys System) readSubject(arg string) (*equivalence.Subject, error) {
	var table profile.Source
	if share.IsLink(arg) {
		return equivalence.Read(profile.Source{Name: "the link", Data: []byte(arg)}, table)
	}
	source, err := sys.read(arg, capture.MaxBytes)
	if err == nil && arg != "-" {
		table, err = native.ReadOptional(profile.SiblingTable(arg))
	}
	if err != nil {
		return nil, err
	}
	return equivalence.Read(source, table)
}

// hostFlags supplies what neither a profile nor a capture says about a machine.
type hostFlags struct{ suffix, memory, chassis string }

func (f *hostFlags) add(cmd *cobra.Command, suffix, whose string) {
	f.suffix = suffix
	cmd.Flags().StringVar(&f.memory, "mem"+suffix, "", "memory of "+whose+": a `SIZE` in kB or as in 128GiB, or a file that holds its /proc/meminfo")
	cmd.Flags().StringVar(&f.chassis, "chassis"+suffix, "", "hottest chassis zone of "+whose+", in `DEGREES` Celsius")
}

func (f *hostFlags) apply(sys System, fingerprint *equivalence.Fingerprint) error {
	err := fingerprint.SetMemory(f.memory)
	if _, missing := os.Stat(f.memory); err != nil && (missing == nil || f.memory == "-") {
		err = setMemoryFromFile(sys, fingerprint, f.memory)
	}
	if err != nil {
		return fmt.Errorf("--mem%s: %w", f.suffix, err)
	}
	if err := fingerprint.SetChassis(f.chassis); err != nil {
		return fmt.Errorf("--chassis%s: %w", f.suffix, err)
	}
	return nil
}

func setMemoryFromFile(sys System, fingerprint *equivalence.Fingerprint, path string) error {
	source, err := sys.readSource(path)
	if err != nil {
		return err
	}
	text, _, err := profile.ReadText(source.Data)
	if err != nil {
		return err
	}
	if text = strings.TrimPrefix(text, "\uFEFF"); strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", source.Name)
	}
	return fingerprint.SetMemory(text)
}
