// Package engine simulates a GPU node behind NVML's calls.
//
// [New] turns a loaded board into a [Node]. The node has the calls of
// go-nvml's nvml.Interface that take no handle, and a [Device] has those of
// nvml.Device, under the same names. A signature differs only where go-nvml's
// cannot carry the call. Version fields of structs are neither read nor set.
//
// The package touches nothing outside itself: the clock, the seed and the
// [Store] that keeps run-time changes come in through [Options]. Everything is
// safe for concurrent use, and on an unchanged node a getter takes no lock.
//
// [Node.Explain] says which key of the profile lies behind a reading, or why
// there is no reading.
package engine
