package native

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile/nopoll"
)

// lockFile takes the lock that package flock takes elsewhere. That package and
// time.Sleep would both start the poller that package nopoll avoids.
func lockFile(path string) (unlock func(), err error) {
	// NFS needs write access for the lock. Local file systems do not.
	file, err := nopoll.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		if file, err = nopoll.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o666); err != nil {
			return nil, err
		}
	}
	pause := syscall.NsecToTimespec(lockRetry.Nanoseconds())
	for end := time.Now().Add(lockPatience); ; _ = syscall.Nanosleep(&pause, nil) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() {
				// Closing alone would leave the lock with a child that was forked meanwhile.
				_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
				_ = file.Close()
			}, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			if time.Now().Before(end) {
				continue
			}
			err = errors.New("another process has held it for " + lockPatience.String())
		}
		_ = file.Close()
		return nil, err
	}
}
