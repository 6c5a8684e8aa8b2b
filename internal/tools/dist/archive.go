package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"strings"
	"time"
)

// An archive takes nothing but names and contents from the machine that packs
// it: no owner, mode, order or time.
var packedAt = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func modeOf(name string) fs.FileMode {
	if strings.HasPrefix(name, "bin/") || strings.HasPrefix(name, "lib/") {
		return 0o755
	}
	return 0o644
}

func packTar(top string, content files) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range content.names() {
		header := tar.Header{Name: top + "/" + name, Size: int64(len(content[name])), Mode: int64(modeOf(name)), ModTime: packedAt}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(content[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func packZip(top string, content files) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range content.names() {
		header := zip.FileHeader{Name: top + "/" + name, Method: zip.Deflate, Modified: packedAt}
		header.SetMode(modeOf(name))
		w, err := archive.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(content[name]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
