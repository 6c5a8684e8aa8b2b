package share

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/uuids"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func builtIn(b profiles.Board) Workspace {
	return Workspace{Name: b.Name + ".yaml", Profile: Document{Text: b.Profile}, Table: Document{Text: b.Table}}
}

func mustLink(tb testing.TB, base string, w Workspace) string {
	tb.Helper()
	link, err := Link(base, w)
	if err != nil {
		tb.Fatal(err)
	}
	return link
}

// linkOf packs any payload as a link.
func linkOf(payload []byte) string {
	var packed bytes.Buffer
	zw, _ := zlib.NewWriterLevelDict(&packed, zlib.BestSpeed, closestDictionary(""))
	_, _ = zw.Write(payload)
	_ = zw.Close()
	return "#v1." + base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func TestALinkGivesBackExactlyWhatWentIn(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a: 1", "\n", "\r\n", "\r", "\uFEFF", "é", "\xff", "\x00", " ", "mig 3\n"})),
		func(parts []string) string { return strings.Join(parts, "") })
	document := rapid.Custom(func(t *rapid.T) Document {
		doc := Document{Text: text.Draw(t, "text")}
		if doc.Text != "" {
			doc.Encoding = rapid.SampledFrom([]profile.Encoding{profile.UTF8, profile.UTF16LE, profile.UTF16BE}).Draw(t, "encoding")
		}
		return doc
	})
	rapid.Check(t, func(t *rapid.T) {
		want := Workspace{
			Name: text.Draw(t, "name"), Profile: document.Draw(t, "profile"), Table: document.Draw(t, "table"), Overrides: document.Draw(t, "overrides"),
			Command: text.Draw(t, "command"), Layout: text.Draw(t, "layout"), Seed: rapid.Int64().Draw(t, "seed"),
			Time: time.Unix(0, rapid.Int64().Draw(t, "time")).UTC(),
		}
		link, err := Link("https://example.org/a/#old", want)
		if err != nil || !strings.HasPrefix(link, "https://example.org/a/#v1.") {
			t.Fatalf("link %q, %v", link, err)
		}
		if got, err := Open(link); err != nil || got != want {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func TestBuiltInBoardsWithEditsFitTwoThousandCharacters(t *testing.T) {
	for _, board := range append(profiles.Boards(), profiles.Scenarios()...) {
		w := builtIn(board)
		edit := profile.Parse(profile.KindProfile, w.Source(profile.KindProfile)).Edit().
			Set("device_defaults.name", profile.Text("Quokka X9 prototype, rack 41")).
			Set("system.driver_version", profile.Text("571.23.09")).
			Set("device_defaults.serial", profile.Text("7730918264551")).
			Set("devices[0].uuid", profile.Text(uuids.Derive("another")))
		text, err := edit.Text()
		if err != nil {
			t.Fatal(err)
		}
		w.Profile.Text = "# Why does the scheduler see the wrong memory on this one? Try it with MIG on.\n" + text
		w.Overrides.Text = "all:\n  power:\n    enforced_limit_mw: 123000\n"
		w.Command, w.Seed, w.Time = "nvidia-smi -q -d MEMORY,POWER", 42, time.Date(2026, 1, 1, 0, 3, 20, 0, time.UTC)
		windows := w
		windows.Profile = Document{"\uFEFF" + strings.ReplaceAll(w.Profile.Text, "\n", "\r\n"), profile.UTF16LE}
		for _, w := range []Workspace{w, windows} {
			n := len(mustLink(t, "https://tools.example.org/boardsmith/", w))
			if t.Logf("%s: %d characters", board.Name, n); n > 2000 {
				t.Errorf("%s is too long", board.Name)
			}
		}
	}
}

func TestALinkSurvivesMailAndChat(t *testing.T) {
	want := builtIn(profiles.Boards()[0])
	link := mustLink(t, "https://example.org/", want)
	_, bare, _ := strings.Cut(link, "#")
	for _, mangled := range []string{
		bare, " " + link + "\r\n", "\uFEFF" + link, "<" + link + ">", "(" + link + ").", `"` + link + `"`, link + "==",
		link[:60] + "\r\n  " + link[60:], "> " + link[:60] + "\n> " + link[60:], link[:60] + "%20" + link[60:], strings.Replace(link, "#", "%23", 1),
	} {
		if got, err := Open(mangled); err != nil || got != want {
			t.Errorf("%q: %v", mangled, err)
		}
	}
}

func TestWhatFollowsALinkIsPassedOver(t *testing.T) {
	// Names of several lengths end the stream at each place in a group of base64.
	for length := range 8 {
		want := builtIn(profiles.Boards()[0])
		want.Name += "qzjxkvwy"[:length]
		link := mustLink(t, "https://example.org/", want)
		for _, after := range []string{
			"&utm_source=x", "?utm_source=x&utm_medium=y", "&amp;ref=a%20b", ")", ".", ").", "*", "_", "|the board>", "。", "”", "/", "#xtor=RSS-1", "#.a1b2",
			"&off=100%", " is the one", "\n\nSent from my phone", "](" + link + ")",
		} {
			for _, text := range []string{link + after, strings.Replace(link, "#", "%23", 1) + after} {
				if got, err := Open(text); err != nil || got != want || !IsLink(text) {
					t.Errorf("followed by %q: %v; IsLink: %t", after, err, IsLink(text))
				}
			}
		}
		for _, after := range []string{"&utm_source=x", "?a=b", ").", "#xtor=RSS-1"} {
			if _, err := Open(link[:len(link)-9] + after); !errors.Is(err, ErrCutOff) {
				t.Errorf("cut off and followed by %q: %v", after, err)
			}
		}
	}
}

func TestFilesAreNotTakenForLinks(t *testing.T) {
	for _, text := range []string{"a100.yaml", "board#v1.2.yaml", "#v1.0\nversion: \"1.0\"\n"} {
		if IsLink(text) {
			t.Errorf("%q is taken for a link", text)
		}
	}
}

func TestEveryCutIsReportedAsOne(t *testing.T) {
	link := mustLink(t, "", Workspace{Name: "a.yaml", Profile: Document{Text: "version: \"1.0\"\n# a remark of some length\n"}})
	for end := len("#v"); end < len(link); end++ {
		if _, err := Open(link[:end]); !errors.Is(err, ErrCutOff) {
			t.Errorf("%q: %v", link[:end], err)
		}
	}
}

func TestAChangedCharacterNeverGivesAnotherBoard(t *testing.T) {
	want := Workspace{Name: "a.yaml", Profile: Document{Text: "version: \"1.0\"\nsystem:\n  driver_version: \"550.1\"\n"}}
	link := mustLink(t, "", want)
	for i := len("#v1."); i < len(link); i++ {
		for _, c := range "Az9*" {
			if got, err := Open(link[:i] + string(c) + link[i+1:]); err == nil && got != want {
				t.Errorf("character %d as %c gives %+v", i, c, got)
			}
		}
	}
}

func TestBadLinksSayWhatIsWrong(t *testing.T) {
	for link, want := range map[string]error{
		"":                        ErrNoLink,
		"https://example.org/":    ErrNoLink,
		"#s=100%":                 ErrNoLink,
		"#version":                ErrNoLink,
		"#v2.AAAA":                ErrNewer,
		"#v1.AAAAAAAAAAAA":        ErrDamaged,
		"#v1.not*base64":          ErrDamaged,
		linkOf([]byte("profile")): ErrDamaged,

		linkOf([]byte("profile 9\nshort")):   ErrDamaged,
		linkOf([]byte("profile -1\n")):       ErrDamaged,
		linkOf([]byte("seed 1\nx")):          ErrDamaged,
		linkOf([]byte("topology 1\nx")):      ErrNewer,
		linkOf([]byte("profile 1 rot13\nx")): ErrNewer,

		linkOf(fmt.Appendf(nil, "profile %d\n%s", MaxLinkBytes, make([]byte, MaxLinkBytes))): ErrTooLarge,
	} {
		if _, err := Open(link); !errors.Is(err, want) {
			t.Errorf("%.40q: got %v, want %v", link, err, want)
		}
	}
}

func TestNoLinkIsMadeThatCouldNotBeOpened(t *testing.T) {
	if _, err := Link("", Workspace{Profile: Document{Text: strings.Repeat("x", MaxLinkBytes)}}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestEachDictionaryFitsDeflatesWindowAndHasItsOwnChecksum(t *testing.T) {
	words, samples := dictionarySections()
	for i, sample := range samples {
		if size := len(words + sample); size > 32<<10 {
			t.Errorf("dictionary %d has %d bytes", i, size)
		}
		want := Workspace{Profile: Document{Text: sample}}
		if got, err := Open(mustLink(t, "", want)); err != nil || got != want {
			t.Errorf("dictionary %d: %v", i, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(mustLink(f, "https://example.org/", builtIn(profiles.Boards()[0])), []byte("profile 2 crlf utf-16le\na\nseed 1\n7"))
	f.Add("#v1.", []byte("time 20\n2026-01-01T00:00:00Z"))
	f.Fuzz(func(t *testing.T, link string, payload []byte) {
		// A checksum keeps a changed link from the payload's reader, so that is given its own input.
		_, _ = Open(link)
		w, err := unmarshal(payload)
		if err != nil {
			return
		}
		if again, err := unmarshal(marshal(w)); err != nil || !bytes.Equal(marshal(again), marshal(w)) {
			t.Errorf("%+v comes back as %+v, %v", w, again, err)
		}
	})
}
