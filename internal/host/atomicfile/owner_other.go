//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a file takes its access rights from its folder.
func copyOwner(*os.File, fs.FileInfo) bool { return true }
