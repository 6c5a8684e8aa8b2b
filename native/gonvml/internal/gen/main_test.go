//go:build cgo && unix

package main

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/tools/generate"
)

func TestMethodsAreUpToDate(t *testing.T) {
	const packageDir = "../.."
	code, err := methods(packageDir)
	if err != nil {
		t.Fatal(err)
	}
	fresh := filepath.Join(t.TempDir(), output)
	if err := generate.WriteGo(fresh, generator, code); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(testenv.Read(t, fresh), testenv.Read(t, filepath.Join(packageDir, output))) {
		t.Errorf("%s is out of date: run go generate ./native/gonvml", output)
	}
}
