package smi

import (
	"fmt"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

var (
	optionList     = &option{short: "-L", long: "--list-gpus", help: "One line for each GPU and MIG device"}
	optionExcluded = &option{
		short: "-B", long: "--list-excluded-gpus", former: "--list-blacklist-gpus", help: "One line for each GPU that the driver leaves alone",
	}
	optionVersion = &option{long: "--version", help: "The versions of nvidia-smi, NVML, the driver and CUDA"}
)

func listCommand() command {
	return command{title: "Lists", triggers: []*option{optionList, optionExcluded}, unknown: notValid, run: list}
}

var versionRows = []item{
	row("NVIDIA-SMI version", "", programVersion),
	row("NVML version", "", nvmlVersion),
	row("DRIVER version", "", driverVersion).until(r595),
	row("CUDA Version", "", cudaVersion).until(r595),
	row("DRIVER version", "", fixed(value{text: `Deprecated, see "KMD version" instead`})).since(r610),
	row("CUDA version", "", fixed(value{text: `Deprecated, see "CUDA UMD version" instead`})).since(r610),
	row("KMD version", "", driverVersion).since(r610),
	row("CUDA UMD version", "", cudaVersion).since(r610),
}

func versionCommand() command {
	return command{title: "About", triggers: []*option{optionVersion}, unknown: notValid, run: func(s *session, _ commandLine) {
		s.system().write(textWriter{labelWidth: 20}, 0, versionRows)
	}}
}

func list(s *session, line commandLine) {
	if len(line) > 1 {
		s.fail(statusUsage, "ERROR: Only one command can be run at a time. %s", seeHelp)
		return
	}
	if line.has(optionExcluded) {
		s.listExcluded()
		return
	}
	count, _ := s.node.DeviceGetCount()
	if count == 0 {
		s.print("No devices found.\n")
	}
	for index := range count {
		gpu, ret := s.gpu(index)
		if ret != nvml.SUCCESS {
			s.fail(exitStatus(ret), "Unable to determine the device handle for gpu %s: %s\n", s.address(index), handleError(ret))
			continue
		}
		name := productName.take(gpu)
		if !name.ok() {
			s.failCall(name.ret, "Unable to determine the product name for gpu %s", s.address(index))
			continue
		}
		uuid := deviceUUID.take(gpu)
		s.line(fmt.Sprintf("GPU %d: {} (UUID: {})", index), name.as(name.text), uuid.as(uuid.String()))
		listMIGDevices(gpu)
	}
}

func listMIGDevices(gpu *target) {
	number := 0
	for _, device := range gpu.migDevices() {
		uuid, name := deviceUUID.take(device), nameCall.reading(verbatim).buffered(96).take(device)
		if _, profile, named := strings.Cut(name.text, "MIG "); named && uuid.ok() {
			gpu.line(fmt.Sprintf("  MIG {} Device %2d: (UUID: {})", number), name.as(padRight(profile, 11)), uuid.as(uuid.text))
			number++
		}
	}
}

func (s *session) listExcluded() {
	count, _ := s.node.GetExcludedDeviceCount()
	if count == 0 {
		s.print("No excluded devices found.\n")
	}
	for index := range count {
		info, v := askNode("GetExcludedDeviceInfoByIndex", func(n *engine.Node) (nvml.ExcludedDeviceInfo, nvml.Return) {
			return n.GetExcludedDeviceInfoByIndex(index)
		}).take(s.system())
		s.line(fmt.Sprintf("Excluded GPU %d: {} (UUID: {})", index), v.as(nvml.Text(info.PciInfo.BusId[:])), v.as(nvml.Text(info.Uuid[:])))
	}
}
