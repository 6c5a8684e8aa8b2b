package engine

import (
	"sync/atomic"
	"time"
)

// sensorLag is how long one look at the wall clock serves the dynamic readings,
// a small part of the time for which a reading holds anyway.
const sensorLag = 5 * time.Millisecond

// sensorClock spares a client that polls in a tight loop the wall clock, which
// costs more than all the rest of a call. A timer runs only after a reading.
type sensorClock struct {
	// millis is the Unix time, or 0 once it is out of date.
	millis atomic.Int64
	expiry *time.Timer
}

func newSensorClock() *sensorClock {
	c := &sensorClock{}
	c.expiry = time.AfterFunc(sensorLag, func() { c.millis.Store(0) })
	c.expiry.Stop()
	return c
}

func (c *sensorClock) read() int64 {
	if millis := c.millis.Load(); millis != 0 {
		return millis
	}
	millis := time.Now().UnixMilli()
	if c.millis.CompareAndSwap(0, millis) {
		c.expiry.Reset(sensorLag)
	}
	return millis
}

// sensorMillis returns the time of a dynamic reading, in Unix milliseconds.
func (n *Node) sensorMillis() int64 {
	if n.sensors != nil {
		return n.sensors.read()
	}
	return n.Now().UnixMilli()
}
