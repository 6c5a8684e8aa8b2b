//go:build !js

package install

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/nativetest"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/schema"
)

const hostArchive = "boardsmith-" + tag + "-" + runtime.GOOS + "-" + runtime.GOARCH

// release is what `make dist` made for this machine.
type release struct {
	source   place
	unpacked string
}

func (r release) path(name string) string { return filepath.Join(r.unpacked, name) }

func (r release) binaries() []string {
	if runtime.GOOS == "linux" {
		return []string{"bin/boardsmith", "bin/boardsmith-serve", library}
	}
	return []string{"bin/boardsmith", "bin/boardsmith-serve"}
}

func TestTheArchive(t *testing.T) {
	source := checkout(t)
	source.make(t, "dist")
	if changes := source.run(t, "git", "status", "--porcelain"); changes != "" {
		t.Errorf("building changed the checkout:\n%s", changes)
	}
	r := release{source, untar(t, source, hostArchive)}
	t.Run("has checksums", r.hasChecksums)
	t.Run("has licences", r.hasLicences)
	t.Run("has the schemas", r.hasSchemas)
	t.Run("runs without Go", r.runsWithoutGo)
	t.Run("has a library that nvidia-smi loads", r.hasLibrary)
	t.Run("exports a site for any folder", r.exports)
	t.Run("is reproducible", r.isReproducible)
	t.Run("matches make install", r.matchesInstall)
}

func untar(t *testing.T, source place, name string) string {
	t.Helper()
	user := developer(t)
	user.run(t, "tar", "-xzf", source.path("dist/"+name+".tar.gz"))
	return user.path(name)
}

// wantChecksums checks that a folder's SHA256SUMS is right for all else in it.
func wantChecksums(t *testing.T, dir string) {
	t.Helper()
	var want []string
	for _, name := range filesIn(t, dir) {
		if name != "SHA256SUMS" {
			want = append(want, fmt.Sprintf("%x  %s\n", sha256.Sum256(testenv.Read(t, filepath.Join(dir, name))), name))
		}
	}
	got := slices.Sorted(strings.Lines(string(testenv.Read(t, filepath.Join(dir, "SHA256SUMS")))))
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" || len(got) == 0 {
		t.Errorf("the checksums in %s:\n%s", dir, diff)
	}
}

func (r release) hasChecksums(t *testing.T) {
	wantChecksums(t, r.source.path("dist"))
	wantChecksums(t, r.unpacked)
}

// wantLicences checks the licences against the linker's own record of each binary.
func wantLicences(t *testing.T, source place, unpacked string, binaries ...string) {
	t.Helper()
	// WebAssembly has no record that Go can read.
	modules := strings.Fields(source.with("GOOS=js", "GOARCH=wasm").run(t, "go", "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", "./cmd/wasm"))
	for _, name := range binaries {
		info, err := buildinfo.ReadFile(filepath.Join(unpacked, name))
		must(t, err)
		for _, dependency := range info.Deps {
			modules = append(modules, dependency.Path)
		}
	}
	slices.Sort(modules)
	text := string(testenv.Read(t, filepath.Join(unpacked, "THIRD_PARTY_LICENSES")))
	has := func(path string) bool {
		return strings.Contains(text, strings.TrimSpace(string(testenv.Read(t, path))))
	}
	for line := range strings.Lines(source.run(t, "go", append([]string{"list", "-m", "-f", "{{.Path}} {{.Version}}\t{{.Dir}}"}, slices.Compact(modules)...)...)) {
		title, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names, _ := fs.Glob(os.DirFS(dir), "[Ll][Ii][Cc][Ee][Nn]*")
		if !strings.Contains(text, "\n"+title+"\n") || len(names) == 0 || !has(filepath.Join(dir, names[0])) {
			t.Errorf("the licence of %s is missing", title)
		}
	}
	if !strings.Contains(text, "\nGo go1.") || !has(filepath.Join(source.run(t, "go", "env", "GOROOT"), "LICENSE")) {
		t.Error("Go's licence is missing")
	}
	if !has(source.path("web/THIRD_PARTY_LICENSES")) {
		t.Error("the script's licences are missing")
	}
}

func (r release) hasLicences(t *testing.T) {
	wantLicences(t, r.source, r.unpacked, r.binaries()...)
	wantSame(t, r.path("LICENSE"), r.source.path("LICENSE"))
	wantSame(t, r.path("NOTICE"), r.source.path("NOTICE"))
}

func (r release) hasSchemas(t *testing.T) {
	for _, kind := range profile.Kinds() {
		if name := schema.FileName(kind); !slices.Equal(testenv.Read(t, r.path("schema/"+name)), schema.JSON(kind)) {
			t.Errorf("%s is not the schema", name)
		}
	}
}

func (r release) runsWithoutGo(t *testing.T) {
	for _, name := range []string{"boardsmith", "boardsmith-serve"} {
		wantVersion(t, r.path("bin/"+name), name, tag)
	}
	wantWorkingCLI(t, r.path("bin/boardsmith"))
	url, log := bare(t).serve(t, r.path("bin/boardsmith-serve"))
	if log != "" {
		t.Errorf("the server said %q", log)
	}
	wantWorkingPage(t, url)
}

func (r release) hasLibrary(t *testing.T) {
	board, _ := profiles.Lookup("t4")
	m := nativetest.NewMachine(t, nativetest.Files{Profile: board.Profile})
	m.Setenv("LD_LIBRARY_PATH", filepath.Dir(r.path(library)))
	if got := m.SMI("550", "-L"); got.Status != 0 || !strings.Contains(got.Stdout, "T4") {
		t.Errorf("%+v", got)
	}
}

func (r release) exports(t *testing.T) {
	host := bare(t)
	host.run(t, r.path("bin/boardsmith-serve"), "--export", "www/tools/gpu boards")
	server := httptest.NewServer(http.FileServer(http.Dir(host.path("www"))))
	t.Cleanup(server.Close)
	wantWorkingPage(t, server.URL+"/tools/gpu%20boards/")
}

// isReproducible builds again from a source archive: elsewhere, later, with
// other file modes and without git's data.
func (r release) isReproducible(t *testing.T) {
	other := place{t.TempDir(), r.source.env}.with("TZ=Asia/Kathmandu", "LC_ALL=C")
	r.source.run(t, "git", "archive", "--output", other.path("source.tar"), tag)
	other.run(t, "sh", "-c", "umask 077 && tar -xf source.tar --no-same-permissions && make dist PACK= VERSION="+tag)
	for _, name := range []string{"dist/SHA256SUMS", "dist/" + hostArchive + ".tar.gz"} {
		wantSame(t, r.source.path(name), other.path(name))
	}
}

func (r release) matchesInstall(t *testing.T) {
	stage := filepath.Join(t.TempDir(), "with space")
	prefix, variables := filepath.Join(stage, "opt", "gpu"), []string{"DESTDIR=" + stage, "PREFIX=/opt/gpu"}
	r.source.make(t, append(variables, "install")...)
	want := r.binaries()
	for _, name := range want {
		wantSame(t, filepath.Join(prefix, name), r.path(name))
	}
	for _, name := range filesIn(t, r.path("schema")) {
		want = append(want, "share/boardsmith/schema/"+name)
	}
	// Above all, nothing is in lib/ itself, where the loader looks for a driver.
	if diff := cmp.Diff(want, filesIn(t, prefix)); diff != "" {
		t.Error(diff)
	}
	wantWorkingCLI(t, filepath.Join(prefix, "bin", "boardsmith"))
	r.source.make(t, append(variables, "uninstall")...)
	if left := filesIn(t, stage); left != nil {
		t.Errorf("uninstall left %v", left)
	}
}
