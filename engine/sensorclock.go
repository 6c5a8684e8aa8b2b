package engine

import (
	"sync/atomic"
	"time"
)

// sensorLag is how long one look at the wall clock serves the dynamic readings,
// a small part of the time for which a reading holds anyway.
const sensorLag = 5 * time.Millisecond

// sensorClock caches the wall clock for dynamic readings, because reading it costs
// more than all the rest of a call. Its timer runs only after a reading.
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
	if millis := n.options.SensorMillis; millis != nil {
		return millis.Load()
	}
	if n.sensors != nil {
		return n.sensors.read()
	}
	return n.Now().UnixMilli()
}

// memo remembers a reading and its time in one word, so that it needs no lock.
// It forgets a value or a time that does not fit.
type memo struct{ word atomic.Uint64 }

const memoValueBits = 22

func (m *memo) get(millis int64) (value uint32, ok bool) {
	word := m.word.Load()
	return uint32(word & (1<<memoValueBits - 1)), word != 0 && int64(word>>memoValueBits) == millis
}

// put returns the value.
func (m *memo) put(millis int64, value uint32) uint32 {
	if value>>memoValueBits == 0 && uint64(millis)>>(64-memoValueBits) == 0 {
		m.word.Store(uint64(millis)<<memoValueBits | uint64(value))
	}
	return value
}
