package group

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// digitBits is the most that one pass over a bucket sorts values by.
	digitBits = 11
	// Runs of about this length or less are sorted faster by insertion.
	shortRun = 6
)

// bucket is the records of some consecutive keys.
type bucket struct {
	records []uint64
	start   uint32   // of its runs in the result
	cursors []uint32 // by key; they count from start, and end up as the result's offsets
}

// finish calls write for each bucket, which must advance the cursors over the
// runs. It returns the offsets.
func (s *sorter) finish(ctx context.Context, write func(worker int, b bucket)) ([]uint32, error) {
	offsets := mem.Raw[uint32](mem.Of(ctx), s.groups+1)
	offsets[0] = 0
	return offsets, par.For(ctx, len(s.starts)-1, 1, func(worker, i, _ int) {
		first := i << s.shift
		b := bucket{s.records[s.starts[i]:s.starts[i+1]], s.starts[i], offsets[first+1 : min(first+1<<s.shift, s.groups)+1]}
		startCursors(ctx, b.records, b.cursors, s.keyDigit())
		write(worker, b)
		for key := range b.cursors {
			b.cursors[key] += b.start
		}
	})
}

func (s *sorter) finishRows(ctx context.Context) (offsets, rows []uint32, err error) {
	rows = mem.Raw[uint32](mem.Of(ctx), len(s.records))
	offsets, err = s.finish(ctx, func(_ int, b bucket) {
		inStrides(ctx, b.records, func(_ int, records []uint64) { moveRows(records, rows[b.start:], b.cursors, s.keyDigit()) })
	})
	return offsets, rows, err
}

// finishPairs sorts each bucket between its own place and a spare one, so that
// main memory is only ever written in order.
func (s *sorter) finishPairs(ctx context.Context, valuesAscend bool) (runs Runs, err error) {
	ctx, workers := par.Fix(ctx)
	spares := make([][]uint64, workers)
	runs.Values, runs.Rows = mem.Raw[uint32](mem.Of(ctx), len(s.records)), mem.Raw[uint32](mem.Of(ctx), len(s.records))
	runs.Offsets, err = s.finish(ctx, func(worker int, b bucket) {
		spares[worker] = mem.Grow(&s.scratch, spares[worker], len(b.records))
		records, spare := b.records, spares[worker][:len(b.records)]
		byInsertion := !valuesAscend && b.hasShortRuns()
		if !valuesAscend && !byInsertion {
			records, spare = s.sortByValue(ctx, records, spare)
		}
		inStrides(ctx, records, func(_ int, records []uint64) { moveByDigit(records, spare, b.cursors, s.keyDigit()) })
		if byInsertion && ctx.Err() == nil {
			insertionSort(spare)
		}
		inStrides(ctx, spare, func(at int, records []uint64) {
			s.unpack(records, runs.Values[int(b.start)+at:], runs.Rows[int(b.start)+at:])
		})
	})
	return runs, err
}

// hasShortRuns reports whether the average record is in a short run.
func (b bucket) hasShortRuns() bool {
	squares, end := 0, len(b.records)
	for _, start := range slices.Backward(b.cursors) {
		length := end - int(start)
		squares, end = squares+length*length, int(start)
	}
	return squares <= shortRun*len(b.records)
}

// inStrides lets a hub's bucket, which can hold every row, be cancelled.
func inStrides(ctx context.Context, records []uint64, visit func(at int, records []uint64)) {
	_ = par.Serial(ctx, len(records), maxGrain, func(lo, hi int) { visit(lo, records[lo:hi]) }) // finish reports it
}

// digit is some adjacent bits of a record.
type digit struct {
	at   uint
	mask uint64
}

func (d digit) of(record uint64) uint64 { return record >> (d.at & 63) & d.mask }

func (s *sorter) keyDigit() digit { return digit{s.keyAt, 1<<s.shift - 1} }

// startCursors sets cursors to where the records of each digit start.
func startCursors(ctx context.Context, records []uint64, cursors []uint32, d digit) {
	clear(cursors)
	inStrides(ctx, records, func(_ int, records []uint64) { countDigits(records, cursors, d) })
	start := uint32(0)
	for i, count := range cursors {
		cursors[i] = start
		start += count
	}
}

// sortByValue is a radix sort from the lowest digit up, between two buffers.
func (s *sorter) sortByValue(ctx context.Context, records, spare []uint64) (sorted, other []uint64) {
	var space [1 << digitBits]uint32
	valueBits := int(s.keyAt - s.valueAt)
	width := uint(par.Blocks(valueBits, max(par.Blocks(valueBits, digitBits), 1)))
	for at := s.valueAt; at < s.keyAt; at += width {
		cursors := space[:1<<min(width, s.keyAt-at)]
		d := digit{at, uint64(len(cursors) - 1)}
		startCursors(ctx, records, cursors, d)
		inStrides(ctx, records, func(_ int, records []uint64) { moveByDigit(records, spare, cursors, d) })
		records, spare = spare, records
	}
	return records, spare
}

// The loops below are kept out of line, where all their variables fit registers.

//go:noinline
func countDigits(records []uint64, counts []uint32, d digit) {
	for _, record := range records {
		counts[d.of(record)]++
	}
}

// advance returns a cursor and moves it on.
func advance(cursors []uint32, i uint64) uint32 {
	position := cursors[i]
	cursors[i] = position + 1
	return position
}

// moveByDigit claims four places before it writes to any, which keeps the
// cursors' loads from waiting behind those stores.
//
//go:noinline
func moveByDigit(records, out []uint64, cursors []uint32, d digit) {
	for ; len(records) >= 4; records = records[4:] {
		p, q := advance(cursors, d.of(records[0])), advance(cursors, d.of(records[1]))
		r, s := advance(cursors, d.of(records[2])), advance(cursors, d.of(records[3]))
		out[p], out[q], out[r], out[s] = records[0], records[1], records[2], records[3]
	}
	for _, record := range records {
		out[advance(cursors, d.of(record))] = record
	}
}

//go:noinline
func moveRows(records []uint64, rows, cursors []uint32, key digit) {
	rowMask := uint64(1)<<(key.at&63) - 1
	for _, record := range records {
		rows[advance(cursors, key.of(record))] = uint32(record & rowMask)
	}
}

//go:noinline
func insertionSort(records []uint64) {
	for i, record := range records {
		for ; i > 0 && records[i-1] > record; i-- {
			records[i] = records[i-1]
		}
		records[i] = record
	}
}

//go:noinline
func (s *sorter) unpack(records []uint64, values, rows []uint32) {
	value, rowMask := digit{s.valueAt, 1<<(s.keyAt-s.valueAt) - 1}, uint64(1)<<s.valueAt-1
	values, rows = values[:len(records)], rows[:len(records)]
	for i, record := range records {
		values[i], rows[i] = uint32(value.of(record)), uint32(record&rowMask)
	}
}
