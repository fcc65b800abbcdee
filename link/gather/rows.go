package gather

import (
	"context"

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

// FromColumn returns the rows that a column of integers names, null being NoRow.
// So is the value NoRow itself in a uint32 column. The column is borrowed.
func FromColumn(numbers *arrow.Chunked) (Rows, error) {
	id, located := numbers.DataType().ID(), column.Locate(numbers)
	if id == arrow.UINT32 && numbers.NullN() == 0 && len(located.Chunks) == 1 {
		return List(column.Values[uint32](located.Chunks[0])), nil
	}
	narrow, ok := narrowers[id]
	if !ok {
		return Rows{}, fault.New(fault.InvalidType, "row numbers must be integers, not %s", numbers.DataType())
	}
	return Rows{Len: numbers.Len(), Read: func(out []uint32, lo int) error {
		var nulls [BlockRows]int32
		for span := range located.Spans(lo, lo+len(out)) {
			if err := narrow(out[span.At:][:span.Hi-span.Lo], located.Chunks[span.Chunk], span.Lo); err != nil {
				return err
			}
			for _, place := range located.AppendNulls(nulls[:0], span) {
				out[place] = NoRow
			}
		}
		return nil
	}}, nil
}

var narrowers = map[arrow.Type]func(out []uint32, chunk arrow.Array, lo int) error{
	arrow.INT8: narrow[int8], arrow.INT16: narrow[int16], arrow.INT32: narrow[int32], arrow.INT64: narrow[int64],
	arrow.UINT8: narrow[uint8], arrow.UINT16: narrow[uint16], arrow.UINT32: narrow[uint32], arrow.UINT64: narrow[uint64],
	arrow.NULL: func([]uint32, arrow.Array, int) error { return nil },
}

func narrow[T arrow.IntType | arrow.UintType](out []uint32, chunk arrow.Array, lo int) error {
	for i, number := range column.Values[T](chunk)[lo:][:len(out)] {
		out[i] = uint32(number)
		if uint64(number) >= NoRow && chunk.IsValid(lo+i) && chunk.DataType().ID() != arrow.UINT32 {
			return fault.New(fault.OutOfRange, "%d is not a row number", number)
		}
	}
	return nil
}

// Places returns, in ascending order, where rows holds a row, or where it holds
// NoRow if present is false.
func Places(ctx context.Context, rows []uint32, present bool) ([]uint32, error) {
	if len(rows) > NoRow {
		return nil, fault.New(fault.Limit, "the table has %d rows, and the limit is %d", len(rows), NoRow)
	}
	var unwanted uint64 // what isMissing gives for the rows to leave out
	if present {
		unwanted = 1
	}
	starts := make([]int, par.Blocks(len(rows), taskRows)+1)
	err := par.For(ctx, len(rows), taskRows, func(_, lo, hi int) {
		var count uint64
		for _, row := range rows[lo:hi] {
			count += isMissing(row) ^ unwanted
		}
		starts[lo/taskRows+1] = int(count)
	})
	if err != nil {
		return nil, err
	}
	places := mem.Raw[uint32](mem.Of(ctx), accumulate(starts))
	return places, par.For(ctx, len(rows), taskRows, func(_, lo, _ int) {
		out := places[starts[lo/taskRows]:starts[lo/taskRows+1]]
		for at, place := 0, lo; at < len(out); place++ {
			out[at] = uint32(place)
			at += int(isMissing(rows[place]) ^ unwanted)
		}
	})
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
