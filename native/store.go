package native

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile"
)

const (
	// lockPatience is how long a writer waits for the lock. Only a writer that
	// is suspended holds it so long, since one that dies releases it.
	lockPatience = 30 * time.Second
	// lockRetry is the pause between two tries.
	lockRetry = 2 * time.Millisecond
)

// FileStore keeps the overrides in a file that processes share. Writers take
// turns through a lock on NAME.lock beside it, and replace the file in one step,
// so readers need no lock. A node sees other processes' changes at its next
// recheck; see [engine.Options].
type FileStore struct {
	path     string
	revision atomic.Uint64
}

var _ engine.Store = (*FileStore)(nil)

// NewFileStore returns the store at path. The file need not exist.
func NewFileStore(path string) *FileStore { return &FileStore{path: path} }

// Load implements [engine.Store].
func (f *FileStore) Load() (profile.Source, error) {
	source, err := ReadOptional(f.path)
	source.Name = f.path
	return source, err
}

// Revision implements [engine.Store]. It counts this store's own writes.
func (f *FileStore) Revision() *atomic.Uint64 { return &f.revision }

// Update implements [engine.Store]. Where writing is not allowed, its error
// matches fs.ErrPermission.
func (f *FileStore) Update(change func(profile.Source) ([]byte, error)) error {
	// Writers that reach one file through different links take the same lock.
	path := atomicfile.Target(f.path)
	unlock, lockErr := lock(path + ".lock")
	if lockErr == nil {
		defer unlock()
	}
	// Even without the lock, a request that is refused gets its own answer.
	current, err := f.Load()
	if err != nil {
		return err
	}
	data, err := change(current)
	if err != nil {
		return err
	}
	if err = lockErr; err == nil {
		err = atomicfile.Write(path, data, 0o666)
	}
	switch {
	case err == nil:
		f.revision.Add(1)
	case errors.Is(err, syscall.EROFS):
		err = fmt.Errorf("%w: %w", fs.ErrPermission, err)
	}
	return err
}

func lock(path string) (unlock func(), err error) {
	dir, _ := filepath.Split(path)
	if err := os.MkdirAll(dir+".", 0o777); err != nil {
		return nil, err
	}
	if unlock, err = lockFile(path); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return unlock, nil
}
