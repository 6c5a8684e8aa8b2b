//go:build !js

// Package install tests each way of getting Boardsmith, on copies of the
// working tree and with no network.
//
// Go's build cache keeps that quick, since with -trimpath it does not matter
// where a copy is. The page is compressed at Brotli's quick setting.
package install
