package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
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
