package smi

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// What "dmon" and "pmon" share: their options, and a table that scrolls.

var (
	optionDelay  = &option{short: "-d", long: "--delay", value: "SECONDS", help: "The time between samples, by default 1"}
	optionCount  = &option{short: "-c", long: "--count", value: "N", help: "Stop after this many samples"}
	optionStamps = &option{
		short: "-o", long: "--options", value: "D|T|DT", help: "Begin each row with the date, the time or both",
		values: func(*engine.Node) []string { return []string{"D", "T", "DT"} },
	}
)

// monitorKind describes "dmon" or "pmon".
type monitorKind struct {
	word, title string
	// selector is the option -s. letters are the groups of columns that it may name, and standard its default.
	selector          *option
	letters, standard string
	longestDelay      uint32
	// further are the options of this kind alone, and unsimulated the real program's others.
	further     []*option
	unsimulated string
	// start checks the GPUs and sets the columns. It returns what prints a
	// sample, or nil to end the run. A sample that returns false ends it too.
	start func(m *monitor, gpus []*target) (sample func() bool)
}

func (k monitorKind) command() command {
	c := command{
		word: k.word, title: k.title, runsAlone: true, helpsAfterMistakes: true, run: k.run,
		options: slices.Concat([]*option{k.selector, optionDelay, optionCount, optionStamps, optionID, optionFile}, k.further),
	}
	c.validate = func(line commandLine) func(*session) {
		switch delay := monitorNumber(line, optionDelay, 1); {
		case delay == 0 || delay > k.longestDelay:
			return func(s *session) {
				s.printf("Collection delay/interval should be between 1 second and %d seconds\n", k.longestDelay)
			}
		case monitorNumber(line, optionCount, 1) == 0:
			return func(s *session) { s.print("Invalid value for number of samples to be displayed\n") }
		}
		return nil
	}
	return subcommand(c, k.unsimulated)
}

// monitorNumber reads an option's value as unsigned, so "-c -1" is all but endless. A value that is no number is 0.
func monitorNumber(line commandLine, o *option, otherwise uint32) uint32 {
	text, given := line.get(o)
	if !given {
		return otherwise
	}
	number, isNumber := wholeNumber(text, 0)
	return either(isNumber, uint32(number), 0)
}

// monitor is a run of "dmon" or "pmon".
type monitor struct {
	*session
	// groups are the letters that -s gave, each once.
	groups  string
	stamps  []stamp
	columns []heading
	// The words of --format.
	csv, noHeader, noUnit bool
	rows                  int
}

// heading is the top of a column: two words, aligned right in a width.
type heading struct {
	name, unit string
	width      int
}

// stamp is a column of dates or times.
type stamp struct {
	letter             rune
	name, unit, format string
}

var stampColumns = []stamp{{'D', "Date", "YYYYMMDD", "20060102"}, {'T', "Time", "HH:MM:SS", "15:04:05"}}

const badCommandLine = "Failed to process command line \n\n"

func (k monitorKind) run(s *session, line commandLine) {
	gpus := s.selectGPUs(line)
	if gpus == nil {
		return
	}
	m := &monitor{session: s}
	if problem := m.configure(k, line); problem != "" {
		s.fail(statusOther, "%s\n%s", problem, badCommandLine)
		return
	}
	sample := k.start(m, gpus)
	if sample == nil || !s.redirect(line, func(string) string { return badCommandLine }) {
		return
	}
	left := monitorNumber(line, optionCount, math.MaxUint32)
	delay := time.Duration(monitorNumber(line, optionDelay, 1)) * time.Second
	for sample() && left > 1 && s.pause(delay) {
		left--
	}
}

// configure reads the options that shape the table, and returns what is wrong with them.
func (m *monitor) configure(k monitorKind, line commandLine) (problem string) {
	letters, given := line.get(k.selector)
	for _, letter := range either(given, letters, k.standard) {
		if !strings.ContainsRune(m.groups, letter) {
			m.groups += string(letter)
		}
	}
	if m.groups == "" || strings.Trim(m.groups, k.letters) != "" {
		return "Failed to find any metric to display"
	}
	letters, given = line.get(optionStamps)
	if given && letters == "" || strings.Trim(letters, "DT") != "" {
		return "Error in parsing options"
	}
	m.stamps = slices.DeleteFunc(slices.Clone(stampColumns), func(c stamp) bool { return !strings.ContainsRune(letters, c.letter) })
	const badFormat = "Error parsing format options"
	format, given := line.get(optionMonitorFormat)
	if given && format == "" {
		return badFormat
	}
	switches := map[string]*bool{"csv": &m.csv, "noheader": &m.noHeader, "nounit": &m.noUnit}
	for _, word := range splitList(format) {
		if switches[word] == nil {
			return word + " is not a recognized format option\n" + badFormat
		}
		*switches[word] = true
	}
	return ""
}

// readAfresh makes the next readings of a GPU ask again, and returns false if the run ends instead.
func (m *monitor) readAfresh(gpu *target) bool {
	gpu.clearCache()
	_, ret := m.gpu(gpu.index)
	return ret == nvml.SUCCESS || !m.quirks.monitorsStopAtLostGPU
}

// rowsPerHeading is how often the headings come again when the output is not a terminal.
const rowsPerHeading = 44

// beginRow prints the headings if they are due, and then the date, the time and the GPU's index.
func (m *monitor) beginRow(index value) {
	if m.rows%rowsPerHeading == 0 {
		if !m.noHeader {
			m.printHeadings(func(h heading) string { return h.name })
		}
		if !m.noUnit {
			m.printHeadings(func(h heading) string { return h.unit })
		}
	}
	m.rows++
	m.print(" ")
	for _, c := range m.stamps {
		m.print(m.stampText(m.node.Now().Format(c.format)))
	}
	m.show(index, either(m.csv, index.text, padLeft(index.text, 4)+" "))
}

func (m *monitor) stampText(text string) string { return either(m.csv, text+", ", padRight(text, 12)) }

func (m *monitor) printHeadings(word func(heading) string) {
	m.print("#")
	for _, c := range m.stamps {
		m.print(m.stampText(word(heading{name: c.name, unit: c.unit})))
	}
	index := word(heading{name: "gpu", unit: "Idx"})
	m.print(either(m.csv, index, " "+index+" "))
	for _, h := range m.columns {
		m.cell(plain(word(h)), h.width)
	}
	m.print("\n")
}

// cell prints the next column of a row. A wide value pushes the rest along.
func (m *monitor) cell(c cell, width int) {
	m.print(either(m.csv, ", ", ""))
	m.show(c.value, either(m.csv, c.shown, fmt.Sprintf("%*s ", width, c.shown)))
}

// orDash lays out a value of a monitor, which shows every failure as a dash.
func (v value) orDash() cell { return v.as(either(v.ok(), v.text, "-")) }
