package site

import (
	"bytes"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

// The system's own table is not used, since it differs between machines.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

// ServeHTTP serves the site from the root of a host.
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" || strings.HasSuffix(name, "/") {
		name += indexName
	}
	f := s.files[name]
	if f == nil {
		http.NotFound(w, r)
		return
	}
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	switch {
	case name == indexName:
		header.Set("Link", s.preloads)
	case strings.HasPrefix(name, assetDir):
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	case strings.HasPrefix(name, schemaDir):
		// Editors that run in a browser fetch schemas from another origin.
		header.Set("Access-Control-Allow-Origin", "*")
	}
	body, tag := f.data, f.hash
	switch accepted := r.Header.Get("Accept-Encoding"); {
	case accepts(accepted, "br"):
		body, tag = f.brotli(), tag+"-br"
		header.Set("Content-Encoding", "br")
	case accepts(accepted, "gzip"):
		body, tag = f.gzip(), tag+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", strconv.Quote(tag))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}

// accepts reports whether an Accept-Encoding header names a coding with a weight above 0.
func accepts(header, coding string) bool {
	for item := range strings.SplitSeq(strings.ToLower(header), ",") {
		name, parameter, _ := strings.Cut(item, ";")
		if strings.TrimSpace(name) == coding {
			weight, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(parameter), "q="), 64)
			return err != nil || weight > 0
		}
	}
	return false
}
