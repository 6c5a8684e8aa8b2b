//go:build !js

package install

import (
	"archive/zip"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestArchivesForOtherPlatforms(t *testing.T) {
	platforms := []string{"darwin/arm64", "linux/arm64", "windows/amd64"}
	source := checkout(t)
	source.make(t, "dist", "PLATFORMS="+strings.Join(platforms, " "))
	wantChecksums(t, source.path("dist"))
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		t.Run(system, func(t *testing.T) {
			unpack, suffix := untar, ""
			if system == "windows" {
				unpack, suffix = unzip, ".exe"
			}
			dir := unpack(t, source, "boardsmith-"+tag+"-"+system+"-"+arch)
			binaries := []string{"bin/boardsmith" + suffix, "bin/boardsmith-serve" + suffix}
			for _, name := range binaries {
				info, err := buildinfo.ReadFile(filepath.Join(dir, name))
				must(t, err)
				for key, value := range map[string]string{"GOOS": system, "GOARCH": arch, "CGO_ENABLED": "0"} {
					if !slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value}) {
						t.Errorf("%s was not built with %s=%s", name, key, value)
					}
				}
			}
			wantChecksums(t, dir)
			wantLicences(t, source, dir, binaries...)
		})
	}
}

func unzip(t *testing.T, source place, name string) string {
	t.Helper()
	archive, err := zip.OpenReader(source.path("dist/" + name + ".zip"))
	must(t, err)
	defer archive.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	return filepath.Join(dir, name)
}
