// Package sparse keeps state for the nodes that a search visits, at a cost that
// follows their number and not the size of the graph.
package sparse

import (
	"math"
	"math/bits"

	"macrame/internal/mem"
)

// Unset is the Value of a new record.
const Unset = math.MaxUint64

// Record is the state of one node.
type Record struct {
	key   uint32 // the node plus one; 0 in a free slot
	Tag   uint32
	Value uint64
}

// Table is a hash table of records. Once it holds a fair share of the nodes,
// its hash becomes the identity, which makes it a plain array.
type Table struct {
	arena      *mem.Arena
	slots      []Record
	multiplier uint64
	shift      uint
	room       int // inserts left before it must grow
	nodes      int
}

// NewTable returns an empty table for node numbers below nodes.
func NewTable(arena *mem.Arena, nodes int) Table {
	t := Table{arena: arena, nodes: nodes}
	t.resize(64)
	return t
}

// slot returns the node's record, or the free slot where it belongs.
func (t *Table) slot(node uint32) *Record {
	for at := uint64(node) * t.multiplier >> (t.shift & 63); ; at = (at + 1) & uint64(len(t.slots)-1) {
		if r := &t.slots[at]; r.key == node+1 || r.key == 0 {
			return r
		}
	}
}

// Find returns the node's record or nil. It is valid until the next Insert.
func (t *Table) Find(node uint32) *Record {
	if r := t.slot(node); r.key != 0 {
		return r
	}
	return nil
}

// Value returns the node's value, or Unset if it has no record.
func (t *Table) Value(node uint32) uint64 {
	if r := t.slot(node); r.key != 0 {
		return r.Value
	}
	return Unset
}

// Insert returns the node's record, which it adds if need be. The record is
// valid until the next Insert.
func (t *Table) Insert(node uint32) *Record {
	r := t.slot(node)
	if r.key == 0 {
		if t.room == 0 {
			t.resize(4 * len(t.slots))
			r = t.slot(node)
		}
		t.room--
		*r = Record{key: node + 1, Value: Unset}
	}
	return r
}

func (t *Table) resize(size int) {
	old := t.slots
	if 4*size >= t.nodes {
		size, t.multiplier, t.shift, t.room = t.nodes, 1, 0, t.nodes
	} else {
		const golden = 0x9e3779b97f4a7c15
		t.multiplier, t.shift, t.room = golden, uint(64-bits.TrailingZeros(uint(size))), size/2
	}
	t.slots = mem.Make[Record](t.arena, size)
	for _, r := range old {
		if r.key != 0 {
			*t.slot(r.key - 1) = r
			t.room--
		}
	}
	mem.Free(t.arena, old)
}
