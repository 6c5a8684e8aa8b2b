// Package native connects the engine to a real machine: its files, its
// environment and the overrides file that processes share. It uses no cgo.
package native

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/host/atomicfile/nopoll"
)

// ReadSource reads a YAML document. Of a file past the size limit it reads
// just enough for loading to report that.
func ReadSource(path string) (profile.Source, error) {
	data, err := readFile(path, profile.MaxDocumentBytes+1)
	if err != nil {
		return profile.Source{}, err
	}
	return profile.Source{Name: path, Data: data}, nil
}

// readFile reads at most limit bytes of a file.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := nopoll.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// ReadOptional is ReadSource, but returns the zero Source for a file that does
// not exist.
func ReadOptional(path string) (profile.Source, error) {
	source, err := ReadSource(path)
	if errors.Is(err, fs.ErrNotExist) {
		return profile.Source{}, nil
	}
	return source, err
}
