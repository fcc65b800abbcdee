package group

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// digitBits is the most that one pass over a bucket sorts by.
const digitBits = 11

// contents says what the records carry beside their row.
type contents int

const (
	rowsOnly contents = iota
	sortedValues
	unsortedValues
)

// finish sorts every bucket and writes the runs.
func (s *sorter) finish(ctx context.Context, holds contents) (Runs, error) {
	arena, total := mem.Of(ctx), len(s.records)
	runs := Runs{Offsets: mem.Raw[uint32](arena, s.groups+1), Rows: mem.Raw[uint32](arena, total)}
	if holds != rowsOnly {
		runs.Values = mem.Raw[uint32](arena, total)
	}
	runs.Offsets[0] = 0
	ctx, workers := par.Fix(ctx)
	spares := make([][]uint64, workers)
	err := par.For(ctx, len(s.starts)-1, 1, func(worker, bucket, _ int) {
		records := s.records[s.starts[bucket]:s.starts[bucket+1]]
		if holds == unsortedValues && !slices.IsSorted(records) {
			spares[worker] = mem.Grow(&s.scratch, spares[worker], len(records))
			records = s.sortByValue(ctx, records, spares[worker][:len(records)])
		}
		first := bucket << s.shift
		// Each key's cursor starts where its run does, and so ends as the next offset.
		cursors := runs.Offsets[first+1 : min(first+1<<s.shift, s.groups)+1]
		keyMask := uint64(1)<<s.shift - 1
		startCursors(ctx, records, cursors, s.keyAt, keyMask, s.starts[bucket])
		inStrides(ctx, records, func(records []uint64) {
			if holds == rowsOnly {
				writeRows(records, cursors, runs.Rows, s.keyAt, keyMask)
			} else {
				s.writePairs(records, cursors, runs.Values, runs.Rows)
			}
		})
	})
	return runs, err
}

// inStrides lets a hub's bucket, which can hold every row, be cancelled.
func inStrides(ctx context.Context, records []uint64, visit func([]uint64)) {
	for ; len(records) > maxGrain; records = records[maxGrain:] {
		visit(records[:maxGrain])
		if ctx.Err() != nil {
			return
		}
	}
	if ctx.Err() == nil {
		visit(records)
	}
}

// startCursors sets cursors to where the records of each digit start.
func startCursors(ctx context.Context, records []uint64, cursors []uint32, at uint, mask uint64, start uint32) {
	clear(cursors)
	inStrides(ctx, records, func(records []uint64) { countDigits(records, cursors, at, mask) })
	for digit, count := range cursors {
		cursors[digit] = start
		start += count
	}
}

// sortByValue is a radix sort from the lowest digit up. It returns whichever
// of its two buffers holds the result.
func (s *sorter) sortByValue(ctx context.Context, records, spare []uint64) []uint64 {
	var space [1 << digitBits]uint32
	valueBits := int(s.keyAt - s.valueAt)
	width := uint(par.Blocks(valueBits, max(par.Blocks(valueBits, digitBits), 1)))
	for at := s.valueAt; at < s.keyAt; at += width {
		cursors := space[:1<<min(width, s.keyAt-at)]
		mask := uint64(len(cursors) - 1)
		startCursors(ctx, records, cursors, at, mask, 0)
		inStrides(ctx, records, func(records []uint64) { moveByDigit(records, spare, cursors, at, mask) })
		records, spare = spare, records
	}
	return records
}

// The loops below are kept out of line, where all their variables fit registers.

//go:noinline
func countDigits(records []uint64, counts []uint32, at uint, mask uint64) {
	for _, record := range records {
		counts[record>>(at&63)&mask]++
	}
}

//go:noinline
func moveByDigit(records, out []uint64, cursors []uint32, at uint, mask uint64) {
	for _, record := range records {
		cursor := &cursors[record>>(at&63)&mask]
		position := *cursor
		*cursor = position + 1
		out[position] = record
	}
}

//go:noinline
func writeRows(records []uint64, cursors, rows []uint32, keyAt uint, keyMask uint64) {
	rowMask := uint64(1)<<(keyAt&63) - 1
	for _, record := range records {
		cursor := &cursors[record>>(keyAt&63)&keyMask]
		position := *cursor
		*cursor = position + 1
		rows[position] = uint32(record & rowMask)
	}
}

//go:noinline
func (s *sorter) writePairs(records []uint64, cursors, values, rows []uint32) {
	keyAt, valueAt := s.keyAt&63, s.valueAt&63
	keyMask, valueMask, rowMask := uint64(1)<<s.shift-1, uint32(1<<(keyAt-valueAt)-1), uint32(1<<valueAt-1)
	rows = rows[:len(values)]
	for _, record := range records {
		cursor := &cursors[record>>keyAt&keyMask]
		position := *cursor
		*cursor = position + 1
		values[position] = uint32(record>>valueAt) & valueMask
		rows[position] = uint32(record) & rowMask
	}
}
