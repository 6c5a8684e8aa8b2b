package check

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

var (
	slipCount = flag.Int("slips", 400, "how many slips each one-slip test makes")
	slipSeed  = flag.Uint64("slip-seed", 0, "the seed of the first slip; each further one takes the next")
)

// typist makes a slip at one value of a document.
type typist struct {
	*rand.Rand
	n *profile.Node
	// key and value are as written, and text is the whole document.
	key, value, text string
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (t typist) replace(span finding.Span, text string) string {
	return t.text[:span.Start.Offset] + text + t.text[span.End.Offset:]
}

// withKey, withValue and withColon return "" where the value has no such part.
func (t typist) withKey(key string) string {
	if t.key == "" {
		return ""
	}
	return t.replace(t.n.KeySpan(), key)
}

func (t typist) withValue(applies bool, value string) string {
	if !applies || len(t.n.Children) > 0 {
		return ""
	}
	return t.replace(t.n.Span(), value)
}

func (t typist) withColon(old, text string) string {
	rest, found := strings.CutPrefix(t.text[t.n.KeySpan().End.Offset:], old)
	if t.key == "" || !found {
		return ""
	}
	return t.text[:t.n.KeySpan().End.Offset] + text + rest
}

func (t typist) misspell(word string) string {
	if len(word) < 2 {
		return word
	}
	i, letter := t.IntN(len(word)-1), string(rune('a'+t.IntN(26)))
	j := i + t.IntN(2)
	return pick(t.Rand, word[:j]+word[j+1:], word[:j+1]+word[j:], word[:i]+word[i+1:i+2]+word[i:i+1]+word[i+2:],
		word[:j]+letter+word[j+1:], word[:j]+letter+word[j:])
}

// indent shifts the lines from one offset to another.
func (t typist) indent(from, to int) string {
	if t.n.Parent.Flow {
		return ""
	}
	from, to = textline.Start(t.text, from), textline.End(t.text, max(from, to))
	by, lines := pick(t.Rand, -6, -4, -3, -2, -2, -2, -1, -1, 1, 1, 2, 2, 2, 3, 4, 6), strings.Split(t.text[from:to], "\n")
	for i, line := range lines {
		body := strings.TrimLeft(line, " ")
		indent := len(line) - len(body) + by
		if body != "" && indent < 0 {
			return ""
		}
		lines[i] = strings.Repeat(" ", max(indent, 0)) + body
	}
	return t.text[:from] + strings.Join(lines, "\n") + t.text[to:]
}

// inUnit returns the value in another unit in which it is exact.
func (t typist) inUnit() (amount, unit string) {
	if t.n.Key == nil || number(t.n) == 0 {
		return "", ""
	}
	units := map[string][]string{"mW": {"W"}, "bytes": {"MiB", "GiB"}, "MHz": {"GHz", "kHz"}, "MiB": {"GiB"}, "MB/s": {"GB/s"}}[t.n.Key.Unit]
	if units == nil {
		return "", ""
	}
	unit = pick(t.Rand, units...)
	amount = digits(number(t.n) * scales[strings.ToLower(t.n.Key.Unit)].size / scales[strings.ToLower(unit)].size)
	if _, fraction, _ := strings.Cut(amount, "."); len(fraction) > 3 {
		return "", ""
	}
	return amount, unit
}

func (t typist) isWord() bool { return t.n.Key != nil && t.n.Key.Words != nil }

// slipKinds each return the document with one slip, or "" if there is none to make at this value.
var slipKinds = map[string]func(t typist) string{
	"misspelled key":  func(t typist) string { return t.withKey(t.misspell(t.key)) },
	"misspelled word": func(t typist) string { return t.withValue(t.isWord(), quoted(t.misspell(t.n.Value))) },
	"case of a key": func(t typist) string {
		capital := func(word string) string { return strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):] }
		first, rest, _ := strings.Cut(t.key, "_")
		return t.withKey(pick(t.Rand, strings.ToUpper(t.key), capital(t.key), first+capital(rest)))
	},
	"case of a word": func(t typist) string {
		return t.withValue(t.isWord(), pick(t.Rand, strings.ToUpper, strings.ToLower)(t.value))
	},
	"indented line":  func(t typist) string { return t.indent(t.n.KeySpan().Start.Offset, 0) },
	"indented block": func(t typist) string { return t.indent(t.n.KeySpan().Start.Offset, t.n.Span().End.Offset) },
	"indented lines": func(t typist) string {
		end := t.n.KeySpan().Start.Offset
		for range 1 + t.IntN(4) {
			end = textline.Next(t.text, end)
		}
		return t.indent(t.n.KeySpan().Start.Offset, end)
	},
	"indented members": func(t typist) string {
		if len(t.n.Children) == 0 || t.n.Flow {
			return ""
		}
		return t.indent(t.n.Span().Start.Offset, t.n.Span().End.Offset)
	},
	"tab": func(t typist) string {
		start := textline.Start(t.text, t.n.KeySpan().Start.Offset)
		rest, found := strings.CutPrefix(t.text[start:], pick(t.Rand, "  ", "    "))
		if !found {
			return ""
		}
		return t.text[:start] + "\t" + rest
	},
	"lost comma or bracket": func(t typist) string {
		end := t.n.Span().End.Offset
		if !t.n.Parent.Flow || !strings.ContainsAny(t.text[end:end+1], ",]}") {
			return ""
		}
		return t.text[:end] + t.text[end+1:]
	},
	"lost colon": func(t typist) string { return t.withColon(":", "") },
	"lost space": func(t typist) string { return t.withColon(": ", pick(t.Rand, ":", ":", " = ")) },
	"lost quote": func(t typist) string {
		return t.withValue(t.n.Quoted, pick(t.Rand, `"`+t.n.Value, `"`+t.n.Value, t.n.Value+`"`, t.n.Value))
	},
	"unit in a value": func(t typist) string {
		amount, unit := t.inUnit()
		return t.withValue(unit != "", amount+pick(t.Rand, "", " ")+unit)
	},
	"unstated unit": func(t typist) string {
		amount, unit := t.inUnit()
		return t.withValue(unit != "", amount)
	},
	"unit in a key": func(t typist) string {
		amount, unit := t.inUnit()
		stem, suffix := cutSuffix(t.key)
		if t.text = t.withValue(unit != "" && scales[suffix].measure != "" && !strings.Contains(unit, "/"), amount); t.text == "" {
			return ""
		}
		return t.withKey(stem + "_" + strings.ToLower(unit))
	},
	"separator in a number": func(t typist) string {
		grouped, separator := t.value, pick(t.Rand, ",", ",", " ", ".")
		for at := len(t.value) - 3; at > 0; at -= 3 {
			grouped = grouped[:at] + separator + grouped[at:]
		}
		return t.withValue(t.n.Type == profile.Integer && !strings.HasPrefix(t.value, "0"), grouped)
	},
	"separator in a name": func(t typist) string {
		if _, isAddress := meantAddress(t.n.Value); isAddress && strings.Contains(t.n.Value, ":") {
			return t.withValue(true, strings.Replace(t.value, pick(t.Rand, ":", "."), pick(t.Rand, ":", ".", "-"), 1))
		}
		return t.withKey(strings.ReplaceAll(t.key, "_", pick(t.Rand, "-", " ", "")))
	},
}

// values returns every value that the documents hold, by path, or nil if one of them is refused.
func values(in Input) map[string]string {
	board, all := profile.Load(in.Profile, in.Table), map[string]string{}
	if !board.Loads() {
		return nil
	}
	for _, doc := range board.Documents() {
		for n := range doc.Root.All() {
			text := n.Text()
			if n.Key != nil && n.Key.Words != nil && n.Key.Words.Loose {
				text = strings.ToLower(text)
			}
			all[doc.Name+" "+n.Path()] = text
		}
	}
	return all
}

// makeSlip returns a board with one slip of a kind, or false if it finds no place for one.
func makeSlip(random *rand.Rand, in Input, kind string) (Input, bool) {
	document := profile.KindProfile
	if in.Table.Name != "" && random.IntN(4) == 0 {
		document = profile.KindMIG
	}
	doc := profile.Parse(document, *in.Source(document))
	nodes := slices.DeleteFunc(slices.Collect(doc.Root.All())[1:], (*profile.Node).Borrowed)
	for _, i := range random.Perm(len(nodes)) {
		n, span := nodes[i], nodes[i].Span()
		t := typist{Rand: random, n: n, key: n.Name, value: doc.Text[span.Start.Offset:span.End.Offset], text: doc.Text}
		if text := slipKinds[kind](t); text != "" && text != doc.Text {
			in.Source(document).Data = []byte(text)
			return in, true
		}
	}
	return in, false
}

// changedLines shows the lines from the first difference between two texts to the last.
func changedLines(before, after string) string {
	old, now, first := strings.Split(before, "\n"), strings.Split(after, "\n"), 0
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now, first = old[1:], now[1:], first+1
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return fmt.Sprintf("line %d: %.120q became %.120q", first+1, old[:min(len(old), 6)], now[:min(len(now), 6)])
}

// checkOneSlip holds that after one slip, fixing either brings back every value or changes nothing.
func checkOneSlip(t *testing.T, boards []Input) {
	t.Helper()
	want := make([]map[string]string, len(boards))
	for i := range boards {
		boards[i], _ = Mend(boards[i])
		want[i] = values(boards[i])
	}
	kinds, made, restored := slices.Sorted(maps.Keys(slipKinds)), map[string]int{}, map[string]int{}
	for i := range *slipCount {
		seed := *slipSeed + uint64(i)
		random := rand.New(rand.NewPCG(seed, 13))
		board, kind := random.IntN(len(boards)), pick(random, kinds...)
		slipped, ok := makeSlip(random, boards[board], kind)
		if !ok {
			continue
		}
		fixed, _ := Mend(slipped)
		name := fmt.Sprintf("seed %d, %s in %s", seed, kind, slipped.Profile.Name)
		slip := changedLines(allText(boards[board]), allText(slipped))
		switch back, alone := maps.Equal(values(fixed), want[board]), allText(fixed) == allText(slipped); {
		case back && alone:
			continue // the slip has changed no value
		case back:
			restored[kind]++
			restored["all"]++
		case alone:
			t.Logf("left alone: %s, %s", name, slip)
		default:
			t.Errorf("%s, %s, and by fixing, %s", name, slip, changedLines(allText(slipped), allText(fixed)))
		}
		made[kind]++
		made["all"]++
	}
	for _, kind := range slices.Sorted(maps.Keys(made)) {
		t.Logf("%s: %d of %d come back", kind, restored[kind], made[kind])
	}
	if restored["all"]*10 < made["all"]*9 || made["all"]*2 < *slipCount {
		t.Errorf("only %d of %d come back", restored["all"], made["all"])
	}
}

func TestOneSlipInABuiltInBoardIsUndoneOrLeftAlone(t *testing.T) {
	var boards []Input
	for _, board := range slices.Concat(profiles.Boards(), profiles.Scenarios()) {
		in := Example{Profile: board.Profile, Table: board.Table}.Input()
		in.Profile.Name = board.Name
		boards = append(boards, in)
	}
	checkOneSlip(t, boards)
}

func TestOneSlipInMokkasProfilesIsUndoneOrLeftAlone(t *testing.T) {
	var boards []Input
	for _, file := range testenv.CorpusGlob(t, "mokka/*[0-9].yaml") {
		boards = append(boards, corpusInput(t, file))
	}
	checkOneSlip(t, boards)
}
