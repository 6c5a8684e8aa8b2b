package share

import (
	"errors"
	"testing"
)

func TestKubernetesSettingsTravelInALink(t *testing.T) {
	want := Workspace{Name: "a.yaml", Kubernetes: Kubernetes{
		DRA: true, MIGStrategy: "mixed", Sharing: "mps", Replicas: 4, RenameShared: true, DynamicMIG: true, Version: "1.34", Nodes: 100,
	}}
	if got, err := Open(mustLink(t, "", want)); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Open(linkOf([]byte("k8s-replicas 4\nmany"))); !errors.Is(err, ErrDamaged) {
		t.Errorf("replicas that are no number: %v", err)
	}
}

// The first release refuses a link with a field that it does not know.
func TestDefaultKubernetesSettingsAddNothingToALink(t *testing.T) {
	if got := string(marshal(Workspace{Name: "a.yaml", Seed: 7})); got != "name 6\na.yamlseed 1\n7" {
		t.Errorf("the payload is %q", got)
	}
}
