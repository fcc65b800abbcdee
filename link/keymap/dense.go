package keymap

import (
	"context"
	"math"
	"math/bits"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// extent is what one pass learns of a column of numbers.
type extent struct {
	low, high uint64 // flipped, so that they order as unsigned
	keys      int    // rows that hold one
	foreign   bool
	// sorted keys never fall from one to the next, and strict ones always rise.
	sorted, strict bool
}

var noExtent = extent{low: math.MaxUint64, sorted: true, strict: true}

// then returns the extent of e's keys followed by next's.
func (e extent) then(next extent) extent {
	apart := e.keys == 0 || next.keys == 0
	return extent{
		low: min(e.low, next.low), high: max(e.high, next.high), keys: e.keys + next.keys, foreign: e.foreign || next.foreign,
		sorted: e.sorted && next.sorted && (apart || e.high <= next.low),
		strict: e.strict && next.strict && (apart || e.high < next.low),
	}
}

// within reports whether there are keys, and a range of size values holds them.
func (e extent) within(size int) bool { return e.keys > 0 && e.high-e.low < uint64(size) }

func (e extent) size() int { return int(e.high-e.low) + 1 }

func extentOf(b *block, flip uint64) extent {
	e := noExtent
	words := b.keyed()
	if e.keys, e.foreign = len(words), len(b.foreign) > 0; e.keys == 0 {
		return e
	}
	low, high := words[0]^flip, words[0]^flip
	repeats, rest := 0, words[1:]
	for ; len(rest) > 0 && rest[0]^flip >= high; rest = rest[1:] {
		repeats += one(rest[0]^flip == high)
		high = rest[0] ^ flip
	}
	for _, word := range rest {
		low, high = min(low, word^flip), max(high, word^flip)
	}
	e.low, e.high, e.sorted, e.strict = low, high, len(rest) == 0, len(rest)+repeats == 0
	return e
}

// measure returns the extent of a column. It may stop early, with the extent of
// a part, once enough returns true for that part.
func (r *reader) measure(ctx context.Context, enough func(extent) bool) (extent, error) {
	parts := make([]extent, par.Blocks(r.Len(), taskRows))
	err := par.Try(ctx, r.Len(), taskRows, func(_, lo, hi int) error {
		part := noExtent
		err := r.each(lo, hi, func(b *block) error {
			part = part.then(extentOf(b, r.to.flip()))
			return nil
		})
		if parts[lo/taskRows] = part; err == nil && enough != nil && enough(part) {
			return measured{part}
		}
		return err
	})
	if early, ok := err.(measured); ok { //nolint:errorlint // never wrapped
		return early.extent, nil
	}
	whole := noExtent
	for _, part := range parts {
		whole = whole.then(part)
	}
	return whole, err
}

// measured ends a parallel loop early.
type measured struct{ extent }

func (measured) Error() string { return "measured enough" }

// identity maps the keys first, first+1, … to the rows 0, 1, ….
type identity struct{ first, n uint64 }

func (x identity) find(b *block, out []uint32) {
	out = out[:len(b.words)]
	for i, word := range b.words {
		row := word - x.first
		if row >= x.n {
			row = NoRow
		}
		out[i] = uint32(row)
	}
}

// direct holds the row of each value from first on, and ends with one NoRow.
type direct struct {
	first uint64
	rows  []uint32
}

func (x direct) find(b *block, out []uint32) {
	out = out[:len(b.words)]
	rows, last := x.rows, uint64(len(x.rows)-1)
	for i, word := range b.words {
		out[i] = rows[min(word-x.first, last)]
	}
}

// bitmap maps each key to its rank. A cell covers 32 values from first on, so
// one load tells whether a key exists and how many precede it. The last is empty.
type bitmap struct {
	first uint64
	cells []cell
}

type cell struct{ present, before uint32 }

func newBitmap(arena *mem.Arena, e extent, of scale) bitmap {
	return bitmap{e.low ^ of.flip(), mem.Make[cell](arena, (e.size()+31)/32+1)}
}

func (x bitmap) mark(b *block) {
	cells := x.cells
	for _, word := range b.keyed() {
		at := word - x.first
		cells[at/32].present |= 1 << (at % 32)
	}
}

// count fills in the ranks once all keys are marked, and returns their number.
func (x bitmap) count() (keys int) {
	for i := range x.cells {
		x.cells[i].before = uint32(keys)
		keys += bits.OnesCount32(x.cells[i].present)
	}
	return keys
}

func (x bitmap) find(b *block, out []uint32) {
	out = out[:len(b.words)]
	cells, last := x.cells, uint64(len(x.cells)-1)
	for i, word := range b.words {
		at := word - x.first
		c := cells[min(at/32, last)]
		upTo := c.present << (^at % 32) // the key's own bit is now on top
		out[i] = (c.before + uint32(bits.OnesCount32(upTo)) - 1) | (upTo>>31 - 1)
	}
}
