//go:build linux

package kubernetes

import (
	"fmt"
	"testing"
	"time"

	"github.com/boardsmith-dev/boardsmith/internal/chart/fleet"
	"github.com/boardsmith-dev/boardsmith/internal/kube"
)

// BenchmarkLoad writes clusters of eight-GPU H100 nodes and creates each on a new
// control plane. It prints the rows of the table in docs/kubernetes.md.
func BenchmarkLoad(b *testing.B) {
	for _, kind := range []struct {
		name  string
		setup kube.Setup
	}{{"Device plugin", plainPlugin}, {"DRA", staticDRA}} {
		var writing, loading []float64
		for _, size := range []int{100, 1000} {
			b.Run(fmt.Sprint(kind.name, "/", size), func(b *testing.B) {
				c, start := startControlPlane(b), time.Now()
				stream, _ := objects(b, builtIn("h100"), kind.setup, fleet.Options{Size: size, Name: "h100"})
				written := time.Now()
				must(b, c.create("", stream))
				writing, loading = append(writing, written.Sub(start).Seconds()), append(loading, time.Since(written).Seconds())
				if got := len(list[struct{}](b, c, "Node", "")); got != size {
					b.Fatalf("the cluster has %d nodes", got)
				}
				b.ReportMetric(0, "ns/op")
			})
		}
		if len(loading) == 2 {
			for _, step := range []struct {
				name    string
				seconds []float64
			}{{"writing", writing}, {"loading", loading}} {
				small, large := step.seconds[0], step.seconds[1]
				fmt.Printf("| %s, %s | %.2f s | %.2f s | %.1f× |\n", kind.name, step.name, small, large, large/small)
			}
		}
	}
}
