package bits

import (
	"math/bits"
	"slices"
)

// Bit is the value, Zero or One, that a search looks for.
type Bit uint8

// The two bits.
const (
	Zero Bit = iota
	One
)

// flip returns what to XOR a word with to turn its b bits into ones.
func (b Bit) flip() uint64 { return uint64(b) - 1 }

const (
	sampleShift  = 12 // a root of the sample tree covers 4,096 ranks
	branchShift  = 4  // a branch cuts its ranks in 16
	isBranch     = 1 << 31
	leafGroups   = 128
	searchStride = 16
)

// sampleTree says near which group the bit of a given rank lies.
//
// It starts with one entry for every 4,096 ranks. Where those lie within
// leafGroups groups, the entry is the first of the groups. Elsewhere it is
// isBranch plus the index of 16 entries of the same kind, each for a sixteenth
// of the ranks. So a lookup takes at most three branches and a search of
// bounded length however skewed the vector is, and since each branch spans
// many bits, all of them together add under 0.6% to its size.
type sampleTree []uint32

// groupNear returns a group less than leafGroups before that of a rank.
func (t sampleTree) groupNear(rank int) int {
	entry := t[rank>>sampleShift]
	for shift := sampleShift - branchShift; entry >= isBranch; shift -= branchShift {
		entry = t[int(entry-isBranch)+rank>>(shift&63)&(1<<branchShift-1)]
	}
	return int(entry)
}

func (v *Vector) sample(bit Bit) sampleTree {
	total := v.total(bit)
	tree := make(sampleTree, (total+1<<sampleShift-1)>>sampleShift)
	// fill sets the entries from index on, for the ranks [rank, end), searching from group g.
	var fill func(index, rank, end, shift, g int)
	fill = func(index, rank, end, shift, g int) {
		for ; rank < end; index, rank = index+1, rank+1<<shift {
			stop := min(rank+1<<shift, end)
			g = v.findGroup(bit, rank, g)
			tree[index] = uint32(g)
			if far := g + leafGroups; far < len(v.groups) && v.before(bit, far) < stop {
				branch := len(tree)
				tree[index] = isBranch | uint32(branch)
				tree = append(tree, make(sampleTree, 1<<branchShift)...)
				fill(branch, rank, stop, shift-branchShift, g)
			}
		}
	}
	fill(0, 0, total, sampleShift, 0)
	return slices.Clone(tree)
}

func (v *Vector) total(bit Bit) int {
	if bit == One {
		return v.ones
	}
	return v.size - v.ones
}

// before returns how many of a bit precede group g. Padding counts as zeros.
func (v *Vector) before(bit Bit, g int) int {
	flip := int(bit.flip())
	return int(v.groups[g].before) ^ flip + (g*groupBits+1)&flip
}

// findGroup returns the group, g or a later one, that holds the bit of a rank.
func (v *Vector) findGroup(bit Bit, rank, g int) int {
	for v.before(bit, g+searchStride) <= rank {
		g += searchStride
	}
	g += 8 & atMost(v.before(bit, g+8), rank)
	g += 4 & atMost(v.before(bit, g+4), rank)
	g += 2 & atMost(v.before(bit, g+2), rank)
	return g + 1&atMost(v.before(bit, g+1), rank)
}

// atMost returns all ones if a <= b, else 0. Searches step by such masks, since
// a branch on random ranks is mispredicted half the time.
func atMost(a, b int) int { return (a - b - 1) >> 63 }

// Select returns the position of the bit of the given value that has rank
// others like it before it, or -1 if there are not that many.
func (v *Vector) Select(bit Bit, rank int) int {
	if uint(rank) >= uint(v.total(bit)) {
		return -1
	}
	if accelerated {
		one := [1]uint32{uint32(rank)}
		othersEachBMI2(v, v.samples[bit], bit.flip(), None, one[:], one[:])
		return rank + int(one[0])
	}
	block, rest := v.findBlock(bit, rank)
	return block*blockBits + selectInBlock((*[blockWords]uint64)(v.words[block*blockWords:]), bit.flip(), rest)
}

// SelectFrom is Select for a bit that is known to be the first of its value at
// or after a position. It is quicker where the two are close.
func (v *Vector) SelectFrom(bit Bit, rank, position int) int {
	if ahead := (v.words[position>>6] ^ bit.flip()) >> (position & 63); ahead != 0 {
		return position + bits.TrailingZeros64(ahead)
	}
	return v.Select(bit, rank)
}

// findBlock returns the block that holds the bit of a rank, and its rank there.
func (v *Vector) findBlock(bit Bit, rank int) (block, rest int) {
	g := v.findGroup(bit, rank, v.samples[bit].groupNear(rank))
	rank -= v.before(bit, g)

	const lanes, laneTops = 0x0001_0001_0001_0001, 0x8000_8000_8000_8000
	counts := v.groups[g].spread()
	if bit == Zero {
		counts = blockBits*0x0003_0002_0001_0000 - counts
	}
	reached := (uint64(rank)*lanes | laneTops - counts) & laneTops
	block = int(reached>>15*lanes>>48) - 1
	return 4*g + block, rank - int(counts>>(16*block&63)&0xffff)
}

func selectInBlock(words *[blockWords]uint64, flip uint64, rank int) int {
	count := func(i int) int { return bits.OnesCount64(words[i&7] ^ flip) }
	half := count(0) + count(1) + count(2) + count(3)
	past := atMost(half, rank)
	at, rank := 4&past, rank-half&past
	half = count(at) + count(at+1)
	past = atMost(half, rank)
	at, rank = at+2&past, rank-half&past
	half = count(at)
	past = atMost(half, rank)
	at, rank = at+1&past, rank-half&past
	return 64*at + selectInWord(words[at&7]^flip, rank)
}

// selectInWord finds the byte by comparing all eight running counts at once
// (Vigna, "Broadword implementation of rank/select queries").
func selectInWord(word uint64, rank int) int {
	const lanes, laneTops = 0x0101010101010101, 0x8080808080808080
	counts := word - word>>1&0x5555555555555555
	counts = counts&0x3333333333333333 + counts>>2&0x3333333333333333
	counts = (counts + counts>>4) & 0x0f0f0f0f0f0f0f0f * lanes
	passed := (uint64(rank)*lanes | laneTops - counts) & laneTops
	shift := passed >> 7 * lanes >> 53 & 56
	rank -= int(counts << 8 >> shift & 0xff)
	return int(shift) + rank + int(zerosInByte[byte(word>>shift)][rank&7])
}
