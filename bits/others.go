package bits

import (
	"math/bits"
	"slices"
)

// zerosInByte[b][i] is the number of zeros below the i-th one of the byte b.
var zerosInByte = func() (table [256][8]uint32) {
	for b := range table {
		for i, rest := 0, uint8(b); rest != 0; i, rest = i+1, rest&(rest-1) {
			table[b][i] = uint32(bits.TrailingZeros8(rest) - i)
		}
	}
	return table
}()

// Others returns how many bits of the other value precede the bit of a rank,
// which must exist. In a unary code that is the value of the rank-th item.
func (v *Vector) Others(bit Bit, rank int) uint32 { return uint32(v.Select(bit, rank) - rank) }

// OthersRun sets out[i] to Others(bit, first+i).
func (v *Vector) OthersRun(bit Bit, first int, out []uint32) {
	flip := bit.flip()
	for len(out) > 0 {
		// An empty word may begin a gap of any length, so decoding stops
		// there and a select leaps over it.
		position := v.Select(bit, first)
		at, skipped := position>>6, position&63
		word := (v.words[at] ^ flip) >> skipped << skipped
		for word != 0 {
			others := uint32(64*at - first)
			var n int
			if len(out) >= 64 {
				n = decodeWord(word, others, (*[64]uint32)(out))
			} else {
				var last [64]uint32
				n = copy(out, last[:decodeWord(word, others, &last)])
			}
			if first, out, at = first+n, out[n:], at+1; len(out) == 0 {
				return
			}
			word = v.words[at] ^ flip
		}
	}
}

// decodeWord writes, for each one of word, base plus the zeros below it, and
// returns how many ones there are. The rest of out is overwritten with junk.
func decodeWord(word uint64, base uint32, out *[64]uint32) int {
	if accelerated {
		return decodeWordAVX2(word, base, &zerosInByte, out)
	}
	n := 0
	for range 8 {
		zeros := &zerosInByte[byte(word)]
		to := (*[8]uint32)(out[n:])
		to[0], to[1], to[2], to[3] = base+zeros[0], base+zeros[1], base+zeros[2], base+zeros[3]
		to[4], to[5], to[6], to[7] = base+zeros[4], base+zeros[5], base+zeros[6], base+zeros[7]
		ones := bits.OnesCount8(byte(word))
		n, base, word = n+ones, base+uint32(8-ones), word>>8
	}
	return n
}

const (
	eachBatch = 128
	// Decoding this many consecutive ranks costs about as much as one select.
	selectCost = 48
)

// OthersEach sets out[i] to Others(bit, ranks[i]), or to None if there is no
// such bit. Ranks that ascend in small steps cost least. out may be ranks itself.
func (v *Vector) OthersEach(bit Bit, ranks, out []uint32) {
	var window []uint32
	for len(ranks) > 0 {
		n := min(eachBatch, len(ranks))
		done, low, high := 0, int(ranks[0]), int(ranks[n-1])
		if low <= high && high-low < selectCost*(n-1) && high < v.total(bit) {
			window = slices.Grow(window[:0], high-low+1)[:high-low+1]
			v.OthersRun(bit, low, window)
			done = readWindow(window, uint32(low), ranks[:n], out)
		}
		v.selectEach(bit, ranks[done:n], out[done:n])
		ranks, out = ranks[n:], out[n:]
	}
}

// readWindow answers ranks from a window that starts at rank low, up to the
// first that lies outside it, and returns how many it answered.
func readWindow(window []uint32, low uint32, ranks, out []uint32) int {
	out = out[:len(ranks)]
	for i, rank := range ranks {
		at := int(rank - low)
		if at >= len(window) {
			return i
		}
		out[i] = window[at]
	}
	return len(ranks)
}

func (v *Vector) selectEach(bit Bit, ranks, out []uint32) {
	total := uint32(v.total(bit))
	if accelerated {
		othersEachBMI2(v, v.samples[bit], bit.flip(), total, ranks, out)
		return
	}
	for i, rank := range ranks {
		if out[i] = None; rank < total {
			out[i] = v.Others(bit, int(rank))
		}
	}
}
