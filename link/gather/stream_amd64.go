//go:build !purego

package gather

// streamWords sets out[i] to values[rows[i]] with stores that bypass the cache,
// which saves reading the memory that they overwrite. It takes rows in pairs,
// stops at one past the end, and returns how many it has done. That is none
// unless out starts on a multiple of 16 bytes.
//
//go:noescape
func streamWords(out, values []uint64, rows []uint32) int
