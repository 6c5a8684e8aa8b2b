package finding

import (
	"encoding/json"
	"testing"
)

func at(file string, line, column, offset int) Span {
	return Span{file, Position{line, column, offset}, Position{line, column + 14, offset + 14}}
}

func TestJSONHasThePublishedShape(t *testing.T) {
	f := Finding{
		Span: at("a.yaml", 21, 15, 400), Rule: "bdf-collision", Severity: Error, Mokka: Refuses,
		Path: "devices[1].pci.bus_id", Message: "taken", Fix: &Fix{Title: "Move", Safe: true, Edits: []Edit{{1, 2, "x"}}},
	}
	f.Note(at("a.yaml", 17, 15, 300), "by GPU %d", 0)
	got, err := json.Marshal(f)
	want := `{"file":"a.yaml","line":21,"column":15,"end_line":21,"end_column":29,"rule":"bdf-collision",` +
		`"severity":"error","mokka":"refuses","path":"devices[1].pci.bus_id","message":"taken",` +
		`"related":[{"file":"a.yaml","line":17,"column":15,"message":"by GPU 0"}],"fix":{"title":"Move","safe":true}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v)\nwant %s", got, err, want)
	}
}

func TestSortOrdersAndDropsRepeats(t *testing.T) {
	late, early, other := Finding{Span: at("a", 9, 1, 90)}, Finding{Span: at("a", 2, 1, 20)}, Finding{Span: at("b", 1, 1, 0)}
	got := Sort([]Finding{other, late, early, late})
	if len(got) != 3 || got[0].Span != early.Span || got[1].Span != late.Span || got[2].Span != other.Span {
		t.Errorf("got %v", got)
	}
}

func TestApply(t *testing.T) {
	got, err := Apply("abcdef", []Edit{{4, 6, "Z"}, {0, 1, ""}, {4, 4, "1"}, {4, 4, "2"}})
	if err != nil || got != "bcd12Z" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, edits := range [][]Edit{{{0, 3, ""}, {2, 4, ""}}, {{5, 7, ""}}, {{3, 2, ""}}} {
		if _, err := Apply("abcdef", edits); err == nil {
			t.Errorf("%v was accepted", edits)
		}
	}
}
