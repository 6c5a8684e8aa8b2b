//go:build !js

package install

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGoInstallFromAGitURL(t *testing.T) {
	source := checkout(t)
	// The user has a module cache of their own, which this machine's supplies.
	user := developer(t)
	user = user.with(
		"GOPROXY=file://"+filepath.Join(source.run(t, "go", "env", "GOMODCACHE"), "cache", "download"),
		"GOCACHE="+source.run(t, "go", "env", "GOCACHE"), "GOTOOLCHAIN=local", "GOENV=off", "GOPRIVATE=", "GONOPROXY=", "GONOSUMDB=",
		"PATH="+filepath.Join(source.run(t, "go", "env", "GOROOT"), "bin")+":"+os.Getenv("PATH"),
		"HOME="+user.dir, "XDG_CACHE_HOME="+user.path("cache"), "XDG_CONFIG_HOME="+user.path("config"),
		"GOMODCACHE="+user.path("modules"), "GOBIN="+user.path("bin"), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0")
	user.run(t, "go", "telemetry", "off") // Its child process would outlive the folder.
	user.with("GOPRIVATE="+module, "GOSUMDB=off",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+source.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	).run(t, "go", "install", module+"/cmd/boardsmith@"+tag, module+"/cmd/serve@"+tag)
	cli, server := user.path("bin/boardsmith"), user.path("bin/serve")
	wantVersion(t, cli, "boardsmith", tag)
	wantVersion(t, server, "boardsmith-serve", tag)
	wantWorkingCLI(t, cli)

	withoutGo := user.with("PATH=" + t.TempDir())
	if out, err := withoutGo.command(t.Context(), server, "--export", "site").CombinedOutput(); err == nil || !strings.Contains(string(out), "cannot build it now") {
		t.Errorf("with neither a page nor Go: %v, %s", err, out)
	}

	// The settings that reached the repository were for the one command, and
	// no checksum database knows a private module.
	database := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(database.Close)
	url, log := user.with("GOSUMDB=sum.golang.org "+database.URL).serve(t, server)
	if !strings.Contains(log, "Building the page") {
		t.Errorf("the first start said %q", log)
	}
	wantWorkingPage(t, url)

	url, log = withoutGo.serve(t, server)
	if log != "" {
		t.Errorf("the second start said %q", log)
	}
	wantWorkingPage(t, url)
}

func TestACheckoutsBuildTellsItsVersion(t *testing.T) {
	source := checkout(t).with("CGO_ENABLED=0")
	cli := source.path("bin/boardsmith")
	source.run(t, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", cli, "./cmd/boardsmith")
	wantVersion(t, cli, "boardsmith", tag)

	source.run(t, "git", "commit", "--quiet", "--allow-empty", "--message=Later")
	must(t, os.WriteFile(source.path("NOTICE"), nil, 0o644))
	source.make(t, "cli")
	wantVersion(t, cli, "boardsmith", tag+"-1-g"+source.run(t, "git", "rev-parse", "--short", "HEAD")+"-dirty")

	must(t, os.RemoveAll(source.path(".git")))
	source.make(t, "cli")
	wantVersion(t, cli, "boardsmith", "devel")
}
