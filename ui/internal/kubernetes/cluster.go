package kubernetes

import (
	"bytes"
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube/cluster"
	"github.com/boardsmith-dev/boardsmith/ui/internal/panel"
)

// maxDownloadBytes bounds what the page builds in its memory, which never shrinks again.
const maxDownloadBytes = 32 << 20

func (v view) cluster() app.UI {
	about := "Node objects with these labels and resources, annotated for KWOK."
	if v.settings.DRA {
		about = "Node objects annotated for KWOK, the DeviceClasses, and ResourceSlices with each node's own UUIDs."
	}
	stops := v.Problems.Fatal()
	if stops {
		about = "There is nothing to download while a program would stop."
	}
	return section("A cluster of such nodes", []app.UI{
		v.number("Nodes", "k8s-nodes", v.settings.Nodes, 1, fleet.MaxNodes, func(s *settings, to int) { s.Nodes = to }),
		panel.Button(v.host, "Download", func() { v.host.Report(v.downloadCluster()) }).Disabled(stops).
			Aria("label", "Download the cluster").DataSet("testid", "k8s-download"),
	}, app.P().Class("muted").Text(about))
}

func (v view) downloadCluster() error {
	w := v.host.Workspace()
	var text bytes.Buffer
	write := func(size int) error {
		nodes, err := fleet.New(w.Served(), fleet.Options{Size: size})
		if err != nil {
			return err
		}
		text.Reset()
		return cluster.Write(&text, nodes, cluster.Options(w.ServedOverrides()), v.setup)
	}
	// One node tells the size of all. The count is read anew, since the click may have just ended its edit.
	if err := write(1); err != nil {
		return err
	}
	size := settingsOf(w.State().Kubernetes).Nodes
	if most := maxDownloadBytes / text.Len(); size > most {
		return fmt.Errorf("the page can write up to %d such nodes; for %d, export the board and run boardsmith k8s nodes", most, size)
	}
	text.Grow(size * text.Len())
	if err := write(size); err != nil {
		return err
	}
	v.host.Download(fleet.NameOf(w.Served().Doc.Name)+".nodes.yaml", text.Bytes())
	return nil
}
