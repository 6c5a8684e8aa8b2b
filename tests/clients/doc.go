// Package clients tests the native library from outside, as its users meet it:
// from C, under NVIDIA's nvidia-smi, and through the Go and Python bindings.
package clients
