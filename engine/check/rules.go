package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// rules is every rule, in the order in which they run. A value gets one error
// or warning at most, so the rules that name a cause precede those that would
// see only its effects.
var rules = sync.OnceValue(func() []*Rule {
	return []*Rule{
		// What refuses a load.
		&syntax, &overLimit, &wrongType, &missingKey,
		&indexDuplicate, &minorRange, &minorCollision, &bdfCollision, &uuidCollision,
		&migTable, &migMode, &migWidth, &migRow, &migDuplicate, &migMemory, &migPlacement, &migEntry,
		&vgpuHost, &vgpuGuest, &overrideKey,

		// How the text is read.
		&pastedCharacter, &extraDocument, &splitNumber, &misplacedKey, &duplicateKey,
		&keyCase, &laterKey, &unknownKey, &retiredKey, &unreadType,

		// What reaches which GPU.
		&tooManyGPUs, &entryUnused, &ignoredKey, &overrideDevice, &overrideFixed,

		// Values that the rest rely on.
		&unpairedQuote, &unknownWord, &unquotedText, &octalNumber, &wrongUnit, &bdfMalformed, &uuidShape, &pciID, &memorySum, &laterRange,

		// MIG.
		&migTableAlone, &migRowName, &migRowDefault, &migRowSize, &migRowInstances, &migBoardMemory, &migEngines,
		&migArchitecture, &migNoTable, &migInheritedWidth, &migLayoutIgnored, &migLayoutOff,
		&migUnknownProfile, &migLayoutOrder, &migLayoutFit, &migLayoutHardware, &migLayoutEngines, &migInstanceID, &migComputedName,

		// Wiring.
		&duplicateEntry, &nvlinkUnused, &nvlinkPeer, &nvlinkOneSided, &nvlinkSetting,
		&rootComplexID, &rootComplexDevice, &gpuUnplaced, &cpuAffinity, &cliqueNode,

		// Values against each other.
		&outOfRange, &partialBlock, &processMemory, &powerOrder, &thermalOrder, &clockOrder, &pcieLink, &rangeOrder, &eccTotal,
		&capabilityArchitecture, &pciIDBoard, &driverVersion, &cudaVersion, &nvmlVersion, &featureArchitecture, &featureDriver,
		&fanReference, &vgpuReference, &powerReference, &noEffect,

		// What is left to its default.
		&zeroReading, &a100Default, &nameMismatch, &uuidMissing, &serialShared, &mokkaIgnores,

		// Last, since it needs to know what the others found.
		&ignoreComment,
	}
})

// Rule is one kind of finding.
type Rule struct {
	// ID is what findings and silencing comments call the rule.
	ID string
	// Doc says in Markdown what holds in a valid document, in one sentence, and
	// then what happens otherwise.
	Doc string
	// Severity and Mokka are those of the rule's usual findings.
	Severity finding.Severity
	Mokka    finding.Verdict
	// Example shows a finding of the rule.
	Example Example
	// ExampleValues are Helm values that take the place of Example for one of the
	// [FileRules]. Without them, its Example stands for two nodes with that profile.
	ExampleValues string

	// check is nil for a rule that package profile applies.
	check func(*pass)
	// needsProfile keeps check from running unless a profile has been decoded.
	needsProfile bool
	// addFix attaches a fix to one of package profile's findings in a document.
	addFix func(*pass, *finding.Finding, *profile.Document)
}

// Summary returns the first sentence of the rule's description.
func (r Rule) Summary() string {
	if first, _, more := strings.Cut(r.Doc, ". "); more {
		return first + "."
	}
	return r.Doc
}

// FileRules returns the rules that look beyond one board's documents, which [Run]
// therefore does not apply: those of a [Manifest] and of a [Fleet].
func FileRules() []Rule {
	return []Rule{chartValue, chartIgnored, chartCount, chartDriverVersion, fleetIdentifier, notChecked}
}

// Rules returns every rule that [Run] applies.
func Rules() []Rule {
	all := make([]Rule, len(rules()))
	for i, rule := range rules() {
		all[i] = *rule
	}
	return all
}

// ruleNamed returns the rule with an id, or nil.
func (p *pass) ruleNamed(id string) *Rule {
	if i := slices.IndexFunc(p.rules, func(r *Rule) bool { return r.ID == id }); i >= 0 {
		return p.rules[i]
	}
	return nil
}

// Example is documents that break one rule and draw no other error or warning.
type Example struct {
	// Each is YAML, or "" if the example has no such document.
	Profile, Table, Overrides, Topology string
}

// Input returns the example ready to be checked.
func (e Example) Input() Input {
	source := func(name, text string) profile.Source {
		if text == "" {
			return profile.Source{}
		}
		return profile.Source{Name: name, Data: []byte(text)}
	}
	return Input{
		Profile:   source("board.yaml", e.Profile),
		Table:     source("board.mig.yaml", e.Table),
		Overrides: source("overrides.yaml", e.Overrides),
		Topology:  source("topology.yaml", e.Topology),
	}
}

// head is the least that a profile needs. It ends without a line break, so that
// an example can go on in a raw string that starts with one.
const head = `version: "1.0"
system: {driver_version: "550.163.01"}`
