package bits

import (
	"math/bits"
	"unsafe"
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
	n := 0
	for range 8 {
		// Sums wrap around, so each takes an addition of its own.
		zeros := &zerosInByte[byte(word)]
		to := (*[8]uint32)(unsafe.Add(unsafe.Pointer(out), 4*n))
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
	selectCost = 32
)

// OthersEach sets out[i] to Others(bit, ranks[i]), or to None if there is no
// such bit. Ranks that lie close together cost least. out may be ranks itself.
func (v *Vector) OthersEach(bit Bit, ranks, out []uint32) {
	total := uint32(v.total(bit))
	var window *[eachBatch * selectCost]uint32
	for len(ranks) > 0 {
		batch := ranks[:min(eachBatch, len(ranks))]
		low, high := None, uint32(0)
		for _, rank := range batch {
			low, high = min(low, rank), max(high, rank)
		}
		if high < total && int(high-low) < selectCost*len(batch) {
			if window == nil {
				window = new([eachBatch * selectCost]uint32)
			}
			v.OthersRun(bit, int(low), window[:high-low+1])
			for i, rank := range batch {
				out[i] = window[rank-low]
			}
		} else {
			v.selectEach(bit, batch, out)
		}
		ranks, out = ranks[len(batch):], out[len(batch):]
	}
}

// selectEach works in two passes, whose short steps the processor overlaps.
func (v *Vector) selectEach(bit Bit, ranks, out []uint32) {
	var found [eachBatch]struct{ block, rest int }
	total, flip := uint32(v.total(bit)), bit.flip()
	for i, rank := range ranks {
		if rank < total {
			found[i].block, found[i].rest = v.findBlock(bit, int(rank))
		}
	}
	for i, rank := range ranks {
		out[i] = None
		if at := found[i]; rank < total {
			words := (*[blockWords]uint64)(v.words[at.block*blockWords:])
			out[i] = uint32(at.block*blockBits+selectInBlock(words, flip, at.rest)) - rank
		}
	}
}
