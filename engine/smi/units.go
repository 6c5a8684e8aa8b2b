package smi

import (
	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The report of "-q -u". Units are S-class enclosures, of which a node has none.
// It may have their host interface cards.

var (
	optionUnit = &option{short: "-u", long: "--unit", help: "With -q: the S-class units and their interface cards, in place of the GPUs"}

	hicCall       = askNode("SystemGetHicVersion", (*engine.Node).SystemGetHicVersion)
	attachedUnits = row("Attached Units", "attached_units", askNode("UnitGetCount", (*engine.Node).UnitGetCount).reading(unsigned))
)

func (s *session) queryUnits(line commandLine) {
	if id, limited := line.get(optionID); limited {
		if index, isNumber := parseIndex(id); isNumber {
			s.fail(statusUsage, "Specified unit index %d is not valid\n", index)
		} else {
			s.fail(statusUsage, "Invalid format for Unit index id: %s\n", id)
		}
		return
	}
	if !s.redirect(line, cannotCreateLog) {
		return
	}
	watched, _ := s.everyGPU()
	s.loopWatching(line, watched, func() {
		if line.has(optionXML) {
			s.xmlProlog(line)
			s.unitXML()
		} else {
			s.unitText()
		}
	})
}

func hicFirmware(card nvml.HwbcEntry, listed value) item {
	return row("Firmware Version", "firmware", fixed(listed.with(nvml.Text(card.FirmwareVersion[:]), "")))
}

func (s *session) unitText() {
	system, text := s.textHead()
	cards, listed := hicCall.take(system)
	if len(cards) == 0 {
		listed = listed.failing(nvml.ERROR_NOT_SUPPORTED)
	}
	all := group("HIC Info", "").guardedBy(fixed(listed))
	for _, card := range cards {
		all.items = append(all.items, group("HIC "+decimal(card.HwbcId), "", hicFirmware(card, listed)))
	}
	system.write(text, 0, []item{all})
	s.print(either(len(cards) > 0, "\n", ""))
	system.write(text, 0, []item{attachedUnits})
	s.print("\n")
}

func (s *session) unitXML() {
	system := s.xmlHead()
	cards, listed := hicCall.take(system)
	s.line("\t<hic_info>")
	for _, card := range cards {
		s.printf("\t\t<hic id=\"%d\">\n", card.HwbcId)
		system.write(xmlWriter{}, 3, []item{hicFirmware(card, listed)})
		s.line("\t\t</hic>")
	}
	s.line("\t</hic_info>")
	system.write(xmlWriter{}, 1, []item{attachedUnits})
	s.line("</nvidia_smi_log>")
}
