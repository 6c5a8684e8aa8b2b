//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// createUnseen needs files without a name, which only Linux has.
func createUnseen(string, fs.FileMode, func(*os.File) error) error { return errors.ErrUnsupported }
