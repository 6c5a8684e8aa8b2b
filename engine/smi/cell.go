package smi

import "strings"

// cell is a value laid out for a table. The tables measure in bytes, as C does.
type cell struct {
	value
	shown string
}

// as lays v out as text.
func (v value) as(text string) cell { return cell{v, text} }

// plain is a cell that shows no reading.
func plain(text string) cell { return cell{shown: text} }

// or lays v out as text, or as a table's word for a missing value. na is "N/A"
// with whatever padding that has in this column.
func (v value) or(text, na string) cell {
	switch {
	case v.ok():
		return v.as(text)
	case v.absent():
		return v.as(na)
	}
	return v.as("ERR!")
}

// left fits the cell to a width, aligned left.
func (c cell) left(width int) cell { return c.as(padRight(cut(c.shown, width), width)) }

// right fits the cell to a width, aligned right.
func (c cell) right(width int) cell { return c.as(padLeft(cut(c.shown, width), width)) }

const ellipsis = "..."

// cut shortens text to width by replacing its end with an ellipsis.
func cut(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return text[:width-len(ellipsis)] + ellipsis
}

// cutStart is cut for a path, whose end says more than its start.
func cutStart(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return ellipsis + text[len(text)-width+len(ellipsis):]
}

func padLeft(text string, width int) string { return spaces(width-len(text)) + text }

func padRight(text string, width int) string { return text + spaces(width-len(text)) }

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }
