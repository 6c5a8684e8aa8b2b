package kubernetes

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/internal/wording"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// card returns a resource or an offer. Its details are built only while it is unfolded.
func (v view) card(name, summary string, badge, request app.UI, details func() app.UI) app.UI {
	open := v.unfolded == name
	toggle := panel.Button(v.host, "Devices", func() {
		if v.unfolded, v.device = name, ""; open {
			v.unfolded = ""
		}
	}).Class("small").Aria("expanded", open).Aria("label", "Devices of "+name)
	parts := []app.UI{app.Div().Class("row").Body(
		app.Code().Text(name), app.Span().Class("muted small").Text(summary), badge, app.Span().Class("spacer"), toggle, request)}
	if open {
		parts = append(parts, details())
	}
	return app.Div().Class("card k8s-card").DataSet("resource", name).Body(parts...)
}

func (v view) resources() app.UI {
	var cards []app.UI
	for _, r := range v.Resources {
		summary := wording.Count(len(r.Devices), "device")
		if r.Replicas > 1 {
			summary += fmt.Sprintf(" × %d replicas", r.Replicas)
		}
		badge := panel.Badge("error", fmt.Sprintf("%d of %d unhealthy", r.Unhealthy, r.Capacity())).Hidden(r.Unhealthy == 0)
		pod := v.copyButton("Copy a Pod", "a Pod that asks for "+r.Name, r.Pod).Aria("label", "Copy a Pod that asks for "+r.Name)
		cards = append(cards, v.card(r.Name, summary, badge, pod, func() app.UI { return v.pluginDevices(r) }))
	}
	config := v.copyButton("Copy the plugin's config", "the plugin's config", v.setup.Config.YAML)
	return section("Resources", []app.UI{config}, cards...).Hidden(len(cards) == 0)
}

func (v view) pluginDevices(r kube.Resource) app.UI {
	var rows []app.UI
	for _, d := range r.Devices {
		id := "device " + d.Index
		numaNode := kube.Value{Text: cmp.Or(d.NUMANode.Text, "none"), Origin: d.NUMANode.Origin}
		health := v.value(id+" health", kube.Value{Text: string(d.Health), Origin: d.HealthOrigin})
		if d.Health != kube.Healthy {
			health.Class("k8s-unhealthy")
		}
		if d.Health == kube.MaybeUnhealthy {
			health.Title("The plugin marks one of this GPU's ids, at random")
		}
		rows = append(rows, app.Tr().Body(app.Th().Scope("row").Text(d.Index),
			app.Td().Body(v.value(id+" uuid", d.UUID)), app.Td().Body(v.value(id+" numa", numaNode)), app.Td().Body(health)))
	}
	idHeading := "Device id"
	if r.Replicas > 1 {
		idHeading = fmt.Sprintf("Device id, followed by ::0 to ::%d", r.Replicas-1)
	}
	head := app.Tr().Body(app.Th().Text("Index"), app.Th().Text(idHeading), app.Th().Text("NUMA node"), app.Th().Text("Health"))
	return app.Div().Class("scroll-x").Body(app.Table().Class("table small").Body(app.THead().Body(head), app.TBody().Body(rows...)))
}

// offerName is a MIG profile, or the class of whole GPUs.
func offerName(o kube.Offer) string { return cmp.Or(o.Profile, o.Class()) }

// partitionable reports whether the offers draw on the same GPUs, so that each count holds only on its own.
func (v view) partitionable() bool {
	return slices.ContainsFunc(v.Slices, func(s kube.Slice) bool { return len(s.CounterSets) > 0 })
}

func (v view) slices() app.UI {
	var cards []app.UI
	for _, o := range v.offers {
		name := offerName(o)
		summary := wording.Count(len(o.Devices), "device")
		if o.Count < len(o.Devices) {
			summary += fmt.Sprintf(", %d at once", o.Count)
		}
		claim := v.copyButton("Copy a claim", "a ResourceClaim and a Pod for "+name, o.Claim).Aria("label", "Copy a claim for "+name)
		class := panel.Badge("", o.Class()).Hidden(o.Profile == "")
		cards = append(cards, v.card(name, summary, class, claim, func() app.UI { return v.draDevice(o) }))
	}
	download := panel.Button(v.host, "Download", func() {
		name := fleet.NameOf(v.host.Workspace().Served().Doc.Name)
		var text bytes.Buffer
		v.host.Report(kube.WriteSlices(&text, name, v.Slices))
		v.host.Download(name+".slices.yaml", text.Bytes())
	}).Class("small").Aria("label", "Download the ResourceSlices")
	return section(wording.Count(len(v.Slices), "ResourceSlice"), []app.UI{download}, cards...).Hidden(len(v.Slices) == 0)
}

// draDevice shows one of an offer's devices in full.
func (v view) draDevice(o kube.Offer) app.UI {
	d := o.Devices[max(slices.IndexFunc(o.Devices, func(d kube.Device) bool { return d.Name == v.device }), 0)]
	options := make([]option, len(o.Devices))
	for i, other := range o.Devices {
		options[i] = option{other.Name, other.Name}
	}
	var cells []app.UI
	add := func(group, name string, value kube.Value) {
		cells = append(cells, app.Span().Text(name), v.value(d.Name+" "+group+" "+name, value))
	}
	heading := func(text string) { cells = append(cells, app.H4().Class("caption").Text(text)) }
	heading("Attributes")
	for _, a := range d.Attributes() {
		add("attribute", a.Name, a.Value)
	}
	heading("Capacity")
	capacity, origin := d.Capacity()
	for _, q := range capacity {
		add("capacity", q.Name, kube.Value{Text: q.Text(), Origin: origin})
	}
	if d.CounterSet != "" {
		heading("Consumes from " + d.CounterSet)
	}
	for _, q := range d.Consumes() {
		add("counter", q.Name, kube.Value{Text: q.Text(), Origin: origin})
	}
	return app.Div().Class("k8s-section").Body(
		field("Device", v.selectOne("k8s-device", d.Name, func(name string) { v.device = name }, options...)),
		app.Div().Class("k8s-pairs").Body(cells...))
}
