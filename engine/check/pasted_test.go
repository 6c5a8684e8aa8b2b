package check

import (
	"bytes"
	"encoding/json"
	"regexp"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestAFileWithEveryQuoteCurledDrawsOneFindingWithOneFix(t *testing.T) {
	texts := map[string]string{}
	for _, b := range append(profiles.Boards(), profiles.Scenarios()...) {
		texts[b.Name] = b.Profile
	}
	compact, err := sigsyaml.YAMLToJSON([]byte(texts["t4"]))
	if err != nil {
		t.Fatal(err)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		t.Fatal(err)
	}
	texts["JSON"] = indented.String()
	straight := regexp.MustCompile(`(?m)"([^"\n]*)"`)
	comments := regexp.MustCompile(`(?m)(^| +)#.*`)
	for name, text := range texts {
		text = comments.ReplaceAllString(text, "")
		for _, curly := range []string{"“$1”", "‘$1’", "„$1“", "”$1”"} {
			in := profileInput(straight.ReplaceAllString(text, curly))
			if b, _ := profiles.Lookup(name); b.Table != "" {
				in.Table = profile.Source{Name: "table", Data: []byte(b.Table)}
			}
			found := grave(Run(in).Findings)
			if len(found) != 1 || found[0].Rule != pastedCharacter.ID || found[0].Fix == nil {
				t.Errorf("%s in %s draws:%s", name, curly, listed(found))
			} else if got, err := finding.Apply(string(in.Profile.Data), found[0].Fix.Edits); got != text {
				t.Errorf("%s in %s is fixed to (%v):\n%s", name, curly, err, got)
			}
		}
	}
}
