package mem

import "unsafe"

// Cast views values as elements of another type, dropping a partial last one.
// Neither type may hold pointers.
func Cast[To, From any](values []From) []To {
	var to To
	var from From
	n := len(values) * int(unsafe.Sizeof(from)) / int(unsafe.Sizeof(to))
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&values[0])), n)
}

// Bytes views values as their bytes.
func Bytes[T any](values []T) []byte { return Cast[byte](values) }
