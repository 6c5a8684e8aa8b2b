// Package site puts the page's files together, and serves or exports them.
//
// Every file but the page itself, its service worker and the schemas has a
// hash of its content in its name. A browser can thus keep them for good, and
// never mixes two versions, whichever host serves them.
package site

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/schema"
	"github.com/boardsmith-dev/boardsmith/ui"
	"github.com/boardsmith-dev/boardsmith/web"
)

// policy lets the page load and ask for nothing but its own files, and run the
// one script that stands in its HTML. CodeMirror needs inline styles.
var policy = func() string {
	boot := sha256.Sum256(static(bootScript))
	return "default-src 'none'; script-src 'self' 'wasm-unsafe-eval' 'sha256-" + base64.StdEncoding.EncodeToString(boot[:]) + "'; " +
		"style-src 'self' 'unsafe-inline'; connect-src 'self'; img-src 'self' data:; worker-src 'self'; base-uri 'none'; form-action 'none'"
}()

const (
	indexName  = "index.html"
	workerName = "worker.js"
	bootScript = "dist/boot.js"
	assetDir   = "assets/"
	schemaDir  = "schema/"
)

// Site is the page with everything that it loads.
type Site struct {
	files map[string]*file
	// preloads is the page's Link header. It has the browser ask for the script and the styles before it reads the HTML.
	preloads string
}

var basePattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*/$`)

// New returns the site around a program. base is the path that it will be
// served under, such as "/sub/"; empty, it works in any folder.
func New(program Program, base string) (*Site, error) {
	if base != "" {
		given := base
		if base = strings.TrimSuffix("/"+strings.Trim(base, "/"), "/") + "/"; !basePattern.MatchString(base) {
			return nil, fmt.Errorf("the base %s is not a plain path such as /tools/boardsmith/", wording.Quote(given))
		}
	}
	s := &Site{files: map[string]*file{}}
	s.addSchemas()
	wasm := s.addAsset("app.wasm", program.Wasm)
	s.files[wasm].adoptBrotli(program.packed)
	script := s.addAsset("page.js", append(fmt.Appendf(nil, "%s\n;", program.Runtime), static("dist/page.js")...))
	style := s.addAsset("page.css", static("css/base/*.css", "css/tabs/*.css"))
	icon := s.addAsset("icon.svg", static("icon.svg"))
	s.preloads = fmt.Sprintf("<%s>; rel=preload; as=script, <%s>; rel=preload; as=style", base+script, base+style)
	version := hash(fmt.Append(static(indexName, bootScript), wasm, script, style, icon))
	fill := strings.NewReplacer(
		"{{version}}", version,
		"{{policy}}", policy,
		"{{boot}}", string(static(bootScript)),
		"{{preview}}", ui.Preview(),
		"{{wasm}}", base+wasm,
		"{{wasm-bytes}}", strconv.Itoa(len(program.Wasm)),
		"{{script}}", base+script,
		"{{style}}", base+style,
		"{{icon}}", base+icon,
		"{{worker}}", base+workerName,
	)
	s.add(indexName, []byte(fill.Replace(string(static(indexName)))))
	settings := fmt.Appendf(nil, "const VERSION = %q, ASSETS = [%q, %q, %q, %q];\n", version, wasm, script, style, icon)
	s.add(workerName, append(settings, static("dist/worker.js")...))
	return s, nil
}

// addSchemas adds the JSON Schemas and a page that lists them.
func (s *Site) addSchemas() {
	list := `<!doctype html><html lang="en"><meta charset="utf-8"><title>Boardsmith schemas</title><h1>Schemas</h1><ul>`
	for _, kind := range profile.Kinds() {
		name := schema.FileName(kind)
		s.add(schemaDir+name, schema.JSON(kind))
		list += `<li><a href="` + name + `">` + name + "</a>"
	}
	s.add(schemaDir+indexName, []byte(list+"</ul>\n"))
}

// static returns the embedded files that match the patterns, end to end.
func static(patterns ...string) []byte {
	var all []byte
	for _, pattern := range patterns {
		// Neither a constant pattern nor an embedded file that it matches can fail.
		names, _ := fs.Glob(web.Files, pattern)
		for _, name := range names {
			data, _ := web.Files.ReadFile(name)
			all = append(all, data...)
		}
	}
	return all
}

func hash(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }

func (s *Site) add(name string, data []byte) { s.files[name] = newFile(data) }

func (s *Site) addAsset(name string, data []byte) string {
	f, extension := newFile(data), path.Ext(name)
	name = assetDir + strings.TrimSuffix(name, extension) + "." + f.hash + extension
	s.files[name] = f
	return name
}

// Export writes the site to a folder, for any file host. Beside each asset go
// .br and .gz files, for hosts that serve those. Other files there are kept.
func (s *Site) Export(dir string) error {
	write := func(name string, data []byte) error {
		name = filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		return os.WriteFile(name, data, 0o644)
	}
	const ownPage = `name="application-name" content="Boardsmith"`
	if old, err := os.ReadFile(filepath.Join(dir, indexName)); err == nil && !strings.Contains(string(old), ownPage) {
		return fmt.Errorf("%s already has another site's %s; export to a folder of its own", dir, indexName)
	}
	for name, f := range s.files {
		forms := map[string][]byte{name: f.data}
		if strings.HasPrefix(name, assetDir) {
			forms[name+".br"], forms[name+".gz"] = f.brotli(), f.gzip()
		}
		for name, data := range forms {
			if err := write(name, data); err != nil {
				return err
			}
		}
	}
	return nil
}
