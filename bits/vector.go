// Package bits holds two succinct structures: a bit vector with constant-time
// rank and select, and an array of bit-packed integers.
//
// Both are immutable once filled and safe to read from any goroutine. Like a
// slice, they panic on an index out of range.
package bits

import (
	"context"
	"math"
	"math/bits"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	blockWords = 8
	blockBits  = 64 * blockWords
	groupBits  = 4 * blockBits
)

// Vector is a sequence of bits, least significant first in each word, with a
// directory that adds about 4% to its size.
type Vector struct {
	words      []uint64
	size, ones int
	// groups runs on past the last bit, so that a search needs no bounds.
	groups  []group
	samples [2]sampleTree // of the zeros and of the ones
}

// group is the rank directory of 2,048 bits, which are four blocks.
type group struct {
	before uint32 // ones before the group
	within uint32 // ones before its blocks 1, 2 and 3, in 10, 11 and 11 bits
}

// onesBefore returns the ones of the group that precede one of its blocks.
func (g group) onesBefore(block int) int {
	return int(g.spread() >> (16 * block & 63) & 0xffff)
}

// spread returns the ones before each of the four blocks in 16-bit lanes.
func (g group) spread() uint64 {
	within := uint64(g.within)
	return within&0x3ff<<16 | within>>10&0x7ff<<32 | within>>21<<48
}

// WordsFor returns how many words NewVector wants for size bits: whole blocks
// of 512 bits.
func WordsFor(size int) int { return par.Blocks(size, blockBits) * blockWords }

// NewVector indexes the first size bits of words, which it keeps. There must
// be WordsFor(size) words, with no bit set past size, and fewer than 2³² of
// either bit.
func NewVector(ctx context.Context, words []uint64, size int) (*Vector, error) {
	if size < 0 || size > 2*math.MaxUint32 || len(words) != WordsFor(size) {
		return nil, fault.New(fault.InvalidValue, "%d words are not those of a vector of %d bits", len(words), size)
	}
	for i := size / 64; i < len(words); i++ {
		if words[i]>>max(size-64*i, 0) != 0 {
			return nil, fault.New(fault.InvalidValue, "a bit is set past the end of a vector of %d bits", size)
		}
	}
	v := &Vector{words: words, size: size}
	if err := v.countGroups(ctx); err != nil {
		return nil, err
	}
	if max(v.ones, size-v.ones) > math.MaxUint32 {
		return nil, fault.New(fault.Limit, "a bit vector holds fewer than 2^32 ones and fewer than 2^32 zeros")
	}
	v.samples = [2]sampleTree{v.sample(Zero), v.sample(One)}
	return v, ctx.Err()
}

func (v *Vector) countGroups(ctx context.Context) error {
	filled := par.Blocks(v.size, groupBits)
	v.groups = mem.Make[group](mem.Of(ctx), filled+searchStride)
	err := par.For(ctx, filled, 1024, func(_, lo, hi int) {
		for g := lo; g < hi; g++ {
			var upTo [4]uint32
			ones := 0
			for block := range upTo {
				if at := (4*g + block) * blockWords; at < len(v.words) {
					ones += Count(v.words[at : at+blockWords])
				}
				upTo[block] = uint32(ones)
			}
			v.groups[g] = group{before: upTo[3], within: upTo[0] | upTo[1]<<10 | upTo[2]<<21}
		}
	})
	for g := range v.groups {
		own := int(v.groups[g].before)
		v.groups[g].before = uint32(v.ones)
		v.ones += own
	}
	return err
}

// Len returns the number of bits.
func (v *Vector) Len() int { return v.size }

// Ones returns the number of set bits.
func (v *Vector) Ones() int { return v.ones }

// Words returns the words that the vector was made from. Do not change them.
func (v *Vector) Words() []uint64 { return v.words }

// Footprint returns the bytes that the words and the directory take.
func (v *Vector) Footprint() int {
	return 8*len(v.words) + 8*len(v.groups) + 4*len(v.samples[Zero]) + 4*len(v.samples[One])
}

// Rank returns the number of ones before a position in [0, Len()].
func (v *Vector) Rank(position int) int {
	g, block := v.groups[position/groupBits], position/blockBits
	ones := int(g.before) + g.onesBefore(block%4) + Count(v.words[block*blockWords:position/64])
	if rest := position % 64; rest > 0 {
		ones += bits.OnesCount64(v.words[position/64] << (64 - rest))
	}
	return ones
}

// TestEach sets bit i of out to the bit at positions[i], which is 0 past the end.
func (v *Vector) TestEach(positions []uint32, out []uint64) {
	words, done := v.words, 0
	if whole := len(positions) / 64; accelerated && whole > 0 {
		testEachAVX2(words, positions, out[:whole])
		done = 64 * whole
	}
	for at := done; at < len(positions); at += 64 {
		var found uint64
		for i, position := range positions[at:min(at+64, len(positions))] {
			if word := int(position / 64); word < len(words) {
				found |= words[word] >> (position % 64) & 1 << (i & 63)
			}
		}
		out[at/64] = found
	}
}
