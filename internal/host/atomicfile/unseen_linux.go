package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile/nopoll"
)

// createUnseen is create, except that the file gets its name only once it is
// filled, so that a writer that is killed meanwhile leaves nothing behind.
// Not every file system can do that.
func createUnseen(path string, perm fs.FileMode, fill func(*os.File) error) error {
	dir, _ := filepath.Split(path)
	file, err := nopoll.OpenFile(dir+".", os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return errors.ErrUnsupported
	}
	err = fill(file)
	self := fmt.Sprint("/proc/self/fd/", file.Fd())
	if err == nil && unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		err = errors.ErrUnsupported
	}
	return closeAfter(file, err)
}
