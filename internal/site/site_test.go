package site

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/schema"
)

var sample = Program{Wasm: bytes.Repeat([]byte("\x00asm"), 500), Runtime: []byte("// runtime")}

func newSite(t *testing.T, program Program, base string) *Site {
	t.Helper()
	s, err := New(program, base)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func ask(s *Site, method, path string, headers ...string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	s.ServeHTTP(answer, request)
	return answer
}

// references returns the addresses in the page, by attribute and extension.
func references(s *Site) map[string]string {
	found := map[string]string{}
	for _, m := range regexp.MustCompile(`(href|src|data-wasm|data-worker)="([^"]*)"`).FindAllStringSubmatch(string(s.files[indexName].data), -1) {
		found[m[1]+filepath.Ext(m[2])] = m[2]
	}
	return found
}

func TestEveryFileComesUnderThePolicyAndCanBeRevalidated(t *testing.T) {
	s := newSite(t, sample, "")
	paths := []string{"", "schema/", "schema/mig.schema.json"}
	for _, path := range references(s) {
		paths = append(paths, path)
	}
	for _, path := range paths {
		got := ask(s, http.MethodGet, "/"+path)
		if got.Code != http.StatusOK || got.Header().Get("Content-Type") == "" || !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none';") {
			t.Errorf("/%s: %d %v", path, got.Code, got.Header())
		}
		if kept := strings.Contains(got.Header().Get("Cache-Control"), "immutable"); kept != strings.HasPrefix(path, "assets/") {
			t.Errorf("/%s: Cache-Control is %s", path, got.Header().Get("Cache-Control"))
		}
		if again := ask(s, http.MethodGet, "/"+path, "If-None-Match", got.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("/%s again: %d", path, again.Code)
		}
	}
	if got := ask(s, http.MethodGet, "/schema/profile.schema.json"); !bytes.Equal(got.Body.Bytes(), schema.JSON(profile.KindProfile)) {
		t.Error("the profile's schema is not served")
	}
}

func TestThePagesHeaderNamesItsScriptAndStyles(t *testing.T) {
	for _, base := range []string{"", "/sub/"} {
		s := newSite(t, sample, base)
		in := references(s)
		want := "<" + in["src.js"] + ">; rel=preload; as=script, <" + in["href.css"] + ">; rel=preload; as=style"
		if got := ask(s, http.MethodGet, "/").Header().Get("Link"); got != want {
			t.Errorf("under %q: got %s, want %s", base, got, want)
		}
	}
}

func TestCompressionFollowsTheRequest(t *testing.T) {
	s := newSite(t, sample, "")
	tags := map[string]string{}
	for accepted, want := range map[string]string{"": "", "gzip, deflate, br, zstd": "br", "gzip": "gzip", "br;q=0, GZIP;q=0.5": "gzip", "brx": ""} {
		got := ask(s, http.MethodGet, "/"+references(s)["data-wasm.wasm"], "Accept-Encoding", accepted)
		var body io.Reader = got.Body
		switch want {
		case "br":
			body = brotli.NewReader(body)
		case "gzip":
			body, _ = gzip.NewReader(body)
		}
		if data, _ := io.ReadAll(body); got.Header().Get("Content-Encoding") != want || !bytes.Equal(data, sample.Wasm) {
			t.Errorf("%q: %v", accepted, got.Header())
		}
		tags[got.Header().Get("ETag")] = want
	}
	if len(tags) != 3 {
		t.Errorf("three forms share the tags %v", tags)
	}
}

func TestNothingElseIsServed(t *testing.T) {
	s := newSite(t, sample, "")
	for _, path := range []string{"/robots.txt", "/assets/", "/assets/app.0000000000000000.wasm", "/schema/../go.mod"} {
		if got := ask(s, http.MethodGet, path); got.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, got.Code)
		}
	}
	if got := ask(s, http.MethodPost, "/"); got.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST: %d", got.Code)
	}
}

func TestANewProgramChangesThePageAndItsWorker(t *testing.T) {
	before, after := newSite(t, sample, ""), newSite(t, Program{Wasm: []byte("other"), Runtime: sample.Runtime}, "")
	for _, name := range []string{indexName, workerName} {
		if before.files[name].hash == after.files[name].hash {
			t.Errorf("%s stays the same", name)
		}
	}
}

func TestExportWritesWhatThePageAsksFor(t *testing.T) {
	s, dir := newSite(t, sample, "tools/smith"), t.TempDir()
	for range 2 {
		if err := s.Export(dir); err != nil {
			t.Fatal(err)
		}
	}
	for _, address := range references(s) {
		name, under := strings.CutPrefix(address, "/tools/smith/")
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil || !under {
			t.Errorf("%s: %v", address, err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, indexName), []byte("my blog"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := s.Export(dir); err == nil {
		t.Error("another site's page was overwritten")
	}
}

func TestTheBaseIsAPlainPath(t *testing.T) {
	for _, base := range []string{`/a"><b/`, "https://example.org/", "/a/../b/", "/a b/"} {
		if _, err := New(sample, base); err == nil {
			t.Errorf("%s is taken", base)
		}
	}
}

func TestSaveKeepsABetterCompressionOfTheSameProgram(t *testing.T) {
	dir := t.TempDir()
	saved := func(p Program, quality int) Program {
		if err := p.Save(dir, quality); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(os.DirFS(dir))
		if err != nil || !bytes.Equal(loaded.Wasm, p.Wasm) || !bytes.Equal(loaded.Runtime, p.Runtime) {
			t.Fatalf("the program does not come back: %v", err)
		}
		return loaded
	}
	program := Program{Wasm: schema.JSON(profile.KindMIG), Runtime: sample.Runtime}
	quick, best := saved(program, Quick), saved(program, Best)
	if again := saved(program, Quick); len(best.packed) >= len(quick.packed) || len(again.packed) != len(best.packed) {
		t.Errorf("sizes %d, %d, %d", len(quick.packed), len(best.packed), len(again.packed))
	}
	saved(sample, Quick)
}

func TestThePageBringsTheFirstBoardAndIsTheSameEachTime(t *testing.T) {
	page := string(newSite(t, sample, "").files[indexName].data)
	for _, want := range []string{"| NVIDIA-SMI ", "device_defaults:", `data-testid="waiting"`} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if page != string(newSite(t, sample, "").files[indexName].data) {
		t.Error("two builds of the page differ")
	}
}
