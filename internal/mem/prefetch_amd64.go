//go:build !purego

package mem

// Prefetch asks the processor to start loading the bytes of data at these
// offsets. An offset outside data does no harm.
//
//go:noescape
func Prefetch(data []byte, offsets []int)
