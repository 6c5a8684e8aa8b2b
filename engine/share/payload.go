package share

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
)

// A link's payload is a series of fields. Each is a line "NAME LENGTH FLAGS..."
// and then that many bytes. Empty fields are left out.
//
// The flags let a Windows file match the dictionary, which is UTF-8 with LF.
const (
	flagCRLF    = "crlf"
	flagUTF16LE = "utf-16le"
	flagUTF16BE = "utf-16be"
)

func marshal(w Workspace) []byte {
	var out []byte
	field := func(name, value string, flags ...string) {
		if value != "" {
			head := append([]string{name, strconv.Itoa(len(value))}, flags...)
			out = fmt.Appendf(out, "%s\n%s", strings.Join(head, " "), value)
		}
	}
	field("name", w.Name)
	for _, kind := range Kinds() {
		text, flags := flatten(*w.Document(kind))
		field(string(kind), text, flags...)
	}
	field("command", w.Command)
	field("layout", w.Layout)
	if w.Seed != 0 {
		field("seed", strconv.FormatInt(w.Seed, 10))
	}
	if !w.Time.IsZero() {
		field("time", w.Time.UTC().Format(time.RFC3339Nano))
	}
	for _, s := range w.Kubernetes.settings() {
		field(s.name, s.text)
	}
	return out
}

func flatten(doc Document) (text string, flags []string) {
	text = doc.Text
	if lines := strings.Count(text, "\n"); lines > 0 && lines == strings.Count(text, "\r\n") {
		text, flags = strings.ReplaceAll(text, "\r\n", "\n"), append(flags, flagCRLF)
	}
	switch doc.Encoding {
	case profile.UTF16LE:
		flags = append(flags, flagUTF16LE)
	case profile.UTF16BE:
		flags = append(flags, flagUTF16BE)
	}
	return text, flags
}

func unflatten(text string, flags []string) (Document, error) {
	doc := Document{Text: text}
	for _, flag := range flags {
		switch flag {
		case flagCRLF:
			doc.Text = strings.ReplaceAll(text, "\n", "\r\n")
		case flagUTF16LE:
			doc.Encoding = profile.UTF16LE
		case flagUTF16BE:
			doc.Encoding = profile.UTF16BE
		default:
			return Document{}, ErrNewer
		}
	}
	return doc, nil
}

func unmarshal(payload []byte) (Workspace, error) {
	const maxFlags = 2
	var w Workspace
	for rest := string(payload); rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		head := strings.SplitN(line, " ", 2+maxFlags)
		if len(head) < 2 {
			return Workspace{}, ErrDamaged
		}
		length, err := strconv.Atoi(head[1])
		if err != nil || length < 0 || length > len(after) {
			return Workspace{}, ErrDamaged
		}
		if err := w.setField(head[0], after[:length], head[2:]); err != nil {
			return Workspace{}, err
		}
		rest = after[length:]
	}
	return w, nil
}

func (w *Workspace) setField(name, value string, flags []string) error {
	var err error
	if doc := w.Document(profile.Kind(name)); doc != nil {
		*doc, err = unflatten(value, flags)
		return err
	}
	switch name {
	case "name":
		w.Name = value
	case "command":
		w.Command = value
	case "layout":
		w.Layout = value
	case "seed":
		w.Seed, err = strconv.ParseInt(value, 10, 64)
	case "time":
		w.Time, err = time.Parse(time.RFC3339Nano, value)
		if w.Time = w.Time.UTC(); w.Time.Year() < 1 || w.Time.Year() > 9999 {
			return ErrDamaged
		}
	default:
		settings := w.Kubernetes.settings()
		at := slices.IndexFunc(settings, func(s setting) bool { return s.name == name })
		if at < 0 {
			// Leaving a field out would show something else than the sender saw.
			return ErrNewer
		}
		err = settings[at].set(value)
	}
	if err != nil {
		return ErrDamaged
	}
	return nil
}
