package fleet

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// template is the profile's text with a gap for each of a node's changes. The text is
// parsed and edited once, and a node then costs only the joining of its pieces.
type template struct {
	// pieces[i] stands before the value of change gaps[i]. There is one more piece than gaps.
	pieces []string
	gaps   []int
}

// Text returns a node's profile: the board's text, changed only in the values that
// differ. A GPU without an entry gets one. A table in a file of its own serves every node.
func (f *Fleet) Text(node int) (string, error) {
	if f.template == nil {
		t, err := f.newTemplate()
		if err != nil {
			return "", err
		}
		f.template = t
	}
	_, changes := f.identify(node)
	return f.template.fill(changes), nil
}

func (t *template) fill(changes []change) string {
	var text strings.Builder
	for i, gap := range t.gaps {
		text.WriteString(t.pieces[i])
		text.WriteString(strings.TrimSuffix(changes[gap].value.String(), "\n"))
	}
	text.WriteString(t.pieces[len(t.gaps)])
	return text.String()
}

func (f *Fleet) newTemplate() (*template, error) {
	doc, original := f.board.Doc, f.board.Profile
	editor := doc.Edit().KeepAliases()
	if f.base.System.NumDevices != original.System.NumDevices {
		editor.Set("system.num_devices", profile.ValueOf(f.base.System.NumDevices))
	}
	for _, entry := range f.base.Devices[len(original.Devices):] {
		editor.Append("devices", profile.BlockOf(profile.Field{Name: "index", Value: profile.ValueOf(entry.Index)}))
	}
	// No text holds its own hash, so these marks are the only ones.
	mark := fmt.Sprintf("%x", sha256.Sum256([]byte(doc.Text)))
	want, changes := f.identify(0)
	for i, c := range changes {
		editor.Set(c.path, profile.Text(mark+strconv.Itoa(i)))
	}
	marked, err := editor.Text()
	if err != nil {
		return nil, err
	}
	t := &template{pieces: strings.Split(marked, `"`+mark)}
	for i := 1; i < len(t.pieces); i++ {
		digits, rest, _ := strings.Cut(t.pieces[i], `"`)
		gap, _ := strconv.Atoi(digits)
		t.pieces[i], t.gaps = rest, append(t.gaps, gap)
	}
	return t, f.verify(t.fill(changes), want)
}

// verify refuses a text that does not load, or in which more has changed than the identifiers.
func (f *Fleet) verify(text string, want *profile.Profile) error {
	var table profile.Source
	if doc := f.board.Table; doc != nil {
		table = profile.Source{Name: doc.Name, Data: []byte(doc.Text)}
	}
	name := f.board.Doc.Name
	switch got := profile.Load(profile.Source{Name: name, Data: []byte(text)}, table); {
	case !got.Loads():
		return fmt.Errorf("%s would not load with a node's identifiers: %s", name, got.Findings()[0].Message)
	case !reflect.DeepEqual(got.Profile, want):
		return fmt.Errorf("%s cannot be given other identifiers without a change to other values; write out its aliases", name)
	}
	return nil
}
