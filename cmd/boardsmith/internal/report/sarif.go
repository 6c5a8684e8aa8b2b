package report

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/check"
	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// The part of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID            string    `json:"id"`
		Short         sarifText `json:"shortDescription"`
		Full          sarifText `json:"fullDescription"`
		HelpURI       string    `json:"helpUri"`
		Configuration struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID     string            `json:"ruleId"`
		Level      string            `json:"level"`
		Message    sarifText         `json:"message"`
		Locations  []sarifLocation   `json:"locations"`
		Related    []sarifLocation   `json:"relatedLocations,omitempty"`
		Fixes      []sarifFix        `json:"fixes,omitempty"`
		Properties map[string]string `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

const home = "https://github.com/boardsmith-dev/boardsmith"

var sarifLevels = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Hint: "note"}

func (r *Report) sarif() sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "Boardsmith", InformationURI: home}
	for _, rule := range append(check.Rules(), check.FileRules()...) {
		described := sarifRule{ID: rule.ID, Short: message(rule.Summary()), Full: message(rule.Doc)}
		described.HelpURI = home + "/blob/main/docs/rules.md#" + rule.ID
		described.Configuration.Level = sarifLevels[rule.Severity]
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, described)
	}
	locators := map[string]func(start, end int) finding.Span{}
	for _, f := range r.Findings {
		result := sarifResult{
			RuleID: f.Rule, Level: sarifLevels[f.Severity], Message: message(f.Message), Locations: []sarifLocation{location(f.Span, "")},
			Properties: map[string]string{"mokka": string(f.Mokka), "path": f.Path},
		}
		for _, related := range f.Related {
			result.Related = append(result.Related, location(related.Span, related.Message))
		}
		if fix := f.Fix; fix != nil {
			result.Properties["safeFix"] = strconv.FormatBool(fix.Safe)
			result.Fixes = []sarifFix{{message(fix.Title), r.sarifChanges(fix, locators)}}
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// message returns text as a message string, in which single braces would mark a placeholder.
func message(text string) sarifText {
	return sarifText{strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

func location(span finding.Span, note string) (l sarifLocation) {
	l.Physical.Artifact, l.Physical.Region, l.Message = artifact(span.File), region(span), message(note)
	return l
}

func region(span finding.Span) sarifRegion {
	return sarifRegion{span.Start.Line, span.Start.Column, span.End.Line, span.End.Column}
}

func artifact(file string) sarifArtifact {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return sarifArtifact{uri.String()}
}

// sarifChanges converts a fix's edits. locators caches each file's way from offsets to lines.
func (r *Report) sarifChanges(fix *finding.Fix, locators map[string]func(start, end int) finding.Span) (changes []sarifChange) {
	for _, c := range fix.Changes() {
		if locators[c.File] == nil {
			locators[c.File] = profile.Locator(c.File, r.Texts[c.File])
		}
		change := sarifChange{Artifact: artifact(c.File)}
		for _, edit := range c.Edits {
			replaced := region(locators[c.File](edit.Start, edit.End))
			change.Replacements = append(change.Replacements, sarifReplacement{replaced, sarifText{edit.Text}})
		}
		changes = append(changes, change)
	}
	return changes
}
