//go:build !amd64 || purego

package gather

// streamWords leaves all rows to the portable loop.
func streamWords(_, _ []uint64, _ []uint32) int { return 0 }
