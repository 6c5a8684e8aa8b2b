package site

import (
	"bytes"
	"compress/gzip"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
)

// file is one of the site's files. It is compressed when first asked for.
type file struct {
	data         []byte
	hash         string
	brotli, gzip func() []byte
}

func newFile(data []byte) *file {
	// Higher qualities would keep the first visitor waiting for seconds.
	const smallBytes, smallQuality = 1 << 20, 9
	quality := Quick
	if len(data) < smallBytes {
		quality = smallQuality
	}
	return &file{
		data:   data,
		hash:   hash(data),
		brotli: sync.OnceValue(func() []byte { return packBrotli(data, quality) }),
		gzip: sync.OnceValue(func() []byte {
			return pack(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
		}),
	}
}

// adoptBrotli makes the file use a form that was compressed beforehand, if there is one.
func (f *file) adoptBrotli(packed []byte) {
	if packed != nil {
		f.brotli = func() []byte { return packed }
	}
}

func packBrotli(data []byte, quality int) []byte {
	const widestWindow = 24
	return pack(data, func(w io.Writer) io.WriteCloser {
		return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: quality, LGWin: widestWindow})
	})
}

func pack(data []byte, compressor func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := compressor(&out)
	// Writing to memory does not fail.
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}
