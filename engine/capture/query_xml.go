package capture

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/internal/yamltext/keypath"
)

const xmlRoot, xmlEnd = "<nvidia_smi_log", "</nvidia_smi_log>"

// renamed gives the newest names of paths that older drivers spell otherwise.
// The DTD's version is no guide: v12 alone has three layouts for power.
var renamed = map[string]string{
	"clocks_throttle_reasons": "clocks_event_reasons",
	"gpu_module_id":           "platformInfo.module_id",
	"power_readings":          "gpu_power_readings",

	"gpu_power_readings.power_draw":              "gpu_power_readings.instant_power_draw",
	"gpu_power_readings.power_limit":             "gpu_power_readings.requested_power_limit",
	"gpu_power_readings.enforced_power_limit":    "gpu_power_readings.current_power_limit",
	"gpu_power_readings.gpu_ceiling_power_limit": "gpu_power_readings",
	"module_power_readings.power_draw":           "module_power_readings.instant_power_draw",
}

// xmlReader flattens the XML as it goes by.
type xmlReader struct {
	q *query
	// gpu is nil outside a gpu element.
	gpu  *gpu
	open []openElement
	text strings.Builder
	// listed counts the items of each of the GPU's lists.
	listed map[string]int
}

type openElement struct {
	name, path string
	parent     bool
}

func (c *Capture) readXML(in *scanner) error {
	_, text, _ := strings.Cut(in.rest, xmlRoot)
	text, rest, whole := strings.Cut(text, xmlEnd)
	if text = xmlRoot + text; whole {
		text += xmlEnd
	}
	text = escapeInside("product_name", escapeInside("process_name", text))
	for element := range strings.SplitSeq(text, "<") {
		// The decoder holds all of a tag's attributes at once, at many times their size.
		if len(element) > maxElementBytes {
			return fmt.Errorf("the XML has an element longer than the limit, %d KiB", maxElementBytes>>10)
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false // nvidia-smi leaves the & in a command line unescaped
	r := xmlReader{q: &query{xml: true, node: values{}}}
	for started := false; !started || len(r.open) > 0; started = true {
		token, err := decoder.RawToken()
		if err == nil {
			err = r.take(token)
		}
		if err != nil {
			line, _ := decoder.InputPos()
			return fmt.Errorf("line %d: %w", in.line+line, r.explain(err, !whole))
		}
	}
	in.line, in.rest = in.line+strings.Count(text, "\n"), rest
	return c.setQuery(r.q, commandQueryXML)
}

// escapeInside repairs an element of free text, which nvidia-smi prints as it is,
// even with a < or a control character in it.
func escapeInside(element, text string) string {
	start, end := "<"+element+">", "</"+element+">"
	var repaired strings.Builder
	for part := range strings.SplitAfterSeq(text, start) {
		if name, after, ok := strings.Cut(part, end); ok && repaired.Len() > 0 {
			part = strings.ReplaceAll(strings.ReplaceAll(strings.Map(legalInXML, name), "<", "&lt;"), ">", "&gt;") + end + after
		}
		repaired.WriteString(part)
	}
	return repaired.String()
}

func legalInXML(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' || r == 0xFFFE || r == 0xFFFF {
		return '\uFFFD'
	}
	return r
}

func (r *xmlReader) explain(err error, unfinished bool) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF) || isSyntax && unfinished:
		where := ""
		if r.gpu != nil {
			where = fmt.Sprintf(" in GPU %d", len(r.q.gpus)-1)
		}
		return fmt.Errorf("the XML is cut off%s; capture it again, down to </nvidia_smi_log>", where)
	case isSyntax:
		return fmt.Errorf("the XML is damaged: %s", wording.Quote(syntax.Msg))
	}
	return err
}

func (r *xmlReader) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return r.start(token.Name.Local)
	case xml.CharData:
		r.text.Write(token)
	case xml.EndElement:
		return r.end(token.Name.Local)
	}
	return nil
}

func (r *xmlReader) start(name string) (err error) {
	const maxDepth = 16
	r.text.Reset()
	path := ""
	if depth := len(r.open); depth > 0 {
		r.open[depth-1].parent = true
		path = keypath.Join(r.open[depth-1].path, strings.Replace(name, "clocks_throttle_reason_", "clocks_event_reason_", 1))
	}
	if newer, ok := renamed[path]; ok {
		path = newer
	}
	switch {
	case len(path) > maxPathBytes || len(r.open) == maxDepth:
		return errors.New("the XML is nested more deeply, or has longer names, than nvidia-smi's")
	case path == "gpu" && r.gpu == nil:
		path, r.listed = "", map[string]int{}
		r.gpu, err = r.q.addGPU()
	case r.gpu == nil:
	case path == processList || path == migDeviceList || strings.Contains(path, ".retired_pagelist.") && name == "retired_page":
		r.listed[path]++
		path = fmt.Sprintf("%s[%d]", path, r.listed[path]-1)
	}
	r.open = append(r.open, openElement{name: name, path: path})
	return err
}

func (r *xmlReader) end(name string) error {
	element := r.open[len(r.open)-1]
	if element.name != name {
		return &xml.SyntaxError{Msg: fmt.Sprintf("<%s> is closed by </%s>", element.name, name)}
	}
	r.open = r.open[:len(r.open)-1]
	text := strings.TrimSpace(r.text.String())
	r.text.Reset()
	switch {
	case len(r.open) == 1 && r.gpu != nil:
		r.gpu = nil
	case element.parent:
	case r.gpu == nil:
		return r.q.put(r.q.node, element.path, text)
	case strings.HasPrefix(element.path, clockList+"."):
		r.addClock(name, text)
	case !strings.HasPrefix(element.path, "accounted_processes"):
		return r.q.put(r.gpu.values, element.path, text)
	}
	return nil
}

func (r *xmlReader) addClock(name, text string) {
	mhz, clocks := uint32(values{name: text}.count(name)), r.gpu.clocks
	switch {
	case mhz == 0:
	case name == "value":
		r.gpu.clocks = append(r.gpu.clocks, profile.MemoryClock{FreqMHz: mhz})
	case len(clocks) > 0:
		last := &clocks[len(clocks)-1]
		last.GraphicsClocks = append(last.GraphicsClocks, mhz)
	}
}
