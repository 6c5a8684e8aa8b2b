package vacancy

import (
	"slices"
	"testing"

	"github.com/boardsmith-dev/boardsmith/engine/profile"
	"github.com/boardsmith-dev/boardsmith/internal/hardware/pciaddr"
)

func TestMinorsPassOverWrittenAndDefaultOnes(t *testing.T) {
	p := &profile.Profile{System: profile.System{NumDevices: 3}, Devices: []profile.DeviceEntry{{Index: 0, MinorNumber: new(254)}, {Index: 2}, {Index: 4}}}
	if got := slices.Collect(Minors(p, 253)); !slices.Equal(got[:4], []int{253, 0, 3, 5}) || len(got) != 251 {
		t.Errorf("got %v", got)
	}
}

func TestAddressFillsADomainBeforeTheNext(t *testing.T) {
	start := pciaddr.Address{Bus: 0xFF}
	if got := Address(start, func(a pciaddr.Address) bool { return a != start }); got.String() != "0000:08:00.0" {
		t.Errorf("after the last bus: got %v", got)
	}
	if got := Address(start, func(a pciaddr.Address) bool { return a.Domain > 0 }); got.String() != "0001:FF:00.0" {
		t.Errorf("in a full domain: got %v", got)
	}
}
