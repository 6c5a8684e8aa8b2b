package engine

import (
	"testing"
	"time"
)

func TestSensorClockKeepsUpWithTheWallClock(t *testing.T) {
	clock := newSensorClock()
	for range 3 {
		now := time.Now().UnixMilli()
		for deadline := time.Now().Add(time.Minute); clock.read() <= now; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the clock has stopped")
			}
		}
		if read, wall := clock.read(), time.Now().UnixMilli(); read > wall {
			t.Errorf("read %d at %d", read, wall)
		}
	}
}

func TestAMemoGivesBackOnlyWhatFits(t *testing.T) {
	const now = 1_800_000_000_000
	for _, c := range []struct {
		millis int64
		value  uint32
		kept   bool
	}{{now, 700_000, true}, {now, 0, true}, {now, 1 << memoValueBits, false}, {-1, 5, false}, {1 << 50, 5, false}} {
		var m memo
		m.put(c.millis, c.value)
		if value, ok := m.get(c.millis); ok != c.kept || ok && value != c.value {
			t.Errorf("%+v: got %d, %t", c, value, ok)
		}
		for _, other := range []int64{0, c.millis + 1} {
			if _, ok := m.get(other); ok {
				t.Errorf("%+v is also given for %d", c, other)
			}
		}
	}
}
