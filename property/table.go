package property

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"macrame/internal/mem"
)

// table is a hash table of numbers whose keys live with its owner, who compares
// them. It probes linearly and closes the gap of a removal, so churn leaves no
// tombstones. No answer depends on its order, so its hashes can be seeded.
type table struct {
	cells []uint64 // hash<<32 | number+1, or 0
	count int
}

var textSeed, numberSeed = maphash.MakeSeed(), rand.Uint64()

func hashText(text string) uint32 { return uint32(maphash.String(textSeed, text)) }

func hashNumber(number uint64) uint32 {
	const odd = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(number^numberSeed, odd)
	return uint32((high ^ low) * odd >> 32)
}

func (t *table) home(hash uint32) int { return int(uint64(hash) * uint64(len(t.cells)) >> 32) }

func (t *table) after(at int) int {
	if at+1 == len(t.cells) {
		return 0
	}
	return at + 1
}

// candidate returns the first number under hash from cell at on, and the cell
// to go on from. The table must not be empty.
func (t *table) candidate(hash uint32, at int) (number uint32, next int, ok bool) {
	for {
		cell := t.cells[at]
		if at = t.after(at); cell == 0 || uint32(cell>>32) == hash {
			return uint32(cell) - 1, at, cell != 0
		}
	}
}

// reserve makes room for n calls of insert.
func (t *table) reserve(arena *mem.Arena, n int) {
	if 4*(t.count+n) >= 3*len(t.cells) {
		t.resize(arena, 2*(t.count+n)+8)
	}
}

func (t *table) resize(arena *mem.Arena, size int) {
	old := t.cells
	t.cells = mem.Make[uint64](arena, size)
	for _, cell := range old {
		if cell != 0 {
			t.place(cell)
		}
	}
	discard(arena, old)
}

func (t *table) insert(hash, number uint32) {
	t.place(uint64(hash)<<32 | uint64(number+1))
	t.count++
}

func (t *table) place(cell uint64) {
	at := t.home(uint32(cell >> 32))
	for t.cells[at] != 0 {
		at = t.after(at)
	}
	t.cells[at] = cell
}

// remove takes out a number that is there.
func (t *table) remove(hash, number uint32) {
	gap := t.home(hash)
	for uint32(t.cells[gap]) != number+1 {
		gap = t.after(gap)
	}
	for at := t.after(gap); t.cells[at] != 0; at = t.after(at) {
		// A cell moves back unless its home lies, cyclically, in (gap, at].
		if home := t.home(uint32(t.cells[at] >> 32)); uint(at-home) >= uint(at-gap) {
			t.cells[gap], gap = t.cells[at], at
		}
	}
	t.cells[gap] = 0
	t.count--
}
