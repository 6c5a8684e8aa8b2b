package check

import (
	"slices"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
)

func TestEachExampleBreaksItsRuleAndNoOther(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range Rules() {
		if seen[rule.ID] || rule.Doc == "" {
			t.Errorf("%s is listed twice or has no description", rule.ID)
		}
		seen[rule.ID] = true
		found := Run(rule.Example.Input()).Findings
		if !slices.ContainsFunc(found, func(f finding.Finding) bool {
			return f.Rule == rule.ID && f.Severity == rule.Severity && f.Mokka == rule.Mokka
		}) {
			t.Errorf("%s: the example draws no %s that Mokka %s: %v", rule.ID, rule.Severity, rule.Mokka, found)
		}
		for _, f := range found {
			if f.Rule != rule.ID && f.Severity != finding.Hint {
				t.Errorf("%s: the example also draws %v", rule.ID, f)
			}
		}
	}
}
