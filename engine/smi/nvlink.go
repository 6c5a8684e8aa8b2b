package smi

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// mostLinks is the most NVLinks that nvidia-smi expects a GPU to have.
const mostLinks = 18

var (
	optionLinkStatus       = &option{short: "-s", long: "--status", help: "Each link's speed, or that it is inactive"}
	optionLinkCapabilities = &option{short: "-c", long: "--capabilities", help: "What each link can do"}
	optionLinkRemote       = &option{short: "-p", long: "--pcibusid", help: "The PCI bus id at each link's far end"}
	optionLinkFarEnd       = &option{short: "-R", long: "--remotelinkinfo", help: "The PCI bus id and the link number at each far end"}
	optionLinkErrors       = &option{short: "-e", long: "--errorcounters", help: "Each link's error counts"}
	optionLink             = &option{short: "-l", long: "--link", value: "N", help: "Only this link"}
)

// linkReports are printed in this order, however they were asked for. One that
// returns false ends the run.
var linkReports = []struct {
	*option
	print func(linkSet) bool
}{
	{optionLinkStatus, linkSet.printStatus},
	{optionLinkCapabilities, linkSet.printCapabilities},
	{optionLinkRemote, linkSet.printRemotes},
	{optionLinkFarEnd, linkSet.printFarEnds},
	{optionLinkErrors, linkSet.printErrors},
	{optionLinkTraffic, linkSet.printTraffic},
}

func nvlinkCommand() command {
	return subcommand(command{
		word: "nvlink", title: "NVLink", run: nvlink,
		validate: needsNumbers(optionLink),
		options: []*option{
			optionLinkStatus, optionLinkCapabilities, optionLinkRemote, optionLinkFarEnd, optionLinkErrors, optionLinkTraffic, optionID, optionLink,
		},
	}, "-sc --setcontrol -gc --getcontrol -g --getcounters -r --resetcounters -ec --crcerrorcounters "+
		"-re --reseterrorcounters -sLowPwrThres --setLowPowerThreshold -gLowPwrInfo --getLowPowerInfo "+
		"-sBwMode --setBandwidthMode -gBwMode --getBandwidthMode -cBridge --checkBridge")
}

var (
	// explainsMissingLinks is false for a release that prints nothing for a GPU without links.
	explainsMissingLinks = initially(false).since(r580, true)
	nvlinkSpelling       = initially("NVLink").since(r580, "Nvlink")
)

// linkSet is the links of one GPU that a command is about.
type linkSet struct {
	*target
	given   commandLine
	numbers []int
	// chosen is the link that -l names. It is negative for all.
	chosen int
}

// chooseLinks returns those of a GPU's links that -l names, or all.
func chooseLinks(gpu *target, count int, line commandLine) linkSet {
	links := linkSet{target: gpu, given: line, chosen: -1}
	if text, limited := line.get(optionLink); limited {
		number, _ := leadingNumber(text, 0)
		links.chosen = int(int32(number))
	}
	for number := range count {
		if links.chosen < 0 || links.chosen == number {
			links.numbers = append(links.numbers, number)
		}
	}
	return links
}

func nvlink(s *session, line commandLine) {
	for _, gpu := range s.selectGPUs(line) {
		count, _ := field(nvml.FI_DEV_NVLINK_LINK_COUNT, 0).get(gpu)
		if count == 0 && !explainsMissingLinks[s.release] {
			continue
		}
		if links := chooseLinks(gpu, int(count), line); !links.printHeading() || !links.printReports() {
			return
		}
	}
}

// printHeading names the GPU, and returns false if it cannot.
func (l linkSet) printHeading() bool {
	index := deviceIndex.take(l.target)
	if !index.ok() {
		l.fail(exitStatus(index.ret), "Failed to get NVLink device index\n")
		return false
	}
	name := productName.take(l.target)
	if !name.ok() {
		l.fail(exitStatus(name.ret), "Failed to get NVLink device name\n")
		return false
	}
	uuid := deviceUUID.take(l.target)
	l.line("GPU "+index.text+": {} (UUID: {})", name.as(name.text), uuid.as(either(uuid.ok(), uuid.text, "N/A")))
	return true
}

func (l linkSet) printReports() bool {
	if explainsMissingLinks[l.release] && l.explainMissing() {
		return true
	}
	for _, report := range linkReports {
		if l.given.has(report.option) && !report.print(l) {
			return false
		}
	}
	return true
}

// explainMissing prints why the GPU has no links to report. It returns false if it has some.
func (l linkSet) explainMissing() bool {
	_, state := ask("GetNvLinkState", func(d *engine.Device) (nvml.EnableState, nvml.Return) {
		return d.GetNvLinkState(0)
	}).take(l.target)
	switch {
	case state.absent():
		l.line("{}", state.as("Device does not have or support Nvlink"))
	case l.migEnabled():
		l.line("Nvlink queries are not supported for Devices in MIG mode")
	default:
		return false
	}
	return true
}

func linkState(link int) *source[uint64] { return field(nvml.FI_DEV_NVLINK_GET_STATE, uint32(link)) }

// active returns the links that are up.
func (l linkSet) active() []int { return l.activeAfter(false) }

// activeAfter is active for a pass that begins with a state left over. See quirks.repeatsLinkState.
func (l linkSet) activeAfter(up bool) (active []int) {
	for _, link := range l.numbers {
		if state, ret := linkState(link).get(l.target); ret == nvml.SUCCESS || !l.quirks.repeatsLinkState {
			up = state != 0
		}
		if up {
			active = append(active, link)
		}
	}
	return active
}

// shownActive returns the links that are up on the pass that prints them, given
// those of the pass that asked for their values. 550 hands the values out in
// turn, so a gap at the start shifts them.
func (l linkSet) shownActive(asked []int) []int {
	return l.activeAfter(len(asked) > 0 && asked[len(asked)-1] == l.numbers[len(l.numbers)-1])
}

// linkField reads a field of the link that was asked about in some turn. Past the last there are zeros.
func (l linkSet) linkField(id uint32, asked []int, turn int, format func(uint64) string) value {
	if turn >= len(asked) {
		return value{text: format(0)}
	}
	return field(id, uint32(asked[turn])).reading(format).take(l.target)
}

// needActive is active for a report that complains if there are none.
func (l linkSet) needActive(what string) []int {
	active := l.active()
	if len(active) == 0 {
		l.printf("NVML: Unable to retrieve %s %s %s inActive\n", nvlinkSpelling[l.release], what,
			either(l.chosen < 0, "as all links are", fmt.Sprintf("for link %d -", l.chosen)))
	}
	return active
}

// printLink prints a line about a link. What it says of the link ends in the value.
func (l linkSet) printLink(link int, label string, v value) {
	l.line(fmt.Sprintf("\t Link %d%s{}", link, label), v.as(either(v.ok(), v.String(), "N/A")))
}

func linkSpeed(mbps uint64) string {
	return strconv.FormatFloat(float64(mbps)/1000, 'g', 6, 64) + " GB/s"
}

func (l linkSet) printStatus() bool {
	active := l.needActive("information")
	if len(active) == 0 {
		return true
	}
	shown := l.shownActive(active)
	for _, link := range l.numbers {
		turn := slices.Index(shown, link)
		if turn < 0 {
			_, state := linkState(link).take(l.target)
			l.line(fmt.Sprintf("\t Link %d: {}", link), state.as("<inactive>"))
			continue
		}
		speed := l.linkField(nvml.FI_DEV_NVLINK_GET_SPEED, active, turn, linkSpeed)
		if speed.ok() {
			l.printLink(link, ": ", speed)
		} else {
			// The call succeeded. It is the field within it that has no value.
			l.line(fmt.Sprintf("NVML: Unable to retrieve NVLink speed for link %d: {}", link), speed.as("Success"))
		}
	}
	return true
}

func (l linkSet) printCapabilities() bool {
	for _, link := range l.active() {
		for capability, label := range []string{
			"P2P is", "Access to system memory", "P2P atomics", "System memory atomics", "SLI is", "Link is",
		} {
			v := ask("GetNvLinkCapability", func(d *engine.Device) (uint32, nvml.Return) {
				return d.GetNvLinkCapability(link, nvml.NvLinkCapability(capability))
			}, link, capability).reading(func(has uint32) string { return strconv.FormatBool(has != 0) }).take(l.target)
			if !v.ok() {
				l.fail(exitStatus(v.ret), "NVML: Unable to get the NvLink link capability for link %d: %s\n", link, errorName(v.ret))
				return false
			}
			l.printLink(link, ", "+label+" supported: ", v)
		}
	}
	return true
}

func (l linkSet) remoteBusID(link int) value {
	return ask("GetNvLinkRemotePciInfo", func(d *engine.Device) (nvml.PciInfo, nvml.Return) {
		return d.GetNvLinkRemotePciInfo(link)
	}, link).reading(func(p nvml.PciInfo) string { return nvml.Text(p.BusId[:]) }).take(l.target)
}

// printFarEnds includes the links that are down, and passes over those that lead nowhere.
func (l linkSet) printFarEnds() bool {
	printed := 0
	for _, link := range l.numbers {
		bus := l.remoteBusID(link)
		if !bus.ok() {
			continue
		}
		shown := either(l.quirks.renumbersFarEnds && l.chosen < 0, printed, link)
		printed++
		if number := field(nvml.FI_DEV_NVLINK_REMOTE_NVLINK_ID, uint32(link)).reading(decimal).take(l.target); number.ok() {
			l.line(fmt.Sprintf("\t Link %d: Remote Device {}: Link {}", shown), bus.as(bus.text), number.as(number.text))
		} else {
			l.line(fmt.Sprintf("\t Link %d: {}", shown), number.as(errorName(number.ret)))
		}
	}
	return true
}

func (l linkSet) printRemotes() bool {
	for _, link := range l.active() {
		v := l.remoteBusID(link)
		if !v.ok() {
			l.line(fmt.Sprintf("NVML: Unable to retrieve NvLink remote PCI information for link %d: {}", link), v.as(errorName(v.ret)))
			l.status = exitStatus(v.ret)
			return false
		}
		l.printLink(link, ": ", v)
	}
	return true
}

func (l linkSet) printErrors() bool {
	if l.isVGPUGuest() {
		l.print("Not supported\n")
		return false
	}
	if _, ret := l.device.GetArchitecture(); ret != nvml.SUCCESS && !l.avoids(ret) {
		l.fail(exitStatus(ret), "NVML: Unable to get architecture: %s\n", errorName(ret))
		return false
	}
	for _, link := range l.needActive("errors") {
		for i, label := range []string{"Replay", "Recovery", "CRC"} {
			count := field(nvml.FI_DEV_NVLINK_ERROR_DL_REPLAY+uint32(i), uint32(link)).reading(decimal)
			l.printLink(link, ": "+label+" Errors: ", count.take(l.target))
		}
		l.line("")
	}
	return true
}
