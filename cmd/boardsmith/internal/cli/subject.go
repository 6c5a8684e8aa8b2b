package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/capture"
	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/equivalence"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/bom"
	"github.com/boardsmith-dev/boardsmith/native"
)

// readSubject reads a link, or a file of any kind that can be compared.
func (sys System) readSubject(arg string) (*equivalence.Subject, error) {
	var table profile.Source
	if share.IsLink(arg) {
		return equivalence.Read(profile.Source{Name: "the link", Data: []byte(arg)}, table)
	}
	source, err := sys.read(arg, capture.MaxBytes)
	if err == nil && arg != "-" && check.OpenManifest(source) == nil {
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
	cmd.Flags().StringVar(&f.memory, "mem"+suffix, "",
		"memory of "+whose+": a `SIZE` in kB or as in 128GiB, or a file that holds its /proc/meminfo")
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
	if text = bom.Trim(text); strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", source.Name)
	}
	return fingerprint.SetMemory(text)
}
