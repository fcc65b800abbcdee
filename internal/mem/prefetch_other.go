//go:build !amd64 || purego

package mem

// Prefetch is a hint that this platform does without.
func Prefetch(data []byte, offsets []int) {}
