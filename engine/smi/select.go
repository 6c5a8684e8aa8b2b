package smi

import (
	"strconv"
	"strings"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

var optionID = &option{
	short: "-i", long: "--id", value: "GPU,...", values: gpuIndices,
	help: "Only these GPUs, each by index, UUID, serial number or PCI bus id",
}

func gpuIndices(node *engine.Node) []string {
	if node == nil {
		return nil
	}
	count, _ := node.DeviceGetCount()
	indices := make([]string, count)
	for i := range indices {
		indices[i] = strconv.Itoa(i)
	}
	return indices
}

// gpu returns the GPU at an index.
func (s *session) gpu(index int) (*target, nvml.Return) {
	device, ret := s.node.DeviceGetHandleByIndex(index)
	return &target{session: s, device: device, index: index}, ret
}

// address returns a GPU's PCI address as messages give it, even if it is lost.
func (s *session) address(index int) string {
	address, _ := s.node.DeviceGetAddressByIndex(index)
	return address
}

// handleError is the end of a message about a GPU that has no handle.
func handleError(ret nvml.Return) string {
	if ret == nvml.ERROR_GPU_IS_LOST {
		return "GPU is lost.  Reboot the system to recover this GPU\n\n"
	}
	return errorText(ret)
}

// selectGPUs returns the GPUs that -i names, or all, in the node's order. If
// there are none or one is lost, it says so and returns nil.
func (s *session) selectGPUs(line commandLine) []*target {
	list, limited := line.get(optionID)
	ids := splitList(list)
	if limited && len(ids) == 0 {
		s.fail(statusOther, "Failed to parse device string on command line")
		return nil
	}
	var gpus []*target
	count, _ := s.node.DeviceGetCount()
	for index := range count {
		wanted, problem := s.named(ids, index, count)
		if problem != "" {
			s.fail(statusOther, "Problem with GPU %s: %s\n", s.address(index), problem)
			return nil
		}
		if limited && !wanted {
			continue
		}
		gpu, ret := s.gpu(index)
		if ret != nvml.SUCCESS {
			s.fail(exitStatus(ret), "Unable to determine the device handle for GPU%s: %s\n", s.address(index), handleError(ret))
			return nil
		}
		gpus = append(gpus, gpu)
	}
	if len(gpus) == 0 {
		s.fail(statusNoDevices, "No devices were found\n")
	}
	return gpus
}

// named says whether one of ids names the GPU at an index, or why it cannot tell.
func (s *session) named(ids []string, index, count int) (found bool, problem string) {
	for _, id := range ids {
		number, isNumber := parseIndex(id)
		switch {
		case isNumber && number < int64(count):
			found = number == int64(index)
		case strings.HasPrefix(id, "GPU-"):
			found, problem = s.reads(index, deviceUUID, id)
		case strings.Contains(id, ":"):
			wanted, parses := pciaddr.Parse(id)
			if !parses {
				return false, "Invalid PCI bus id format. Try format [domain:]bus:device.function E.g. 0:2:0.0"
			}
			address, _ := pciaddr.Parse(s.address(index))
			// nvidia-smi takes every GPU for function 0.
			address.Function = 0
			found = address == wanted
		default:
			found, problem = s.reads(index, serial, id)
		}
		if found || problem != "" {
			break
		}
	}
	return found, problem
}

// reads says whether a reading of the GPU at an index is this text.
func (s *session) reads(index int, r reading, text string) (found bool, problem string) {
	gpu, ret := s.gpu(index)
	if ret != nvml.SUCCESS {
		return false, handleError(ret)
	}
	v := r.take(gpu)
	if !v.ok() && !v.absent() {
		return false, v.String()
	}
	return v.ok() && v.text == text, ""
}

// splitList splits at commas and drops what is empty.
func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}
