// Package bom handles the byte order mark that some editors put at the start of a text.
package bom

import "strings"

// Mark is the byte order mark in UTF-8.
const Mark = "\uFEFF"

// Trim returns text without the mark at its start.
func Trim(text string) string { return strings.TrimPrefix(text, Mark) }

// Len returns the offset of text's first character: the length of its mark, or 0.
func Len(text string) int { return len(text) - len(Trim(text)) }

// Strip removes every mark, including those that joining files leaves in the middle.
func Strip(text string) string { return strings.ReplaceAll(text, Mark, "") }
