package kube

import (
	"bufio"
	"fmt"
	"io"
)

// stream writes Kubernetes objects as YAML documents. A large cluster has
// millions of lines, so they are written as text and never built as values.
// Go's quoted strings are valid in YAML.
type stream struct {
	// The writer keeps its first error for Flush.
	*bufio.Writer
	started bool
}

func newStream(w io.Writer) *stream { return &stream{Writer: bufio.NewWriter(w)} }

func (s *stream) printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// begin writes an object up to its name, inside its metadata.
func (s *stream) begin(apiVersion, kind, name string) {
	if s.started {
		s.printf("---\n")
	}
	s.started = true
	s.printf("apiVersion: %q\nkind: %q\nmetadata:\n  name: %q\n", apiVersion, kind, name)
}

const resourceAPI = "resource.k8s.io/v1"

// WriteSlices writes a node's slices as ResourceSlices.
func WriteSlices(w io.Writer, nodeName string, published []Slice) error {
	s := newStream(w)
	s.slices(nodeName, published)
	return s.Flush()
}

func (s *stream) slices(nodeName string, published []Slice) {
	for i, slice := range published {
		s.begin(resourceAPI, "ResourceSlice", fmt.Sprintf("%s-%s-%d", nodeName, gpuClass, i))
		s.printf("spec:\n  driver: %q\n  nodeName: %q\n", gpuClass, nodeName)
		s.printf("  pool:\n    name: %q\n    generation: 1\n    resourceSliceCount: %d\n", nodeName, len(published))
		if len(slice.CounterSets) > 0 {
			s.printf("  sharedCounters:\n")
		}
		for _, set := range slice.CounterSets {
			s.printf("    - name: %q\n      counters:\n", set.Name)
			s.quantities("        ", set.Counters)
		}
		if len(slice.Devices) > 0 {
			s.printf("  devices:\n")
		}
		for _, d := range slice.Devices {
			s.device(d)
		}
	}
}

func (s *stream) device(d Device) {
	s.printf("    - name: %q\n      attributes:\n", d.Name)
	for _, a := range d.Attributes() {
		if a.Type == IntAttribute {
			s.printf("        %s: {%s: %s}\n", a.Name, a.Type, a.Text)
		} else {
			s.printf("        %s: {%s: %q}\n", a.Name, a.Type, a.Text)
		}
	}
	s.printf("      capacity:\n")
	capacity, _ := d.Capacity()
	s.quantities("        ", capacity)
	if d.CounterSet != "" {
		s.printf("      consumesCounters:\n        - counterSet: %q\n          counters:\n", d.CounterSet)
		s.quantities("            ", d.Consumes())
	}
}

func (s *stream) quantities(indent string, quantities []Quantity) {
	for _, q := range quantities {
		s.printf("%s%s: {value: %q}\n", indent, q.Name, q.Text())
	}
}

func (s *stream) deviceClass(name, deviceType string) {
	s.begin(resourceAPI, "DeviceClass", name)
	expression := "device.driver == '" + gpuClass + "' && " + attributeIs("type", deviceType)
	s.printf("spec:\n  selectors:\n    - cel:\n        expression: %q\n", expression)
}

// node writes a Node that KWOK keeps ready, and that is ready without KWOK too.
// It leaves out the labels that Kubernetes would refuse.
func (s *stream) node(name string, labels []Label, resources []Resource) {
	s.begin("v1", "Node", name)
	s.printf(`  annotations:
    kwok.x-k8s.io/node: "fake"
  labels:
    kubernetes.io/hostname: %q
    kubernetes.io/os: "linux"
    type: "kwok"
`, name)
	for _, label := range labels {
		if label.Valid() {
			s.printf("    %s: %q\n", label.Key, label.Text)
		}
	}
	// The kubelet's default limit of pods must not hide any replica.
	const defaultPods = 110
	devices := 0
	for _, r := range resources {
		devices += r.Capacity()
	}
	amounts := func(key string, amount func(Resource) int) {
		s.printf("  %s:\n    cpu: \"128\"\n    memory: \"1Ti\"\n    pods: \"%d\"\n", key, max(defaultPods, devices))
		for _, r := range resources {
			s.printf("    %s: \"%d\"\n", r.Name, amount(r))
		}
	}
	s.printf("status:\n")
	amounts("capacity", Resource.Capacity)
	amounts("allocatable", Resource.Allocatable)
	s.printf("  conditions:\n    - {type: \"Ready\", status: \"True\", reason: \"KubeletReady\"}\n")
}
