package main

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func TestTheCommittedPageShowsWhatTheExamplesDrawToday(t *testing.T) {
	if committed := testenv.Read(t, "../../../../docs/rules.md"); strings.ReplaceAll(string(committed), "\r\n", "\n") != page() {
		t.Error("docs/rules.md is out of date; run go generate ./engine/check")
	}
}
