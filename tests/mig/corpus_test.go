// Package mig_test runs the MIG solver and the mig-parted reader on other people's files.
package mig_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/mig"
	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/mig/parted"
	"github.com/boardsmith-dev/boardsmith/internal/testkit/testenv"
)

func source(t *testing.T, path string) profile.Source {
	t.Helper()
	return profile.Source{Name: path, Data: testenv.Read(t, testenv.Corpus(t, path))}
}

func mokkaGPUs(t *testing.T, board string) []profile.GPU {
	t.Helper()
	return profile.Load(source(t, "mokka/"+board+".yaml"), source(t, "mokka/"+board+".mig.yaml")).Profile.GPUs()
}

func TestMokkasA100HasTheKnownLayouts(t *testing.T) {
	table := mig.NewTable(mokkaGPUs(t, "a100")[0].MIG)
	classic := table.Only(slices.DeleteFunc(slices.Clone(table.Rows), func(r *mig.Row) bool { return r.ID == 15 || r.ID == 20 }))
	for table, want := range map[*mig.Table][2]int{table: {64, 239}, classic: {14, 19}} {
		byPosition, err := table.MaximalByPosition()
		if got := [2]int{len(table.Maximal()), len(byPosition)}; got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestNVIDIAsOwnConfigsAreJudged(t *testing.T) {
	const fits, other, unknown = parted.Fits, parted.NotApplicable, parted.UnknownProfile
	// The verdicts are on the A100 40GB and then the H100.
	want := map[string][2]parted.Verdict{
		"config.yaml custom-config":                                     {fits, unknown},
		"config.yaml all-1g.10gb":                                       {fits, fits},
		"config-default.yaml all-balanced":                              {fits, fits},
		"config-default.yaml all-1g.10gb":                               {fits, fits},
		"config-default.yaml all-7g.80gb":                               {unknown, fits},
		"dgx-station-80gb-config.yaml all-3g.40gb-dgx-station-80":       {other, other},
		"nvidia-mig-manager-example.yaml all-balanced":                  {fits, other},
		"nvidia-mig-manager-example-hopper-blackwell.yaml all-balanced": {other, fits},
	}
	got := map[string][2]parted.Verdict{}
	for _, path := range testenv.CorpusGlob(t, "mig-parted/*") {
		file := filepath.Base(path)
		configs, err := parted.Read(source(t, "mig-parted/"+file))
		if err != nil {
			t.Fatal(err)
		}
		h100 := parted.Judge(configs, mokkaGPUs(t, "h100"))
		for i, a100 := range parted.Judge(configs, mokkaGPUs(t, "a100")) {
			got[file+" "+a100.Name] = [2]parted.Verdict{a100.Verdict, h100[i].Verdict}
			if problems := slices.Concat(a100.Problems, h100[i].Problems); len(problems) > 0 {
				t.Errorf("%s %s: %v", file, a100.Name, problems)
			}
		}
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s: got %v, want %v", name, got[name], want[name])
		}
	}
}
