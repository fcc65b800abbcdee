package gather

import (
	"context"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// Numbers returns rows as an int64 array that is null for NoRow.
func Numbers(ctx context.Context, rows Rows) (arrow.Array, error) {
	numbers, validity := mem.Raw[int64](mem.Of(ctx), rows.Len), mem.Raw[byte](mem.Of(ctx), (rows.Len+7)/8)
	err := rows.scan(ctx, NoRow, validity, func(b *block) {
		out := numbers[b.lo:][:len(b.rows)]
		for i, row := range b.rows {
			out[i] = int64(row)
		}
	})
	if err != nil {
		return nil, err
	}
	return newArray(arrow.PrimitiveTypes.Int64, rows.Len, validity, mem.Bytes(numbers)), nil
}

// AnySize, as the size of a table, has FromColumn read a number that is too
// large for any table as NoRow.
const AnySize = -1

// FromColumn returns the rows that a column of integers names in a table of size
// rows, null being NoRow. So is the value NoRow itself in a uint32 column, if
// size is NoRow. Reading any other number is an error. The column is borrowed.
func FromColumn(numbers *arrow.Chunked, size int) (Rows, error) {
	id, located := numbers.DataType().ID(), column.Locate(numbers)
	if id == arrow.UINT32 && uint(size) >= NoRow && numbers.NullN() == 0 && len(located.Chunks) == 1 {
		return List(column.Values[uint32](located.Chunks[0])), nil
	}
	narrow, ok := narrowers[id]
	if !ok {
		return Rows{}, fault.New(fault.InvalidType, "row numbers must be integers, not %s", numbers.DataType())
	}
	return Rows{Len: numbers.Len(), Read: func(out []uint32, lo int) error {
		var nulls [BlockRows]int32
		for span := range located.Spans(lo, lo+len(out)) {
			if err := narrow(out[span.At:][:span.Hi-span.Lo], located.Chunks[span.Chunk], span.Lo, lo+span.At, size); err != nil {
				return err
			}
			for _, place := range located.AppendNulls(nulls[:0], span) {
				out[place] = NoRow
			}
		}
		return nil
	}}, nil
}

var narrowers = map[arrow.Type]func(out []uint32, chunk arrow.Array, lo, position, size int) error{
	arrow.INT8: narrow[int8], arrow.INT16: narrow[int16], arrow.INT32: narrow[int32], arrow.INT64: narrow[int64],
	arrow.UINT8: narrow[uint8], arrow.UINT16: narrow[uint16], arrow.UINT32: narrow[uint32], arrow.UINT64: narrow[uint64],
	arrow.NULL: func([]uint32, arrow.Array, int, int, int) error { return nil },
}

// narrow converts a chunk from lo on, which is that position of its column.
func narrow[T arrow.IntType | arrow.UintType](out []uint32, chunk arrow.Array, lo, position, size int) error {
	limit, hasNoRow := min(uint64(size), NoRow), chunk.DataType().ID() == arrow.UINT32 && uint(size) >= NoRow
	for i, number := range column.Values[T](chunk)[lo:][:len(out)] {
		switch {
		case uint64(number) < limit:
			out[i] = uint32(number)
		case number >= 0 && size == AnySize, hasNoRow && uint64(number) == NoRow, chunk.IsNull(lo + i):
			out[i] = NoRow
		case number < 0:
			return NotARow(int64(number), position+i, size)
		default:
			return NotARow(uint64(number), position+i, size)
		}
	}
	return nil
}

// NotARow returns the error for a number, at a position of a list, that is no
// row of a table of size rows.
func NotARow(number any, position, size int) error {
	what := "a row number"
	if uint(size) < NoRow {
		what = fmt.Sprintf("a row of a table with %d rows", size)
	}
	return fault.New(fault.OutOfRange, "%d, at position %d, is not %s", number, position, what).
		With("row", position).With("value", number)
}

// All returns the rows as a new slice.
func (rows Rows) All(ctx context.Context) ([]uint32, error) {
	if rows.Read == nil {
		return mem.Clone(mem.Of(ctx), rows.list), nil
	}
	all := mem.Raw[uint32](mem.Of(ctx), rows.Len)
	return all, par.Try(ctx, rows.Len, taskRows, func(_, lo, hi int) (err error) {
		for ; lo < hi && err == nil; lo += BlockRows {
			err = rows.Read(all[lo:min(lo+BlockRows, hi)], lo)
		}
		return err
	})
}

// Present returns, in ascending order, the places where rows holds a row, and
// those rows.
func Present(ctx context.Context, rows Rows) (places, found []uint32, err error) {
	found = mem.Raw[uint32](mem.Of(ctx), rows.Len)
	places, err = filter(ctx, rows, 1, found)
	return places, found[:len(places)], err
}

// Places returns, in ascending order, where rows holds a row, or where it holds
// NoRow if present is false.
func Places(ctx context.Context, rows Rows, present bool) ([]uint32, error) {
	if present {
		return filter(ctx, rows, 1, nil)
	}
	return filter(ctx, rows, 0, nil)
}

// filter keeps the places whose isMissing differs from unwanted, and their rows
// in found unless that is nil. Each task packs its own range; the gaps close last.
func filter(ctx context.Context, rows Rows, unwanted uint64, found []uint32) ([]uint32, error) {
	if rows.Len > NoRow {
		return nil, fault.New(fault.Limit, "the table has %d rows, and the limit is %d", rows.Len, NoRow)
	}
	places, counts := mem.Raw[uint32](mem.Of(ctx), rows.Len), make([]int, par.Blocks(rows.Len, taskRows))
	err := par.Try(ctx, rows.Len, taskRows, func(_, start, end int) error {
		buffer, at := make([]uint32, min(end-start, BlockRows)), start
		for lo := start; lo < end; lo += BlockRows {
			block := buffer[:min(BlockRows, end-lo)]
			if rows.Read == nil {
				copy(block, rows.list[lo:])
			} else if err := rows.Read(block, lo); err != nil {
				return err
			}
			kept := pack(block, places[at:], uint32(lo), unwanted)
			if found != nil {
				copy(found[at:], block[:kept])
			}
			at += kept
		}
		counts[start/taskRows] = at - start
		return nil
	})
	if err != nil {
		return nil, err
	}
	lists, total := [][]uint32{places, found}, 0
	for _, count := range counts {
		total += count
	}
	if total == rows.Len {
		return places, nil
	}
	return places[:total], par.For(par.WithWorkers(ctx, min(len(counts), par.Workers(ctx))), len(lists), 1, func(_, i, _ int) {
		for task, at := 0, 0; task < len(counts) && lists[i] != nil && ctx.Err() == nil; task++ {
			at += copy(lists[i][at:], lists[i][task*taskRows:][:counts[task]])
		}
	})
}

// pack moves the wanted rows of a block to its front, and notes where they were.
func pack(block, places []uint32, first uint32, unwanted uint64) (kept int) {
	places = places[:len(block)]
	for i, row := range block {
		block[kept], places[kept] = row, first+uint32(i)
		kept += int(isMissing(row) ^ unwanted)
	}
	return kept
}

// isMissing returns 1 for NoRow and else 0, without a branch.
func isMissing(row uint32) uint64 { return (uint64(row) + 1) >> 32 }

// accumulate turns sizes into running totals, and returns the last.
func accumulate(sizes []int) int {
	for i := 1; i < len(sizes); i++ {
		sizes[i] += sizes[i-1]
	}
	return sizes[len(sizes)-1]
}
