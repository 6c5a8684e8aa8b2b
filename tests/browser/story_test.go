//go:build !js

package browser

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestMain(m *testing.M) { Main(m) }

var (
	output    = ID("smi-output")
	errorRows = ID("problems") + " > li[data-severity=error]"
	notices   = ID("notice")
)

func board(t *testing.T, name string) profiles.Board {
	t.Helper()
	b, ok := profiles.Lookup(name)
	if !ok {
		t.Fatalf("no board %s", name)
	}
	return b
}

func TestStoryOnAMokkaProfile(t *testing.T) {
	profilePath, tablePath := testenv.Corpus(t, "mokka/h100.yaml"), testenv.Corpus(t, "mokka/h100.mig.yaml")
	walkStory(t, Open(t), profilePath, tablePath)
}

func TestStoryOnABuiltInBoard(t *testing.T) {
	p, h100 := Open(t), board(t, "h100")
	walkStory(t, p, p.File("h100.yaml", h100.Profile), p.File("h100.mig.yaml", h100.Table))
}

// walkStory drops in a board, gives two GPUs one address, fixes that, shares the board and exports it.
func walkStory(t *testing.T, p *Page, profilePath, tablePath string) {
	t.Helper()
	text, table := string(testenv.Read(t, profilePath)), string(testenv.Read(t, tablePath))
	addresses := regexp.MustCompile(`bus_id: "0*:(..:00\.0)"`).FindAllStringSubmatch(text, 2)
	first, second, fixed := addresses[0][1], addresses[1][1], "F7:00.0"

	p.Click(ID("boards"))
	p.Click(ID("board-t4"))
	p.WaitText(output, "Tesla T4")
	p.Drop(profilePath, tablePath)
	p.WaitText(output, "NVIDIA H100 80GB HBM3")
	p.WaitText(output, "00000000:"+second)
	if p.Document(profile.KindProfile) != text || p.Document(profile.KindMIG) != table {
		t.Fatal("the editor does not hold the files that were dropped")
	}
	p.WaitCount(errorRows, 0)
	good := p.Text(output)

	p.Replace(profile.KindProfile, second+`"`, first+`"`)
	p.WaitCount(errorRows, 1)
	p.WaitText(errorRows, "bdf-collision")
	p.WaitCount(".cm-line:has(.cm-lintRange-error)", 2)
	if marked := p.Text(".cm-lintRange-error"); !strings.Contains(marked, first) {
		t.Errorf("the mark is on %q", marked)
	}
	if p.Count(ID("stale")) != 1 || p.Text(output) != good {
		t.Errorf("the last good output is not kept and marked stale:\n%s", p.Text(output))
	}
	p.Screenshot("collision")

	// The problem leads back from another document, and selects what is to be typed over.
	p.Click(ID("document-mig"))
	p.Click(errorRows + " .problem")
	p.Insert(`"0000:` + fixed + `"`)
	p.WaitCount(errorRows, 0)
	p.WaitText(output, "00000000:"+fixed)
	p.WaitCount(ID("stale")+", .cm-lintRange-error", 0)
	want := strings.Replace(text, addresses[1][0], `bus_id: "0000:`+fixed+`"`, 1)

	colleague := Blank(t)
	colleague.Visit(p.Share())
	colleague.WaitText(output, "00000000:"+fixed)
	if colleague.Text(output) != p.Text(output) {
		t.Errorf("the colleague sees:\n%s\nwhere the sender sees:\n%s", colleague.Text(output), p.Text(output))
	}
	if got := colleague.Export("profile", "h100.yaml"); string(got) != want {
		t.Errorf("exported profile:\n%s", got)
	}
	if got := colleague.Export("mig", "h100.mig.yaml"); string(got) != table {
		t.Errorf("exported table:\n%s", got)
	}
}

func TestEveryMokkaProfileOpensWithNoError(t *testing.T) {
	dir := testenv.Corpus(t, "mokka")
	p := Open(t)
	for name, gpu := range map[string]string{"a100": "A100", "b200": "B200", "gb200": "GB200", "h100": "H100", "t4": "T4"} {
		files, _ := filepath.Glob(filepath.Join(dir, name+".*yaml"))
		p.OpenFiles(files...)
		if got := p.Value(ID("draft-name")); got != name+".yaml" {
			t.Fatalf("%s: the page is on %s", name, got)
		}
		p.WaitText(output, gpu)
		if p.Count(errorRows+", "+ID("stale")) > 0 {
			t.Errorf("%s: %s", name, p.Text(errorRows))
		}
	}
}

func TestEveryBuiltInBoardOpensClean(t *testing.T) {
	p := Open(t)
	for _, b := range append(profiles.Boards(), profiles.Scenarios()...) {
		p.Click(ID("boards"))
		p.Click(ID("board-" + b.Name))
		if p.Document(profile.KindProfile) != b.Profile || p.Document(profile.KindMIG) != b.Table {
			t.Errorf("%s: the editor holds another board", b.Name)
		}
		p.WaitText(output, "NVIDIA-SMI")
		if rows := ID("problems") + " > li:not([data-severity=hint])"; p.Count(rows) > 0 {
			t.Errorf("%s: %s", b.Name, p.Text(rows))
		}
	}
}
