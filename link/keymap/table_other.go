//go:build !amd64 || purego

package keymap

func probeHomes(t table, _ uint64, words []uint64, homes, out []uint32, pending []uint16) int {
	return probeHomesPortably(t, words, homes, out, pending)
}
