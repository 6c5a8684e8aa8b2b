package smi

import (
	_ "embed"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The DTDs of the 550 layout, as that binary prints them.
var (
	//go:embed dtd/nvsmi_device_v12.dtd
	deviceDTDOf550 string
	//go:embed dtd/nvsmi_unit_v12.dtd
	unitDTDOf550 string
)

var (
	optionDTD  = &option{long: "--dtd", help: "The DTD of the XML report. With -q -x, it goes inside the report"}
	dtdVersion = initially(12).since(r580, 13)
	// The DTDs are empty for a release of which no capture has them.
	deviceDTD = initially(deviceDTDOf550).since(r580, "")
	unitDTD   = initially(unitDTDOf550).since(r580, "")
)

func dtdCommand() command {
	return command{
		title: "The DTD", triggers: []*option{optionDTD}, unless: optionQuery, options: []*option{optionUnit, optionFile},
		unknown: notRecognized(statusOther),
		run: func(s *session, line commandLine) {
			if s.redirect(line, cannotCreateLog) {
				s.print(s.dtd(line.has(optionUnit)))
			}
		},
	}
}

func (s *session) dtdName(ofUnits bool) string {
	return fmt.Sprintf("nvsmi_%s_v%d.dtd", either(ofUnits, "unit", "device"), dtdVersion[s.release])
}

// xmlProlog prints what comes before the root element.
func (s *session) xmlProlog(line commandLine) {
	s.line(`<?xml version="1.0" ?>`)
	if ofUnits := line.has(optionUnit); line.has(optionDTD) {
		s.print("<!DOCTYPE nvidia_smi_log [\n" + s.dtd(ofUnits) + "]>\n")
	} else {
		s.printf("<!DOCTYPE nvidia_smi_log SYSTEM %q>\n", s.dtdName(ofUnits))
	}
}

// dtd returns the DTD of a report. Where the real one is not known, it is made to fit the node's own XML.
func (s *session) dtd(ofUnits bool) string {
	if known := either(ofUnits, unitDTD, deviceDTD)[s.release]; known != "" {
		return known
	}
	scratch := &session{node: s.node, release: s.release}
	if ofUnits {
		scratch.unitXML()
	} else {
		var gpus []*target
		count, _ := s.node.DeviceGetCount()
		for index := range count {
			if gpu, ret := scratch.gpu(index); ret == nvml.SUCCESS {
				gpus = append(gpus, gpu)
			}
		}
		scratch.xmlReport(gpus)
	}
	return "<!-- " + s.dtdName(ofUnits) + " -->\n" + declarations(scratch.stdout.String()) + "\n"
}

// declarations declares each element of a document, with the children and attributes that it has there.
func declarations(document string) string {
	var names, open, attributes []string
	content := map[string][]string{}
	addOnce := func(list []string, word string) []string {
		if slices.Contains(list, word) {
			return list
		}
		return append(list, word)
	}
	decoder := xml.NewDecoder(strings.NewReader(document))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch element := token.(type) {
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			name := element.Name.Local
			if content[name] == nil {
				names, content[name] = append(names, name), []string{"#PCDATA"}
			}
			if len(open) > 0 {
				parent := open[len(open)-1]
				content[parent] = addOnce(content[parent], name)
			}
			for _, attribute := range element.Attr {
				attributes = addOnce(attributes, "<!ATTLIST "+name+" "+attribute.Name.Local+" CDATA #IMPLIED>\n")
			}
			open = append(open, name)
		}
	}
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, "<!ELEMENT %s (%s)%s>\n", name, strings.Join(content[name], " | "), either(len(content[name]) > 1, "*", ""))
	}
	return text.String() + strings.Join(attributes, "")
}
