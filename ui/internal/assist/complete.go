package assist

import (
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording/keyfacts"
)

// Completions are the options for the bytes from From up to To. The editor
// narrows them by what has been typed.
type Completions struct {
	From, To int
	Options  []Option
}

// Option is one thing that can be written.
type Option struct {
	Label string
	// Insert is the text to write. Its line breaks are "\n", and its further
	// lines are already indented.
	Insert string
	// Detail is shown beside the label, and Info when the option is selected.
	Detail, Info string
}

// Complete returns the keys or values that fit at a byte offset of text.
func Complete(kind profile.Kind, text string, offset int) Completions {
	offset = min(max(offset, 0), len(text))
	none := Completions{From: offset, To: offset}
	at, ok := locate(text, offset)
	if !ok {
		return none
	}
	key := at.key(profile.Format(kind))
	if key == nil {
		return none
	}
	rest := strings.TrimLeft(text[offset:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	if block := at.parents[len(at.parents)-1]; key.Type == profile.Block && !block.list && block.key == "" {
		return Completions{From: at.from, To: len(text) - len(rest), Options: keyOptions(kind, key, at, strings.HasPrefix(rest, ":"))}
	}
	return completeValue(key, text, at.from, offset)
}

// completeValue offers what can replace the whole value that starts at from, where the cursor is at offset.
func completeValue(key *profile.Key, text string, from, offset int) Completions {
	result := Completions{From: from, Options: valueOptions(key, text[:from])}
	typed, rest, quote := text[from:offset], text[offset:], ""
	if strings.HasPrefix(typed, `"`) || strings.HasPrefix(typed, "'") {
		quote, typed = typed[:1], typed[1:]
	}
	// A whole value needs no list, which would take the Enter that is meant to end its line.
	if quote != "" && strings.Contains(typed, quote) ||
		slices.ContainsFunc(result.Options, func(o Option) bool { return strings.EqualFold(o.Label, typed) }) {
		return Completions{From: offset, To: offset}
	}
	if quote == "" {
		result.To = offset + valueLength(rest)
		return result
	}
	// Stay inside the quote that has been opened, and close it if need be.
	inside, _, closed := strings.Cut(firstLine(rest), quote)
	result.From, result.To = from+1, offset+len(inside)
	if closed {
		quote = ""
	} else {
		result.To = offset + valueLength(rest)
	}
	for i := range result.Options {
		result.Options[i].Insert = result.Options[i].Label + quote
	}
	return result
}

// valueLength returns how many bytes at the start of text belong to a value, quoted or not.
func valueLength(text string) int {
	line := firstLine(text)
	if value := strings.TrimLeft(line, " "); value != "" && (value[0] == '"' || value[0] == '\'') {
		if _, after, closed := strings.Cut(value[1:], value[:1]); closed {
			return len(line) - len(after)
		}
	}
	if end := strings.IndexAny(line, ",]}#"); end >= 0 {
		line = line[:end]
	}
	return len(strings.TrimRight(line, " \t"))
}

func firstLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// key returns the format's key for what is being written: the block if that
// is a key, or else the value. It returns nil where the format has none.
func (c cursor) key(key *profile.Key) *profile.Key {
	for _, f := range c.parents {
		switch {
		case key == nil || f.list != (key.Type == profile.List):
			return nil
		case f.list || f.key != "" && key.Type == profile.Map:
			key = key.Item
		case f.key != "":
			key = key.Get(f.key)
		}
	}
	return key
}

func keyOptions(kind profile.Kind, block *profile.Key, at cursor, hasColon bool) (options []Option) {
	indent := at.parents[len(at.parents)-1].indent
	for _, key := range block.Keys {
		written := slices.ContainsFunc(at.siblings, func(name string) bool { return strings.EqualFold(name, key.Name) })
		if written || !worthOffering(kind, key) {
			continue
		}
		option := Option{Label: key.Name, Insert: key.Name, Detail: keyfacts.Type(key), Info: strings.Join(Explain(key), " ")}
		if key.Unit != "" {
			option.Detail = key.Unit
		}
		below := ":\n" + strings.Repeat(" ", indent+2)
		switch {
		case hasColon:
		case indent >= 0 && (key.Type == profile.Block || key.Type == profile.Map):
			option.Insert += below
		case indent >= 0 && key.Type == profile.List:
			option.Insert += below + "- "
		default:
			option.Insert += ": "
		}
		options = append(options, option)
	}
	return options
}

// worthOffering leaves out the keys that would have no effect where they stand.
func worthOffering(kind profile.Kind, key *profile.Key) bool {
	if key.Status != profile.Read {
		return kind != profile.KindOverrides && (key.Status == profile.Unread || key.Status == key.Parent.Status)
	}
	return key.Merge != profile.MergeIgnored || key.Parent.Path() != "devices[]"
}

func valueOptions(key *profile.Key, before string) (options []Option) {
	space := ""
	if strings.HasSuffix(before, ":") {
		space = " "
	}
	if key.Type == profile.Boolean {
		return []Option{{Label: "true", Insert: space + "true"}, {Label: "false", Insert: space + "false"}}
	}
	if key.Words != nil {
		for _, word := range key.Words.Words {
			options = append(options, Option{Label: word, Insert: space + `"` + word + `"`})
		}
	}
	return options
}
