package queue

import (
	"math/bits"

	"macrame/internal/mem"
)

// Nodes is a set of node numbers that gives out its smallest. It is a bitmap
// under summaries, in which a bit says that a word of the level below is not 0.
type Nodes struct{ levels [][]uint64 }

// NewNodes returns an empty set for numbers below n.
func NewNodes(arena *mem.Arena, n int) Nodes {
	var levels [][]uint64
	for len(levels) == 0 || n > 1 {
		n = max((n+63)/64, 1)
		levels = append(levels, mem.Make[uint64](arena, n))
	}
	return Nodes{levels}
}

// Push adds a node.
func (s Nodes) Push(node uint32) {
	for _, level := range s.levels {
		level[node>>6] |= 1 << (node & 63)
		node >>= 6
	}
}

// Pop removes and returns the smallest node, if there is any.
func (s Nodes) Pop() (node uint32, ok bool) {
	top := len(s.levels) - 1
	if s.levels[top][0] == 0 {
		return 0, false
	}
	for i := top; i >= 0; i-- {
		node = node<<6 | uint32(bits.TrailingZeros64(s.levels[i][node]))
	}
	at := node
	for _, level := range s.levels {
		at >>= 6
		if level[at] &= level[at] - 1; level[at] != 0 {
			break
		}
	}
	return node, true
}
