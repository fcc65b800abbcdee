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
