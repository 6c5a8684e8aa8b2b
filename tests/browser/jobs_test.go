//go:build !js

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

func TestAFourGPUBoardWithMIGIsAuthoredFromNothing(t *testing.T) {
	p := Open(t)
	p.Click(ID("boards"))
	p.Click(ID("board-new"))
	p.WaitText(output, "New GPU")
	p.Fill(ID("draft-name"), "a30")
	p.Replace(profile.KindProfile, "New GPU", "NVIDIA A30")
	p.Replace(profile.KindProfile, "num_devices: 1", "num_devices: 4")
	for range 2 {
		p.Replace(profile.KindProfile, "17179869184", "24 GiB")
		p.Click(errorRows + " " + ID("fix"))
	}
	p.Click(ID("tab-mig"))
	p.ClickText("button", "like an A30")
	p.Screenshot("table")
	p.Click(ID("mig-layouts"))
	p.Click(`[data-add="2g.12gb"]`)
	p.Click(ID("mig-apply-all"))
	p.Screenshot("layout")
	p.Click(ID("tab-nvidia-smi"))
	p.WaitText(output, "MIG devices")
	p.Screenshot("output")
	if rows := ID("problems") + " > li:not([data-severity=hint])"; p.Count(rows) > 0 || strings.Count(p.Text(output), "Enabled") != 4 {
		t.Errorf("%s\n%s", p.Text(rows), p.Text(output))
	}
	if got := p.Export("mig", "a30.mig.yaml"); !strings.Contains(string(got), "4g.24gb") {
		t.Errorf("exported %s", got)
	}
}

func TestOnAPhoneALinkOpensOnItsMemoryAndPointsToItsOverrides(t *testing.T) {
	p := Blank(t)
	link, err := share.Link(p.URL, share.Workspace{
		Profile:   share.Document{Text: board(t, "t4").Profile},
		Overrides: share.Document{Text: "all:\n  memory: {total_bytes: 8589934592, reserved_bytes: 0, free_bytes: 8589934592}\n"},
	})
	if err != nil {
		t.Fatal(err)
	}
	p.Resize(390, 844)
	p.Visit(link)
	p.WaitText(output, "8192MiB")
	p.Settle()
	p.Screenshot("opened")
	if !Eval[bool](p, `(selector, text) => {
		const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT), range = new Range();
		while (walker.nextNode() && !walker.currentNode.data.includes(text));
		const at = walker.currentNode.data.indexOf(text);
		range.setStart(walker.currentNode, at);
		range.setEnd(walker.currentNode, at + text.length);
		return scrollY === 0 && range.getBoundingClientRect().right < innerWidth - 8;
	}`, output, "8192MiB") {
		t.Error("the header or the memory is off the screen")
	}
	p.ClickText("button", "Show overrides")
	p.WaitText(ID("editor"), "8589934592")
	p.Screenshot("overrides")
}

func TestTheShareButtonAlwaysShowsTheLinkToWhatIsOpenNow(t *testing.T) {
	p := Open(t)
	shared := func() string {
		state, err := share.Open(p.Value(ID("share-link")))
		if err != nil {
			t.Fatal(err)
		}
		return state.Profile.Text
	}
	p.Click(ID("share"))
	p.OpenFiles(p.File("a.yaml", small))
	if got := shared(); got != small {
		t.Errorf("the open box has a link to:\n%s", got)
	}
	if p.Click(ID("share")); p.Count(":popover-open "+ID("share-link")) != 1 || shared() != small {
		t.Error("a second click takes the link away")
	}
}

func TestATableThatJoinsItsProfileLeavesThatInFront(t *testing.T) {
	p, h100 := Open(t), board(t, "h100")
	p.OpenFiles(p.File("mine.yaml", h100.Profile))
	p.OpenFiles(p.File("mine.mig.yaml", h100.Table))
	if p.Document(profile.KindMIG) != h100.Table || !strings.Contains(p.Text(ID("editor")), "driver_version") {
		t.Errorf("the editor shows %s", p.Text(ID("editor")))
	}
}

func TestProblemsThatAreScrolledOutOfViewAreStillText(t *testing.T) {
	p, text := Open(t), small
	for i := range 25 {
		text += fmt.Sprintf("  stray%d: 1\n", i)
	}
	p.OpenFiles(p.File("a.yaml", text))
	if got := Eval[string](p, `(s) => document.querySelector(s).innerText`, ID("problems")); !strings.Contains(got, "stray24") {
		t.Errorf("the list reads:\n%s", got)
	}
}

func TestTheOutputSaysSoWhenAFileDoesNotLoad(t *testing.T) {
	p := Open(t)
	p.OpenFiles(p.File("a.yaml", "version: ["))
	p.WaitText(output, "does not load")
	p.Replace(profile.KindProfile, "", small)
	p.WaitText(output, "Small")
	p.WaitCount(output, 1)
}
