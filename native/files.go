// Package native connects the engine to a real machine: its files, its
// environment and the overrides file that processes share. It uses no cgo.
package native

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// ReadSource reads a YAML document. Of a file past the size limit it reads
// just enough for loading to report that.
func ReadSource(path string) (profile.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return profile.Source{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, profile.MaxDocumentBytes+1))
	if err != nil {
		return profile.Source{}, err
	}
	return profile.Source{Name: path, Data: data}, nil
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
