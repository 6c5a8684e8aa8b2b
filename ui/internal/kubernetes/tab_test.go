package kubernetes

import (
	"strings"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/engine/share"
	"github.com/boardsmith-dev/boardsmith/profiles"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel/paneltest"
)

func open(t *testing.T, name string) *paneltest.Page {
	t.Helper()
	board, _ := profiles.Lookup(name)
	return paneltest.New(t, new(Tab), board.Profile, board.Table)
}

func set(p *paneltest.Page, testID, value string) {
	p.Fire("change", testID, panel.Event{Value: value, Checked: value == "on"})
}

func replace(p *paneltest.Page, old, with string) {
	w := p.Workspace()
	w.SetText(profile.KindProfile, strings.Replace(w.Text(profile.KindProfile), old, with, 1))
}

func wantText(t *testing.T, p *paneltest.Page, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := p.Text(); !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}

func jumpedTo(p *paneltest.Page) string {
	w := p.Workspace()
	return strings.Split(w.Text(w.KindOf(p.Jumped.File)), "\n")[max(p.Jumped.Start.Line-1, 0)]
}

func TestTheFormSharesEveryResource(t *testing.T) {
	p := open(t, "h100")
	wantText(t, p, "This node offers 8 × nvidia.com/gpu", "gpu.product NVIDIA-H100-80GB-HBM3", "v0.20.2")
	set(p, "k8s-sharing", "time-slicing")
	set(p, "k8s-replicas", "3")
	set(p, "k8s-rename", "on")
	wantText(t, p, "offers 24 × nvidia.com/gpu.shared", "8 devices × 3 replicas", "gpu.sharing-strategy time-slicing")
	if p.Click("Copy a Pod"); !strings.Contains(p.Copied, "nvidia.com/gpu.shared: 1") {
		t.Errorf("copied %s", p.Copied)
	}
	if p.Click("Copy the plugin's config"); !strings.Contains(p.Copied, "replicas: 3") {
		t.Errorf("copied %s", p.Copied)
	}
	if set(p, "k8s-replicas", "1"); len(p.Messages) != 1 || p.Workspace().State().Kubernetes.Replicas != 3 {
		t.Errorf("one replica gives %q and %+v", p.Messages, p.Workspace().State().Kubernetes)
	}
	if set(p, "k8s-sharing", defaultOption); p.Workspace().State().Kubernetes != (share.Kubernetes{}) {
		t.Errorf("with sharing off, a link would still hold %+v", p.Workspace().State().Kubernetes)
	}
}

func TestAProblemLeadsToItsLine(t *testing.T) {
	p := open(t, "mixed-mig")
	set(p, "k8s-strategy", "mixed")
	wantText(t, p, "This node offers no GPUs", "The device plugin stops", "mig-1c.3g.40gb.count 3", "nothing to download")
	if p.Click("board.yaml:"); !strings.Contains(jumpedTo(p), "compute_instances") {
		t.Errorf("the problem leads to %q", jumpedTo(p))
	}
	replace(p, "          compute_instances:\n            - {profile: \"1c\", count: 3}\n", "")
	wantText(t, p, "1 × nvidia.com/gpu , 9 × nvidia.com/mig-1g.10gb", "and 1 × nvidia.com/mig-4g.40gb")
}

func TestAValueFlashesAndLeadsToItsKey(t *testing.T) {
	p := open(t, "t4")
	if p.Click("Tesla-T4"); !strings.Contains(jumpedTo(p), `name: "Tesla T4"`) {
		t.Errorf("the product leads to %q", jumpedTo(p))
	}
	wantText(t, p, "Set by device_defaults.name.")
	replace(p, `"Tesla T4"`, `"Tesla T5"`)
	for range 2 {
		if got := strings.Count(p.HTML(), "changed turn-"); got != 1 {
			t.Errorf("%d values flash", got)
		}
	}
	if p.Timers[0](); strings.Contains(p.HTML(), "changed turn-") {
		t.Error("the flash does not end")
	}
	before := p.Jumped
	replace(p, "device_defaults:", "\n\ndevice_defaults: [")
	if p.Click("595.91.07"); p.Jumped != before {
		t.Error("a value leads into text that has changed")
	}
}

func TestAnInjectedXidShowsOnItsDevice(t *testing.T) {
	p := open(t, "h100")
	p.Workspace().SetText(profile.KindOverrides, `version: 1
devices:
  "2":
    failure:
      mode: ecc_uncorrectable
      xid: {code: 48}
`)
	p.Click("Devices of nvidia.com/gpu")
	wantText(t, p, "offers 7 × nvidia.com/gpu", "1 of 8 unhealthy", "000000000002 0 unhealthy", "000000000007 1 healthy")
	if p.Click(">unhealthy"); !strings.Contains(jumpedTo(p), "code: 48") {
		t.Errorf("the health leads to %q", jumpedTo(p))
	}
}

func TestDRAOffersClaimsAndACluster(t *testing.T) {
	p := open(t, "h100")
	p.Click("k8s-dra")
	wantText(t, p, "offers 8 × gpu.nvidia.com", "1 ResourceSlice ")
	set(p, "k8s-dynamic-mig", "on")
	p.Click("Devices of 3g.40gb")
	set(p, "k8s-device", "gpu-1-mig-3g40gb-9-4")
	wantText(t, p, "up to 8 × gpu.nvidia.com", "56 × 1g.10gb ,", "8 × 1g.10gb+me", "9 ResourceSlices")
	wantText(t, p, "gpu-1-counter-set", "memory-slice-7 1")
	if p.Click("Copy a claim for 3g.40gb"); !strings.Contains(p.Copied, "profile == '3g.40gb'") {
		t.Errorf("copied %s", p.Copied)
	}
	set(p, "k8s-version", "1.34")
	set(p, "k8s-nodes", "2")
	p.Click("k8s-download")
	got := string(p.Downloads["board.nodes.yaml"])
	if strings.Count(got, `kind: "Node"`) != 2 || strings.Count(got, `"ResourceSlice"`) != 16 {
		t.Errorf("downloaded %.300q and was told %q", got, p.Messages)
	}
	set(p, "k8s-nodes", "10000")
	if p.Click("k8s-download"); len(p.Messages) != 1 || !strings.Contains(p.Messages[0], "boardsmith k8s nodes") {
		t.Errorf("too large a cluster gives %q", p.Messages)
	}
}

func TestALinksSettingsCannotBreakTheTab(t *testing.T) {
	p := open(t, "t4")
	p.Workspace().SetKubernetes(share.Kubernetes{MIGStrategy: "all", Sharing: "mps", Replicas: -3, Version: "x", Nodes: -1})
	wantText(t, p, "offers 2 × nvidia.com/gpu")
}

func TestTwoChangesBeforeARenderBothCount(t *testing.T) {
	p := open(t, "t4")
	rendered := view{host: p, settings: settingsOf(share.Kubernetes{})}
	rendered.change(func(s *settings) { s.Nodes = 7 })
	rendered.change(func(s *settings) { s.DRA = true })
	if got := p.Workspace().State().Kubernetes; got != (share.Kubernetes{DRA: true, Nodes: 7}) {
		t.Errorf("got %+v", got)
	}
}
