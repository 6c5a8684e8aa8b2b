package stage

import (
	"os"

	"golang.org/x/sys/unix"
)

func makeCharDevice(path string, major, minor int) error {
	if err := unix.Mknod(path, unix.S_IFCHR|0o666, int(unix.Mkdev(uint32(major), uint32(minor)))); err != nil {
		return &os.PathError{Op: "mknod", Path: path, Err: err}
	}
	return nil
}
