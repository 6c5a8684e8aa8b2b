// Package differential holds engine/smi to NVIDIA's nvidia-smi 550, which it
// runs over the project's library, and to captures of later releases.
package differential
