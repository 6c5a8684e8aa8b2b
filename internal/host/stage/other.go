//go:build !linux

package stage

import "os"

func makeCharDevice(string, int, int) error { return Supported() }

// Run needs Linux.
func (*Staged) Run(Command) (int, error) { return 0, Supported() }

// Exec needs Linux.
func Exec([]string) (int, error) { return 0, Supported() }

// CatchSignals catches none.
func CatchSignals() (caught <-chan os.Signal, stop func()) { return nil, func() {} }
