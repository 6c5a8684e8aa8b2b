package kube_test

import (
	"regexp"
	"testing"

	"github.com/boardsmith-dev/boardsmith/internal/kube"
	"github.com/boardsmith-dev/boardsmith/profiles"
)

func TestANodesRequestsHaveDifferentNames(t *testing.T) {
	name := regexp.MustCompile(`"use-[a-z0-9-]+"`)
	for _, board := range profiles.Boards() {
		published, _ := machineOf(t, board.Profile, board.Table).Slices(kube.DRAConfig{DynamicMIG: true})
		taken := map[string]string{}
		for _, offer := range kube.Offers(published) {
			own := name.FindString(offer.Claim())
			if other, found := taken[own]; found || own == "" {
				t.Errorf("%s: the claims for %q and %q are both named %s", board.Name, other, offer.Profile, own)
			}
			taken[own] = offer.Profile
		}
	}
}
