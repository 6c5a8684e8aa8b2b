// Package atomicfile replaces the content of a user's file in one step, and
// changes nothing else about it.
package atomicfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile/nopoll"
)

// maxLinks is how many symbolic links in a row are followed, as on Linux.
const maxLinks = 40

// Target returns the file that writing to path would change: the end of its
// symbolic links, which need not exist yet.
func Target(path string) string {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			// Joining would cancel a ".." against a directory that is itself a link.
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		path = next
	}
	return path
}

// Check returns the reason for which [Write] would refuse the file at path, or
// nil. A caller with several files can thus refuse before it has changed any.
func Check(path string) error {
	_, err := stat(path)
	return err
}

// stat describes a file that may be replaced, or returns nil if there is none.
func stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Mode().Perm()&0o222 == 0:
		// Root could write it all the same.
		return nil, fmt.Errorf("%s is read-only: %w", path, fs.ErrPermission)
	}
	// A rename would get past a file that is not ours to write.
	file, err := nopoll.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

// Write makes data the content of the file at path, so that a reader sees all
// of the old content or all of the new. The file keeps its mode, owner and
// group, and a symbolic link stays one. A new file gets perm, less the umask.
// The error for a read-only file matches [fs.ErrPermission].
//
// Two kinds of file cannot be replaced by a rename, and are overwritten in
// place: one whose owner we may not give to a new file, and one that is
// mounted by itself, as into a container.
func Write(path string, data []byte, perm fs.FileMode) error {
	old, err := stat(path)
	if err != nil {
		return err
	}
	target := Target(path)
	err = renameOnto(target, data, perm, old)
	if errors.Is(err, errOwner) || errors.Is(err, syscall.EBUSY) {
		err = overwrite(target, data)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, cause(err))
	}
	return nil
}

// cause strips the name of the temporary file, which the user never sees, from an error.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

var errOwner = errors.New("the owner cannot be kept")

func renameOnto(target string, data []byte, perm fs.FileMode, old fs.FileInfo) error {
	fill := func(file *os.File) error {
		if old != nil {
			if !copyOwner(file, old) {
				return errOwner
			}
			if err := file.Chmod(old.Mode()); err != nil {
				return err
			}
		}
		if _, err := file.Write(data); err != nil {
			return err
		}
		return file.Sync()
	}
	if old != nil {
		perm = old.Mode().Perm()
	}
	// A file always has the same temporary name, so the next write removes
	// what a writer that was killed has left.
	dir, name := filepath.Split(target)
	temporary := fmt.Sprintf("%s.boardsmith-%08x.tmp", dir, crc32.ChecksumIEEE([]byte(name)))
	_ = os.Remove(temporary)
	err := createUnseen(temporary, perm, fill)
	if errors.Is(err, errors.ErrUnsupported) {
		err = create(temporary, perm, fill)
	}
	if err == nil {
		err = os.Rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func create(path string, perm fs.FileMode, fill func(*os.File) error) error {
	file, err := nopoll.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	return closeAfter(file, fill(file))
}

// overwrite cuts the file to length last, so that a reader never finds it empty.
func overwrite(path string, data []byte) error {
	file, err := nopoll.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Truncate(int64(len(data)))
	}
	return closeAfter(file, err)
}

// closeAfter closes a file and returns the first error.
func closeAfter(file *os.File, err error) error {
	if closeErr := file.Close(); err == nil {
		return closeErr
	}
	return err
}
