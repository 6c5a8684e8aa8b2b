package drafts

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
)

const formatVersion = 1

// storedDraft is a draft in storage. Its text is plain, not compressed, so that
// most of a damaged one can still be read.
type storedDraft struct {
	Version int             `json:"version"`
	Title   string          `json:"title"`
	Saved   time.Time       `json:"saved"`
	BuiltIn bool            `json:"built_in,omitzero"`
	Named   bool            `json:"named,omitzero"`
	State   storedWorkspace `json:"state"`
	// Origin is left out while it equals State.
	Origin *storedWorkspace `json:"origin,omitzero"`
}

type storedWorkspace struct {
	Name      string         `json:"name"`
	Profile   storedDocument `json:"profile,omitzero"`
	Table     storedDocument `json:"mig,omitzero"`
	Overrides storedDocument `json:"overrides,omitzero"`
	Command   string         `json:"command,omitzero"`
	Layout    string         `json:"layout,omitzero"`
	Seed      int64          `json:"seed,omitzero,string"`
	Time      time.Time      `json:"time,omitzero"`

	Kubernetes storedKubernetes `json:"kubernetes,omitzero"`
}

type storedKubernetes struct {
	DRA          bool   `json:"dra,omitzero"`
	MIGStrategy  string `json:"mig_strategy,omitzero"`
	Sharing      string `json:"sharing,omitzero"`
	Replicas     int    `json:"replicas,omitzero"`
	RenameShared bool   `json:"rename_shared,omitzero"`
	DynamicMIG   bool   `json:"dynamic_mig,omitzero"`
	Version      string `json:"version,omitzero"`
	Nodes        int    `json:"nodes,omitzero"`
}

type storedDocument struct {
	Text string `json:"text,omitzero"`
	// Bytes takes the place of text that is not UTF-8, which JSON would alter.
	Bytes    []byte           `json:"bytes,omitzero"`
	Encoding profile.Encoding `json:"encoding,omitzero"`
}

func storeDocument(doc share.Document) storedDocument {
	if utf8.ValidString(doc.Text) {
		return storedDocument{Text: doc.Text, Encoding: doc.Encoding}
	}
	return storedDocument{Bytes: []byte(doc.Text), Encoding: doc.Encoding}
}

func (s storedDocument) document() share.Document {
	return share.Document{Text: s.Text + string(s.Bytes), Encoding: s.Encoding}
}

func storeWorkspace(w share.Workspace) storedWorkspace {
	return storedWorkspace{
		Name: w.Name, Profile: storeDocument(w.Profile), Table: storeDocument(w.Table), Overrides: storeDocument(w.Overrides),
		Command: w.Command, Layout: w.Layout, Seed: w.Seed, Time: w.Time, Kubernetes: storedKubernetes(w.Kubernetes),
	}
}

func (s storedWorkspace) workspace() share.Workspace {
	return share.Workspace{
		Name: s.Name, Profile: s.Profile.document(), Table: s.Table.document(), Overrides: s.Overrides.document(),
		Command: s.Command, Layout: s.Layout, Seed: s.Seed, Time: s.Time, Kubernetes: share.Kubernetes(s.Kubernetes),
	}
}

func encode(d *Draft) string {
	stored := storedDraft{
		Version: formatVersion, Title: d.Title, Saved: d.Saved, BuiltIn: d.BuiltIn, Named: d.Named, State: storeWorkspace(d.State),
	}
	if d.Origin != d.State {
		stored.Origin = new(storeWorkspace(d.Origin))
	}
	data, err := json.Marshal(stored)
	if err != nil {
		// Only a simulated time past the year 9999 cannot be written, and the text matters more.
		timeless := *d
		timeless.State.Time, timeless.Origin.Time, timeless.Saved = time.Time{}, time.Time{}, time.Time{}
		return encode(&timeless)
	}
	return string(data)
}

func decode(value string) *Draft {
	var stored storedDraft
	if err := json.Unmarshal([]byte(value), &stored); err != nil || stored.Version != formatVersion {
		d := &Draft{Title: "Damaged draft", Unreadable: true, State: salvage(value)}
		if stored.Version > formatVersion {
			d.Title = "Draft from a newer version"
		}
		d.Origin = d.State
		return d
	}
	d := &Draft{Title: stored.Title, Saved: stored.Saved, BuiltIn: stored.BuiltIn, Named: stored.Named, State: stored.State.workspace()}
	if d.Origin = d.State; stored.Origin != nil {
		d.Origin = stored.Origin.workspace()
	}
	return d
}

// salvage returns a stored value as text, with JSON's commonest escapes undone.
func salvage(value string) share.Workspace {
	unescape := strings.NewReplacer(`\r\n`, "\n", `\n`, "\n", `\"`, `"`, `\\`, `\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
	return share.Workspace{Name: "salvaged.yaml", Profile: share.Document{Text: unescape.Replace(value)}}
}
