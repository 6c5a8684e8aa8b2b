package kubernetes

import (
	"cmp"
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

const (
	defaultReplicas = 4
	defaultNodes    = 100
	// inlineVersion is the one release that wants counter sets beside their devices.
	inlineVersion = "1.34"
)

// settings are the stored ones with the defaults filled in. A link may hold
// anything, so what is out of range is put right too.
type settings share.Kubernetes

func settingsOf(stored share.Kubernetes) settings {
	s := settings(stored)
	if strategy := kube.Strategy(s.MIGStrategy); strategy != kube.StrategySingle && strategy != kube.StrategyMixed {
		s.MIGStrategy = ""
	}
	if sharing := kube.Sharing(s.Sharing); sharing != kube.TimeSlicing && sharing != kube.MPS {
		s.Sharing = ""
	}
	if s.Version != inlineVersion {
		s.Version = ""
	}
	s.Replicas = min(max(cmp.Or(s.Replicas, defaultReplicas), kube.MinReplicas), kube.MaxReplicas)
	s.Nodes = min(max(cmp.Or(s.Nodes, defaultNodes), 1), fleet.MaxNodes)
	return s
}

// stored leaves the defaults out, so that a link has only what the user changed.
func (s settings) stored() share.Kubernetes {
	if s.Replicas == defaultReplicas {
		s.Replicas = 0
	}
	if s.Nodes == defaultNodes {
		s.Nodes = 0
	}
	return share.Kubernetes(s)
}

func (s settings) setup(machine *kube.Machine) kube.Setup {
	if s.DRA {
		dra := kube.DRAConfig{DynamicMIG: s.DynamicMIG, InlineCounters: s.Version == inlineVersion}
		return kube.Setup{Config: kube.Config{Strategy: kube.StrategyNone}, DRA: &dra}
	}
	config := kube.Config{Strategy: cmp.Or(kube.Strategy(s.MIGStrategy), kube.StrategyNone)}
	if s.Sharing != "" {
		config.Sharing, config.RenameShared = kube.Sharing(s.Sharing), s.RenameShared
		config.Shared = machine.ShareAll(config.Strategy, s.Replicas)
	}
	return kube.Setup{Config: config}
}

// change stores the settings after an edit. Turning a feature off also forgets
// its details, which would otherwise stay in links unseen.
func (v view) change(edit func(*settings)) {
	// The settings are read anew, since a click may have just ended the edit of a number.
	s := settingsOf(v.host.Workspace().State().Kubernetes)
	edit(&s)
	s = settingsOf(share.Kubernetes(s))
	if s.Sharing == "" {
		s.Replicas, s.RenameShared = 0, false
	}
	if !s.DynamicMIG {
		s.Version = ""
	}
	v.host.Workspace().SetKubernetes(s.stored())
}

func (v view) toolbar() app.UI {
	h, s := v.host, v.settings
	driver := func(label, testID string, dra bool) app.UI {
		return panel.Button(h, label, func() { v.change(func(s *settings) { s.DRA = dra }) }).
			Aria("pressed", s.DRA == dra).DataSet("testid", testID)
	}
	controls := []app.UI{app.Div().Class("segmented").Body(driver("Device plugin", "k8s-plugin", false), driver("DRA", "k8s-dra", true))}
	if s.DRA {
		controls = append(controls, panel.Checkbox(h, "DynamicMIG", "k8s-dynamic-mig", s.DynamicMIG, func(on bool) {
			v.change(func(s *settings) { s.DynamicMIG = on })
		}))
		if s.DynamicMIG {
			controls = append(controls, v.choice("Kubernetes", "k8s-version", s.Version, func(s *settings, to string) { s.Version = to },
				option{"", "1.35 or later"}, option{inlineVersion, inlineVersion}))
		}
		return app.Div().Class("toolbar").Body(controls...)
	}
	controls = append(controls,
		v.choice("MIG strategy", "k8s-strategy", s.MIGStrategy, func(s *settings, to string) { s.MIGStrategy = to },
			option{"", "none"}, option{string(kube.StrategySingle), "single"}, option{string(kube.StrategyMixed), "mixed"}),
		v.choice("Sharing", "k8s-sharing", s.Sharing, func(s *settings, to string) { s.Sharing = to },
			option{"", "none"}, option{string(kube.TimeSlicing), "time-slicing"}, option{string(kube.MPS), "MPS"}))
	if s.Sharing != "" {
		controls = append(controls,
			v.number("Replicas", "k8s-replicas", s.Replicas, kube.MinReplicas, kube.MaxReplicas,
				func(s *settings, to int) { s.Replicas = to }),
			panel.Checkbox(h, "Rename to .shared", "k8s-rename", s.RenameShared, func(on bool) {
				v.change(func(s *settings) { s.RenameShared = on })
			}))
	}
	return app.Div().Class("toolbar").Body(controls...)
}

type option struct{ value, label string }

func field(label string, control app.UI) app.UI {
	return app.Label().Class("k8s-field").Body(app.Span().Text(label), control)
}

func (v view) selectOne(testID, current string, choose func(string), options ...option) app.UI {
	items := make([]app.UI, len(options))
	for i, o := range options {
		// go-app leaves an empty attribute out, which would make the label the value.
		items[i] = app.Option().Value(cmp.Or(o.value, defaultOption)).Text(o.label)
	}
	return app.Select().DataSet("testid", testID).Attr(panel.Shows(cmp.Or(current, defaultOption))).
		Attr(v.host.On("change", func(e panel.Event) { choose(e.Value) })).Body(items...)
}

// defaultOption is the value of the option that stands for an empty setting. settingsOf empties it again.
const defaultOption = "default"

func (v view) choice(label, testID, current string, set func(*settings, string), options ...option) app.UI {
	return field(label, v.selectOne(testID, current, func(to string) { v.change(func(s *settings) { set(s, to) }) }, options...))
}

func (v view) number(label, testID string, current, least, most int, set func(*settings, int)) app.UI {
	return field(label, app.Input().Type("number").Min(least).Max(most).DataSet("testid", testID).Attr(panel.Shows(strconv.Itoa(current))).
		Attr(v.host.On("change", func(e panel.Event) {
			if to, err := strconv.Atoi(e.Value); err == nil && to >= least && to <= most {
				v.change(func(s *settings) { set(s, to) })
			} else {
				v.host.Notify(label + " has to be a whole number from " + strconv.Itoa(least) + " to " + strconv.Itoa(most) + ".")
			}
		})))
}
