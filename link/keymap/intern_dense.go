package keymap

import (
	"context"
	"errors"
	"math"
	"math/bits"

	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// cached is how many neighbouring places stay in the cache at a byte or a rank each.
	cached = 1 << 18
	// byteMarks is the widest window that may have a byte for each place.
	byteMarks = 1 << 22
)

var errOutside = errors.New("an id lies outside the window")

// byMarking ranks close numbers by marking them in a window of values, which
// sorts them for nothing. It returns no domain if they are too far apart.
//
// A window guessed from samples usually holds, and saves a pass over the ids.
func (in *interning) byMarking(ctx context.Context) (*Domain, error) {
	limit := min(8*in.rows+1024, MaxRows-64) // takes a worker 2 bytes a row
	if in.rows > 8*taskRows {
		sampled, err := in.sample()
		if err != nil || sampled.keys > 0 && !sampled.within(limit) {
			return nil, err
		}
		if window := in.widened(sampled); window.within(limit) {
			if domain, err := in.rank(ctx, window); !errors.Is(err, errOutside) {
				return domain, err
			}
		}
	}
	whole := noExtent
	for _, r := range in.readers {
		e, err := r.measure(ctx, func(part extent) bool { return part.keys > 0 && !part.within(limit) })
		if err != nil {
			return nil, err
		}
		whole = whole.then(e)
	}
	if whole.foreign || !whole.within(limit) {
		return nil, nil
	}
	return in.rank(ctx, whole)
}

// sample returns the extent of a few blocks from each column, its ends included.
func (in *interning) sample() (extent, error) {
	const steps = 8
	e := noExtent
	for _, r := range in.readers {
		for step := range steps + 1 {
			lo := max(r.Len()-blockRows, 0) * step / steps
			err := r.each(lo, min(lo+blockRows, r.Len()), func(b *block) error {
				e = e.then(extentOf(b, in.scale.flip()))
				return nil
			})
			if err != nil {
				return e, err
			}
		}
	}
	return e, nil
}

// widened adds a margin to an extent, but none below zero if it has no negatives.
func (in *interning) widened(e extent) extent {
	margin, floor := (e.high-e.low)/4+1024, in.scale.flip()
	if e.low < floor {
		floor = 0
	}
	e.low, e.high = e.low-min(margin, e.low-floor), e.high+min(margin, math.MaxUint64-e.high)
	return e
}

// rank interns numbers that lie in a window, or fails with errOutside.
func (in *interning) rank(ctx context.Context, window extent) (*Domain, error) {
	present, err := in.mark(ctx, window)
	if err != nil {
		return nil, err
	}
	words := mem.Raw[uint64](in.scratch, present.count())
	err = par.For(ctx, len(present.cells), taskRows/4, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for c := present.cells[i]; c.present != 0; c.present, c.before = c.present&(c.present-1), c.before+1 {
				words[c.before] = present.first + uint64(32*i+bits.TrailingZeros32(c.present))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	domain := numberDomain(mem.Of(ctx), in.dtype, words)
	if words[len(words)-1]-present.first == uint64(len(words)-1) {
		return domain, nil // each place in the window is its rank
	}
	toRanks := present.rankPlaces
	if window.size() <= min(2*cached, in.rows) {
		table := mem.Raw[uint32](in.scratch, window.size())
		for rank, word := range words {
			table[word-present.first] = uint32(rank)
		}
		toRanks = func(places []uint32) { renumber(places, table) }
	}
	for _, places := range in.ranks {
		if err := par.For(ctx, len(places), taskRows, func(_, lo, hi int) { toRanks(places[lo:hi]) }); err != nil {
			return nil, err
		}
	}
	return domain, nil
}

// marker records which places of a window one worker has seen. Scattered ids set
// bits, which stay in the cache. Close ones set bytes, since their bits would
// each wait for the update before.
type marker struct {
	first, size uint64
	bits        []uint32
	bytes       []byte // made on first use
	arena       *mem.Arena
}

// mark writes each row's place in the window to in.ranks, and returns the places in use.
func (in *interning) mark(ctx context.Context, window extent) (bitmap, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	present := newBitmap(in.scratch, window, in.scale)
	markers := make([]marker, min(par.Workers(ctx), internWorkers, par.Blocks(in.rows, taskRows)))
	for i := range markers {
		markers[i] = marker{first: present.first, size: uint64(window.size()), bits: mem.Make[uint32](scratch, len(present.cells)), arena: scratch}
	}
	for i, r := range in.readers {
		err := r.scan(par.WithWorkers(ctx, len(markers)), func(worker int, b *block) error {
			return markers[worker].mark(b, in.ranks[i][b.lo:])
		})
		if err != nil {
			return present, err
		}
	}
	return present, par.For(ctx, len(present.cells)-1, taskRows, func(_, lo, hi int) {
		for _, m := range markers {
			for i := lo; i < hi; i++ {
				present.cells[i].present |= m.cell(i)
			}
		}
	})
}

func (m *marker) mark(b *block, places []uint32) error {
	if len(b.foreign) > 0 {
		return errOutside
	}
	if !b.fillNulls() {
		b.setKeyless(places, NoRow)
		return nil
	}
	places = places[:len(b.words)]
	words, first := b.words, m.first
	near := func(i int) bool { return words[i]-words[0]+cached < 2*cached }
	if m.size <= byteMarks && near(len(words)/3) && near(len(words)/2) && near(len(words)-1) {
		if m.bytes == nil {
			m.bytes = mem.Make[byte](m.arena, 32*len(m.bits))
		}
		bytes := m.bytes[:m.size]
		for i, word := range words {
			if word -= first; word >= uint64(len(bytes)) {
				return errOutside
			}
			places[i], bytes[word] = uint32(word), 1
		}
	} else {
		size, marks := m.size, m.bits
		for i, word := range words {
			if word -= first; word >= size {
				return errOutside
			}
			places[i] = uint32(word)
			marks[word/32] |= 1 << (word % 32)
		}
	}
	b.setKeyless(places, NoRow)
	return nil
}

// cell returns the marks of 32 places as bits.
func (m *marker) cell(i int) uint32 {
	marks := m.bits[i]
	if m.bytes == nil {
		return marks
	}
	const collect = 0x0102040810204080 // moves the low bit of each byte into the top one
	for k, bytes := 0, m.bytes[32*i:][:32]; k < 32; k += 8 {
		marks |= uint32(wordAt(bytes, k)*collect>>56) << k
	}
	return marks
}

// rankPlaces replaces each marked place, but not NoRow, by its rank.
func (x bitmap) rankPlaces(places []uint32) {
	for i, at := range places {
		if at != NoRow {
			c := x.cells[at/32]
			places[i] = c.before + uint32(bits.OnesCount32(c.present<<(^at%32))) - 1
		}
	}
}
