package smi

import (
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// The questions of "topo" about CPUs and NUMA nodes.

var optionTopoCPU = &option{short: "-c", long: "--cpu", value: "N", help: "The GPUs that are near a CPU"}

// numaQuery is an option that prints a NUMA node of the one GPU that -i names.
type numaQuery struct {
	*option
	// subject names the query in its errors.
	subject, template string
	reading
}

// A GPU's nearest CPUs and its nearest memory are on the NUMA node of its root complex.
var numaQueries = []numaQuery{
	{
		&option{short: "-C", long: "--get-numa-id-of-nearby-cpu", help: "The NUMA node of the CPUs nearest to the GPU that -i names"},
		"NUMA ID of nearest CPU", "NUMA IDs of closest CPU: {}", memoryAffinity,
	},
	{
		&option{short: "-M", long: "--get-numa-id-of-nearby-mem", help: "The NUMA node of the memory nearest to that GPU"},
		"NUMA ID of nearest memory", "NUMA IDs of closest memory: {}", memoryAffinity,
	},
	{
		&option{short: "-gnid", long: "--gpu-numa-id", help: "That GPU's own NUMA node"},
		"GPU NUMA ID command", "{}", numaNode.then(unbracketed),
	},
}

// printNUMA answers a query, and returns false if that ends the run.
func (s *session) printNUMA(query numaQuery, gpus []*target) bool {
	if len(gpus) != 1 {
		s.fail(statusUsage, "%s must be used in conjunction with the -i argument which must be a single identifier.\n\n", query.subject)
		return false
	}
	v := query.take(gpus[0])
	if !v.ok() {
		s.fail(statusOther, "Failed to display %s\n\n", query.subject)
		return false
	}
	s.line(query.template, v.as(v.text))
	return true
}

// printGPUsNear lists the GPUs that have an affinity with a CPU, and returns false if that ends the run.
func (s *session) printGPUsNear(text string) bool {
	number, _ := leadingNumber(text, 0)
	devices, ret := s.node.SystemGetTopologyGpuSet(int(uint32(number)))
	if ret == nvml.SUCCESS && len(devices) == 0 {
		s.printf("No GPUs were found to have an affinity with CPU %d.\n\n", int32(number))
		return true
	}
	if ret == nvml.SUCCESS {
		s.printf("The GPUs that have an affinity with CPU %d are:\n", int32(number))
	}
	for i, device := range devices {
		index := deviceIndex.take(&target{session: s, device: device})
		if ret = index.ret; ret != nvml.SUCCESS {
			break
		}
		s.print(index.text + either(i < len(devices)-1, ", ", "\n\n"))
	}
	if ret != nvml.SUCCESS {
		s.fail(statusOther, "Failed to display GPUs with affinity for a given CPU information\n\n")
	}
	return ret == nvml.SUCCESS
}
