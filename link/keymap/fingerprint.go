package keymap

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A text of up to exactBytes is its own fingerprint, with its length in the top
// byte. A longer one has a hash with the top bit set, and must be compared too.
const (
	exactBytes = 7
	inexact    = 1 << 63
)

// secrets differ in each process, so no list of keys collides by design. No
// result depends on them, and no hash is ever stored.
var secrets = [4]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// wordAt returns the 8 bytes at an offset, which the caller knows to be inside text.
func wordAt(text []byte, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(text)), offset))[:])
}

// fingerprints fills words from texts, and reports whether any is inexact.
func fingerprints(words []uint64, texts [][]byte) (hashed bool) {
	words = words[:len(texts)]
	for i, text := range texts {
		n := len(text)
		var hash uint64
		switch {
		case n <= exactBytes:
			words[i] = head(text) | uint64(n)<<56
			continue
		case n <= 16:
			hash = fold(wordAt(text, 0)^secrets[0], wordAt(text, n-8)^secrets[1])
		case n <= 32:
			hash = fold(wordAt(text, 0)^secrets[0], wordAt(text, 8)^secrets[1]) ^ fold(wordAt(text, n-16)^secrets[2], wordAt(text, n-8)^secrets[3])
		default:
			hash = xxh3.HashSeed(text, secrets[0])
		}
		words[i], hashed = (hash+uint64(n))|inexact, true
	}
	return hashed
}

// head returns a text of up to 7 bytes as a little-endian number.
func head(text []byte) (word uint64) {
	if cap(text) >= 8 {
		return binary.LittleEndian.Uint64(text[:8]) & (1<<(8*len(text)&63) - 1)
	}
	for i, c := range text {
		word |= uint64(c) << (8 * i)
	}
	return word
}
