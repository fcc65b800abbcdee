package property

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"unsafe"

	"macrame/internal/mem"
	"macrame/property/document"
)

// index keeps the slots of a store sorted by the value at one path, then by
// slot. It is a list of sorted leaves, none of them empty.
type index struct {
	docs   *blobs
	path   []byte
	leaves []leaf
	order  []uint32 // the leaves in use
	unused []uint32
}

const leafCapacity = 255

type leaf struct {
	size    int
	entries [leafCapacity]entry
}

// entry is a document.Key without its tail, which stays in the document.
type entry struct {
	high  uint64
	slot  uint32
	low   uint16
	class document.Kind
}

func entryOf(key document.Key, slot uint32) entry {
	return entry{high: key.High, slot: slot, low: key.Low, class: key.Class}
}

func (e entry) hasTail() bool {
	return e.low == document.HasTail && (e.class == document.Text || e.class == document.Bytes)
}

// compareHeads orders entries without their tails and slots.
func compareHeads(a, b entry) int {
	if a.class != b.class {
		return int(a.class) - int(b.class)
	}
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return int(a.low) - int(b.low)
}

func keyAt(docs *blobs, path []byte, slot uint32) (document.Key, bool) {
	value, found := document.Document(docs.get(slot)).At(path)
	if !found {
		return document.Key{}, false
	}
	return value.Key()
}

// compare orders an entry against another, whose tail is given.
func (x *index) compare(e, other entry, tail []byte) int {
	order := compareHeads(e, other)
	if order == 0 && e.hasTail() {
		key, _ := keyAt(x.docs, x.path, e.slot)
		order = bytes.Compare(key.Tail, tail)
	}
	return cmp.Or(order, cmp.Compare(e.slot, other.slot))
}

// seek returns where a key and slot stand or would stand: a position in order,
// and one in that leaf, possibly its size. The index must not be empty.
func (x *index) seek(key document.Key, slot uint32) (position, at int) {
	sought := entryOf(key, slot)
	position = sort.Search(len(x.order)-1, func(i int) bool {
		return x.compare(x.leaves[x.order[i+1]].entries[0], sought, key.Tail) > 0
	})
	l := &x.leaves[x.order[position]]
	return position, sort.Search(l.size, func(i int) bool { return x.compare(l.entries[i], sought, key.Tail) >= 0 })
}

// reserve makes room for n calls of insert, with any removals between them.
func (x *index) reserve(n int) {
	// Each old leaf may split at once; any other must first be filled from half.
	splits := min(n, len(x.order)+1+n/(leafCapacity/4))
	reserve(x.docs.arena, &x.leaves, splits-len(x.unused))
	x.order = slices.Grow(x.order, splits)
}

// openLeaf puts an empty leaf at a position in order.
func (x *index) openLeaf(position int) *leaf {
	number := uint32(len(x.leaves))
	if n := len(x.unused); n > 0 {
		number, x.unused = x.unused[n-1], x.unused[:n-1]
	} else {
		x.leaves = x.leaves[:number+1]
	}
	x.order = slices.Insert(x.order, position, number)
	x.leaves[number].size = 0
	return &x.leaves[number]
}

func (x *index) closeLeaf(position int) {
	x.unused = append(x.unused, x.order[position])
	x.order = slices.Delete(x.order, position, position+1)
}

// insert enters the document that a slot now has.
func (x *index) insert(slot uint32) {
	key, ok := keyAt(x.docs, x.path, slot)
	if !ok {
		return
	}
	if len(x.order) == 0 {
		x.openLeaf(0)
	}
	position, at := x.seek(key, slot)
	l := &x.leaves[x.order[position]]
	if l.size == leafCapacity {
		const half = leafCapacity / 2
		upper := x.openLeaf(position + 1)
		l.size, upper.size = half, copy(upper.entries[:], l.entries[half:])
		if at > half {
			l, at = upper, at-half
		}
	}
	copy(l.entries[at+1:], l.entries[at:l.size])
	l.entries[at] = entryOf(key, slot)
	l.size++
}

// remove takes out the document that a slot still has.
func (x *index) remove(slot uint32) {
	key, ok := keyAt(x.docs, x.path, slot)
	if !ok {
		return
	}
	position, at := x.seek(key, slot)
	l := &x.leaves[x.order[position]]
	copy(l.entries[at:], l.entries[at+1:l.size])
	if l.size--; l.size == 0 {
		x.closeLeaf(position)
		return
	}
	x.mergeIfSparse(position)
	x.mergeIfSparse(position - 1)
}

// mergeIfSparse joins a leaf and the next if together they fill at most half of one.
func (x *index) mergeIfSparse(position int) {
	if position < 0 || position+1 >= len(x.order) {
		return
	}
	l, next := &x.leaves[x.order[position]], &x.leaves[x.order[position+1]]
	if l.size+next.size <= leafCapacity/2 {
		l.size += copy(l.entries[l.size:], next.entries[:next.size])
		x.closeLeaf(position + 1)
	}
}

func (x *index) free() { mem.Free(x.docs.arena, x.leaves) }

func (x *index) bytes() int { return len(x.leaves) * (int(unsafe.Sizeof(leaf{})) + 4) }
