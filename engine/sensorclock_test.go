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
