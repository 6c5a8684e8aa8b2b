package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
)

// documents is the text of a profile and of what goes with it. An empty table
// or overrides is not written.
type documents struct{ profile, table, overrides string }

// outputFlags says where a profile is written.
type outputFlags struct {
	file  string
	force bool
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.file, "output", "o", "", "write the profile to `FILE`, and any MIG table and overrides beside it; - is standard output")
	cmd.Flags().BoolVar(&f.force, "force", false, "overwrite files that exist")
}

// outputFile is one file to be written.
type outputFile struct{ path, text, what string }

// write writes the documents. If any of the files exists, it writes none of
// them without --force.
func (f *outputFlags) write(sys System, docs documents) error {
	tablePath := profile.SiblingTable(f.file)
	files := []outputFile{
		{f.file, docs.profile, "profile"},
		{tablePath, docs.table, "MIG table"},
		{strings.TrimSuffix(tablePath, ".mig.yaml") + ".overrides.yaml", docs.overrides, "overrides"},
	}
	switch f.file {
	case "":
		return errors.New("name the file to write with -o FILE, or -o - for standard output")
	case "-":
		return printProfile(sys, files)
	}
	if dir, name := filepath.Split(f.file); name == "" {
		return fmt.Errorf("%s is a directory; name a file to write, such as %[1]snode.yaml", dir)
	}
	for i, file := range files {
		if err := f.checkPlace(sys, file, i == 0 || file.text != ""); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(f.file), 0o755); err != nil {
		return err
	}
	for i, file := range files {
		if i > 0 && file.text == "" {
			continue
		}
		if err := atomicfile.Write(file.path, []byte(file.text), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(sys.Stderr, "Wrote the %s to %s\n", file.what, file.path)
	}
	return nil
}

// checkPlace refuses a path that is taken. Where nothing is to be written, it
// points out a file that would pass for part of the new board.
func (f *outputFlags) checkPlace(sys System, file outputFile, written bool) error {
	info, err := os.Stat(file.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !written:
		fmt.Fprintf(sys.Stderr, "%s is left as it is, and will pass for this board's %s; remove it if it belongs to another board\n", file.path, file.what)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; name a file to write, or - for standard output", file.path)
	case !f.force:
		return fmt.Errorf("%s exists; choose another name, or overwrite it with --force", file.path)
	default:
		return atomicfile.Check(file.path)
	}
	return nil
}

func printProfile(sys System, files []outputFile) error {
	for _, file := range files[1:] {
		if file.text != "" {
			fmt.Fprintf(sys.Stderr, "Standard output takes only the profile; use -o FILE to get the %s too\n", file.what)
		}
	}
	_, err := io.WriteString(sys.Stdout, files[0].text)
	return err
}
