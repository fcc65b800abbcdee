package community

import (
	"math"

	"macrame/internal/mem"
)

// none is no node and no label.
const none = math.MaxUint32

// tally sums the weights of a list by label.
//
// It works in short passes, and reads four labels before it writes four sums:
// many processors hold back a load until the address of every earlier store
// is known, which makes one fused loop three times slower.
type tally[W weight] struct {
	// Sums count from base, which passes them all at each begin, so none needs clearing.
	sums       []W
	base, next uint64
	gathered   []uint32
	work       int // the entries gathered
	arena      *mem.Arena
	ones       [runLength]W // also keeps workers' tallies on separate cache lines
}

// begin starts afresh, for weights that come to at most limit.
func (t *tally[W]) begin(limit W) {
	t.base, t.next = t.next, t.next+uint64(limit)
	if top := W(t.next); top < 0 || uint64(top) != t.next {
		clear(t.sums)
		t.base, t.next = 0, uint64(limit)
	}
}

// gather returns the labels of the nodes, valid until its next call.
func (t *tally[W]) gather(nodes, labels []uint32) []uint32 {
	if len(nodes) > cap(t.gathered) {
		t.gathered = mem.Grow(t.arena, t.gathered, len(nodes))
	}
	t.work += len(nodes)
	gathered := t.gathered[:len(nodes)]
	for i, node := range nodes {
		gathered[i] = labels[node]
	}
	return gathered
}

// add counts each weight under its label.
func (t *tally[W]) add(labels []uint32, weights []W) {
	sums, base := t.sums, W(t.base)
	if weights == nil {
		for ; len(labels) >= 4; labels = labels[4:] {
			a, b, c, d := &sums[labels[0]], &sums[labels[1]], &sums[labels[2]], &sums[labels[3]]
			bump(a, base, 1)
			bump(b, base, 1)
			bump(c, base, 1)
			bump(d, base, 1)
		}
		for _, label := range labels {
			bump(&sums[label], base, 1)
		}
		return
	}
	for ; len(labels) >= 4 && len(weights) >= 4; labels, weights = labels[4:], weights[4:] {
		a, b, c, d := &sums[labels[0]], &sums[labels[1]], &sums[labels[2]], &sums[labels[3]]
		bump(a, base, weights[0])
		bump(b, base, weights[1])
		bump(c, base, weights[2])
		bump(d, base, weights[3])
	}
	for i, label := range labels {
		bump(&sums[label], base, weights[i])
	}
}

func bump[W weight](sum *W, base, weight W) { *sum = max(*sum, base) + weight }

// take returns the sum under a label and zeroes it.
func (t *tally[W]) take(label uint32) W {
	base := W(t.base)
	sum := max(t.sums[label], base) - base
	t.sums[label] = base
	return sum
}

// weightOf returns the summed weight of the entries that hold a label.
func weightOf[W weight](label uint32, labels []uint32, weights []W) (sum W) {
	if weights == nil {
		for _, other := range labels {
			sum += W(oneIf(other == label))
		}
		return sum
	}
	weights = weights[:len(labels)]
	for i, other := range labels {
		sum += weights[i] & -W(oneIf(other == label))
	}
	return sum
}

// oneIf compiles without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
