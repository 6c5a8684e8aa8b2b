package check

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine/finding"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/drivers"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
)

// dotted reads a version such as "550.163.01", or returns nil for other text.
func dotted(text string) []int {
	if version, complete := drivers.ParseVersion(text); complete {
		return version
	}
	return nil
}

// driverBranch returns the first number of a well-formed driver version.
func driverBranch(version string) (int, bool) {
	const oldest = 100
	numbers := dotted(version)
	if len(numbers) < 2 || len(numbers) > 4 || numbers[0] < oldest {
		return 0, false
	}
	return numbers[0], true
}

var driverVersion = Rule{
	ID: "driver-version", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "The driver version is numbers and dots, such as `550.163.01`, and no older than the architecture. " +
		"Other text counts as version 0, for which most NVML functions do not exist.",
	Example: Example{Profile: `version: "1.0"
system: {driver_version: "r550"}
`},
	check: func(p *pass) {
		driver := p.get(p.root, "system.driver_version")
		branch, ok := driverBranch(driver.Text())
		if !ok {
			p.report(driver,
				`%s is not a driver version, and that version decides which NVML functions exist; write one such as "550.163.01"`,
				wording.Quote(driver.Text()))
			return
		}
		for _, d := range p.devices("architecture") {
			if g := generationAt(d.value("architecture")); g != nil && branch < g.FirstDriver {
				p.report(driver, "driver %s is older than any that runs %s, which needs %d or later; raise it",
					driver.Text(), g.Architecture, g.FirstDriver).
					Note(d.value("architecture").Mark(), "the architecture")
			}
		}
	},
}

// The CUDA version that NVML reports when the profile gives no major.
const defaultCUDAMajor, defaultCUDAMinor = 12, 4

// firstDrivers are the first driver branches for recent major versions of CUDA.
var firstDrivers = map[int]int{11: 450, 12: 525, 13: 580}

// shippedCUDA is the CUDA version that came with each recent driver branch.
var shippedCUDA = map[int]string{
	470: "11.4", 510: "11.6", 515: "11.7", 520: "11.8", 525: "12.0", 530: "12.1", 535: "12.2", 545: "12.3",
	550: "12.4", 555: "12.5", 560: "12.6", 565: "12.7", 570: "12.8", 575: "12.9", 580: "13.0", 590: "13.1",
}

var cudaVersion = Rule{
	ID: "cuda-version", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "`cuda_version` agrees with `cuda_version_major` and `cuda_version_minor`, which are what NVML reports, " +
		"and the driver is new enough for it. " +
		"Without the major, the version is 12.4 whatever the text says.",
	Example: Example{Profile: `version: "1.0"
system:
  driver_version: "570.148.08"
  cuda_version: "12.8"
`},
	check: func(p *pass) {
		system := p.member(p.root, "system")
		if system == nil || !p.validOrOmitted(system, "cuda_version_major") || !p.validOrOmitted(system, "cuda_version_minor") {
			return
		}
		text, major, minor := p.get(system, "cuda_version"), system.Get("cuda_version_major"), system.Get("cuda_version_minor")
		written := dotted(text.Text())
		switch {
		case text.Text() == "":
			if number(major) <= 0 && minor != nil {
				p.report(minor, "cuda_version_minor counts only beside cuda_version_major, so NVML reports %d.%d; add the major",
					defaultCUDAMajor, defaultCUDAMinor).Mokka = finding.Misreads
			}
		case len(written) < 2 || written[0] > 99 || written[1] > 99:
			p.report(text, `%s is not a CUDA version; write one such as "12.4"`, wording.Quote(text.Text()))
		case number(major) <= 0:
			p.reportTextOnly(text, written)
		case written[0] != int(number(major)) || written[1] != int(number(minor)):
			// With nvml_version or the driver on the text's side, a number is the odd one out.
			at, other := text, major
			library := dotted(system.Get("nvml_version").Text())
			if len(library) > 0 && library[0] == written[0] && written[0] != int(number(major)) {
				at, other = major, text
			} else if written[0] == int(number(major)) && minor != nil {
				other = minor
				if branch, _ := driverBranch(system.Get("driver_version").Text()); shippedCUDA[branch] == text.Text() {
					at, other = minor, text
				}
			}
			p.report(at, "cuda_version is %s, but NVML reports cuda_version_major and cuda_version_minor, which say %s.%s; make them agree",
				wording.Quote(text.Text()), major.Text(), cmp.Or(minor.Text(), "0")).Note(other.Mark(), "%s is set here", other.Key.Name)
			p.markInvalid(major)
		}
		driver := p.get(system, "driver_version")
		if branch, ok := driverBranch(driver.Text()); ok && branch < firstDrivers[int(number(major))] {
			p.reportAs(major, finding.Hint, "CUDA %s needs driver %d or later, "+
				"so a real node with %s shows it only through a forward-compatibility package",
				major.Text(), firstDrivers[int(number(major))], driver.Text())
		}
	},
}

// reportTextOnly reports a CUDA version that is given only as text.
func (p *pass) reportTextOnly(text *profile.Node, written []int) {
	var f *finding.Finding
	if written[0] == defaultCUDAMajor && written[1] == defaultCUDAMinor {
		f = p.reportAs(text, finding.Hint, "NVML does not read cuda_version, and reports %s only because that is its default; "+
			"add cuda_version_major and cuda_version_minor", text.Text())
	} else {
		f = p.report(text, "NVML does not read cuda_version, so it reports %d.%d, not %s; add cuda_version_major and cuda_version_minor",
			defaultCUDAMajor, defaultCUDAMinor, text.Text())
	}
	system := text.Parent
	p.fix(f, text.Document(), "Add cuda_version_major and cuda_version_minor", func(e *profile.Editor) {
		var absent []profile.Field
		for i, name := range []string{"cuda_version_major", "cuda_version_minor"} {
			if system.Nearest(name) == system {
				absent = append(absent, profile.Field{Name: name, Value: profile.ValueOf(written[i])})
			} else {
				e.Set(system.Path()+"."+name, profile.ValueOf(written[i]))
			}
		}
		e.Add(system.Path(), absent...)
	})
	markSafe(f)
}

var nvmlVersion = Rule{
	ID: "nvml-version", Severity: finding.Warning, Mokka: finding.Accepts, needsProfile: true,
	Doc: "`nvml_version` is the CUDA major version, a dot and the driver version. " +
		"A difference within one driver branch is a hint, as is leaving it to its default, `12.550.54.15`.",
	Example: Example{Profile: `version: "1.0"
system:
  driver_version: "580.105.08"
  nvml_version: "12.550.163.01"
  cuda_version_major: 13
`},
	check: func(p *pass) {
		system := p.member(p.root, "system")
		driver, major := p.get(system, "driver_version"), p.get(system, "cuda_version_major")
		branch, ok := driverBranch(driver.Text())
		if !ok || !p.validOrOmitted(system, "nvml_version") {
			return
		}
		library := system.Get("nvml_version")
		numbers, cuda := dotted(library.Text()), int(number(major))
		if text := dotted(system.Get("cuda_version").Text()); cuda <= 0 && len(text) > 0 {
			cuda = text[0]
		}
		if (cuda <= 0 || major == nil && !p.validOrOmitted(system, "cuda_version_major")) && len(numbers) > 2 {
			cuda = numbers[0]
		}
		usual := fmt.Sprintf("%d.%s", cmp.Or(cuda, defaultCUDAMajor), driver.Text())
		var f *finding.Finding
		switch {
		case library.Text() == "" && usual != "12.550.54.15":
			f = p.reportAs(system, finding.Hint, "nvml_version is left out, so the library reports 12.550.54.15; for this driver, write %q",
				usual)
		case library.Text() == "", strings.HasPrefix(usual+".", library.Text()+".") && len(numbers) > 1:
			return
		case len(numbers) > 2 && numbers[0] == cuda && numbers[1] == branch:
			f = p.reportAs(library, finding.Hint, "nvml_version is %s, but a real library has its driver's version; write %q",
				library.Text(), usual)
		default:
			f = p.report(library, "nvml_version is %s, but should be the CUDA major version and the driver version; write %q",
				wording.Quote(library.Text()), usual)
			f.Note(driver.Mark(), "the driver")
		}
		p.set(f, system, "nvml_version", "Set nvml_version to "+usual, profile.Text(usual))
	},
}
