package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/chart"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/lexer"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/textline"
)

const rowsPath = "device_defaults.mig.supported_profiles"

// inline returns a board as one profile, with its table and the table's comments.
// The rows stay as they are written where that gives the same board. In JSON, or where
// anchors are in the way, they are written out on one line.
func inline(board *profile.Board) (*profile.Board, error) {
	if !board.Loads() || board.Doc == nil {
		return nil, errors.New("the profile does not load; fix its errors first")
	}
	if board.Table == nil {
		return board, nil
	}
	var err error
	for _, attempt := range []func(*profile.Board) (string, error){moveRows, copyRows} {
		var text string
		if text, err = attempt(board); err != nil {
			continue
		}
		joined := profile.Load(profile.Source{Name: board.Doc.Name, Data: board.Doc.Encoding.Bytes(text)}, profile.Source{})
		switch {
		case !joined.Loads():
			err = errors.New(joined.Findings()[0].Message)
		case !sameNode(joined.Profile, board.Profile):
			err = errors.New("an anchor would bring it to other keys too")
		default:
			return joined, nil
		}
	}
	return nil, fmt.Errorf("the MIG table cannot be put inside the profile: %w", err)
}

func sameNode(a, b *profile.Profile) bool {
	return reflect.DeepEqual(a.GPUs(), b.GPUs()) && reflect.DeepEqual(a.NVLink, b.NVLink) && reflect.DeepEqual(a.PCIeTopology, b.PCIeTopology)
}

// moveRows indents the table's own lines into the profile's mig block.
func moveRows(board *profile.Board) (string, error) {
	editor := board.Doc.Edit()
	for _, path := range []string{"device_defaults", "device_defaults.mig"} {
		unbrace(editor, path)
	}
	// No text holds its own hash, so this marks the one place.
	mark := fmt.Sprintf("m%x", sha256.Sum256([]byte(board.Doc.Text)))
	place, rows := editor.Set(rowsPath, profile.Plain(mark)).Root().Get(rowsPath), board.Table.Root.Get("supported_profiles")
	text, err := editor.Text()
	if err != nil {
		return "", err
	}
	if place.Parent.Flow || rows.Parent.Flow {
		return "", errors.New("lines cannot go inside braces")
	}
	table, from, to := board.Table.Text, rows.KeySpan().Start, place.KeySpan().Start
	end := textline.End(table, rows.Span().End.Offset)
	lines := append(comments(table[:from.Offset]), strings.Split(chart.Portable(table[from.Offset:end]), "\n")...)
	lines = append(lines[:len(lines)-1], comments(table[end:])...)
	for i, line := range lines {
		if line = strings.TrimPrefix(line, strings.Repeat(" ", from.Column-1)); i > 0 && line != "" {
			line = strings.Repeat(" ", to.Column-1) + line
		}
		lines[i] = line
	}
	return text[:to.Offset] + strings.Join(lines, board.Doc.Newline()) + text[place.Span().End.Offset:], nil
}

// unbrace writes a block that is in braces on one line with a line for each key.
func unbrace(editor *profile.Editor, path string) {
	n := editor.Root().Get(path)
	if n == nil || !n.Flow || n.Parent.Flow || n.Span().Start.Line != n.Span().End.Line {
		return
	}
	var fields []profile.Field
	for _, child := range n.Children {
		fields = append(fields, profile.Field{Name: child.Name, Value: child.Copy()})
	}
	// The editor keeps braces that it finds, so they go first.
	editor.Set(path, profile.Value{}).Set(path, profile.BlockOf(fields...))
}

// copyRows writes the rows' values, and puts the table's comments at the end of the file.
func copyRows(board *profile.Board) (string, error) {
	text, err := board.Doc.Edit().Set(rowsPath, board.Table.Root.Get("supported_profiles").Copy()).Text()
	kept := comments(board.Table.Text)
	if len(kept) == 0 || board.Root().Flow { // JSON has no comments
		return text, err
	}
	newline := board.Doc.Newline()
	return strings.TrimSuffix(text, newline) + newline + "# From the MIG table:" + newline + strings.Join(kept, newline) + newline, err
}

// comments returns the comments in a part of a MIG table, less any that names the
// table's schema for an editor, which would be wrong in the profile.
func comments(text string) (found []string) {
	for _, line := range textline.All(text) {
		if at := lexer.CommentAt(line); at >= 0 && !strings.Contains(line, "$schema") {
			found = append(found, line[at:])
		}
	}
	return found
}
