//go:build !purego

package keymap

// probeHomes is probeHomesPortably with each bucket prefetched a few words ahead,
// which Go cannot express. It needs nothing beyond the first amd64 processors.
//
//go:noescape
func probeHomes(t table, secret uint64, words []uint64, homes, out []uint32, pending []uint16) int
