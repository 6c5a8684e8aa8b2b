// Package nvml holds NVML's enums, structs and return codes in pure Go.
//
// Names and layouts are those of github.com/NVIDIA/go-nvml, which needs cgo
// and so cannot be built for WebAssembly. Structs that hold a C handle are
// left out; the engine has its own types for those.
package nvml

import "strconv"

//go:generate go run ./internal/gen

// String returns the code's name, such as "ERROR_NOT_SUPPORTED".
func (r Return) String() string {
	if name := returnName(r); name != "" {
		return name
	}
	return "Return(" + strconv.Itoa(int(r)) + ")"
}

// Text reads a NUL-terminated C string from one of the structs' fixed buffers.
func Text[T int8 | uint8](buffer []T) string {
	text := make([]byte, 0, len(buffer))
	for _, c := range buffer {
		if c == 0 {
			break
		}
		text = append(text, byte(c))
	}
	return string(text)
}

// SetText fills a fixed buffer with text and a terminating NUL, cutting text
// short if it does not fit.
func SetText[T int8 | uint8](buffer []T, text string) {
	clear(buffer)
	for i := range min(len(text), len(buffer)-1) {
		buffer[i] = T(text[i])
	}
}
