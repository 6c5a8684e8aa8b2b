// Package simtime holds what the fronts agree on about a stopped clock.
package simtime

import (
	"strconv"
	"strings"
	"time"
)

// Start is when the driver loads where only an uptime is given.
func Start() time.Time { return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC) }

// Parse reads a time in RFC 3339 form or in Unix seconds.
func Parse(text string) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, strings.TrimSpace(text)); err == nil {
		return at, nil
	}
	return ParseUnix(text)
}

// ParseUnix reads a time in Unix seconds.
func ParseUnix(text string) (time.Time, error) {
	seconds, err := strconv.ParseInt(strings.TrimSpace(text), 10, 40)
	if err != nil {
		return time.Time{}, err
	}
	return time.Unix(seconds, 0), nil
}
