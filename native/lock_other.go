//go:build !linux

package native

import (
	"context"

	"github.com/gofrs/flock"
)

func lockFile(path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	file := flock.New(path, flock.SetPermissions(0o666))
	if _, err := file.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
