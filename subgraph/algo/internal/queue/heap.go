// Package queue holds the priority queues of the graph searches.
//
// Keys are the bits of non-negative floats, which order as the floats do.
package queue

import (
	"math/bits"

	"macrame/internal/mem"
)

// Entry is a queued node. Entries order by key, then by tie, then by node.
type Entry struct {
	Key  uint64
	Node uint32
	Tie  uint32
}

// ranked is an Entry as one 128-bit number.
type ranked struct{ high, low uint64 }

func (r ranked) entry() Entry { return Entry{r.high, uint32(r.low), uint32(r.low >> 32)} }

// before is 1 if r comes first and 0 otherwise. It does not branch.
func (r ranked) before(other ranked) uint64 {
	_, borrow := bits.Sub64(r.low, other.low, 0)
	_, borrow = bits.Sub64(r.high, other.high, borrow)
	return borrow
}

// Heap gives out entries in exact order. With only Arena set, it is empty.
type Heap struct {
	Arena   *mem.Arena
	entries []ranked
}

// Len returns the number of entries.
func (h *Heap) Len() int { return len(h.entries) }

// Clear removes every entry.
func (h *Heap) Clear() { h.entries = h.entries[:0] }

// Top returns the first entry of a heap that is not empty.
func (h *Heap) Top() Entry { return h.entries[0].entry() }

// Push adds an entry.
func (h *Heap) Push(e Entry) {
	n := len(h.entries)
	if n == cap(h.entries) {
		h.entries = mem.Grow(h.Arena, h.entries, 32)
	}
	h.entries = h.entries[:n+1]
	raise(h.entries, n, ranked{e.Key, uint64(e.Tie)<<32 | uint64(e.Node)})
}

// Pop removes and returns the first entry of a heap that is not empty.
func (h *Heap) Pop() Entry {
	entries, last := h.entries, len(h.entries)-1
	top, hole := entries[0], 0
	// The hole sinks all the way, which takes no unpredictable branch, and the
	// last entry seldom has far to rise from there.
	for child := 1; child < last; child = 2*hole + 1 {
		child += int(entries[child+1].before(entries[child]))
		entries[hole], hole = entries[child], child
	}
	raise(entries, hole, entries[last])
	h.entries = h.entries[:last]
	return top.entry()
}

// raise puts r in the hole, or as far above it as r belongs.
func raise(entries []ranked, hole int, r ranked) {
	for hole > 0 {
		parent := (hole - 1) >> 1
		if r.before(entries[parent]) == 0 {
			break
		}
		entries[hole], hole = entries[parent], parent
	}
	entries[hole] = r
}
