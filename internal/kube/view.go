package kube

import "io"

// Setup is what runs on the nodes of a cluster. GFD always does.
type Setup struct {
	// Config is GFD's and the device plugin's.
	Config Config
	// DRA, unless nil, has the DRA driver run in place of the device plugin.
	DRA *DRAConfig
}

// View is what the programs of a Setup publish for one node.
type View struct {
	Labels    []Label
	Resources []Resource
	Slices    []Slice
	Problems  Problems
}

// View runs a setup's programs on the machine.
func (m *Machine) View(setup Setup) View {
	var v View
	var labelProblems, deviceProblems Problems
	v.Labels, labelProblems = m.Labels(setup.Config)
	if setup.DRA != nil {
		v.Slices, deviceProblems = m.Slices(*setup.DRA)
	} else {
		v.Resources, deviceProblems = m.Resources(setup.Config)
	}
	v.Problems = Merge(deviceProblems, labelProblems)
	return v
}

// WriteCluster writes a Node for each of count machines. With DRA, the
// DeviceClasses come first and each Node is followed by its ResourceSlices.
func WriteCluster(w io.Writer, setup Setup, count int, node func(i int) (name string, m *Machine, err error)) error {
	s := newStream(w)
	if setup.DRA != nil {
		s.deviceClass(gpuClass, "gpu")
		s.deviceClass(migClass, "mig")
	}
	for i := range count {
		name, m, err := node(i)
		if err != nil {
			return err
		}
		v := m.View(setup)
		s.node(name, v.Labels, v.Resources)
		s.slices(name, v.Slices)
		if err := s.Flush(); err != nil {
			return err
		}
	}
	return nil
}
