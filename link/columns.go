package link

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// AnySize, as the size of a table, lets RowNumbers accept rows past any end.
const AnySize = -1

// RowNumbers returns a column of integers as rows of a table with size rows,
// with NoParent for a null. A number that is not such a row is an error.
func RowNumbers(ctx context.Context, numbers *arrow.Chunked, size int) ([]uint32, error) {
	narrow, ok := narrowers[numbers.DataType().ID()]
	if !ok {
		return nil, fault.New(fault.InvalidType, "row numbers must be integers, not %s", numbers.DataType())
	}
	rows := mem.Raw[uint32](mem.Of(ctx), numbers.Len())
	first := 0
	for _, chunk := range numbers.Chunks() {
		if err := narrow(ctx, chunk, first, size, rows[first:first+chunk.Len()]); err != nil {
			return nil, err
		}
		first += chunk.Len()
	}
	return rows, nil
}

var narrowers = map[arrow.Type]func(context.Context, arrow.Array, int, int, []uint32) error{
	arrow.INT8: narrow[int8], arrow.INT16: narrow[int16], arrow.INT32: narrow[int32], arrow.INT64: narrow[int64],
	arrow.UINT8: narrow[uint8], arrow.UINT16: narrow[uint16], arrow.UINT32: narrow[uint32], arrow.UINT64: narrow[uint64],
}

// narrow converts one chunk, which starts at position first of its column.
func narrow[T arrow.IntType | arrow.UintType](ctx context.Context, chunk arrow.Array, first, size int, rows []uint32) error {
	numbers, limit := column.Values[T](chunk), min(uint64(size), uint64(MaxRows))
	hasNulls, validity, offset := chunk.NullN() > 0, chunk.NullBitmapBytes(), chunk.Data().Offset()
	return par.Try(ctx, len(rows), grain, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			switch number := numbers[i]; {
			case hasNulls && bitutil.BitIsNotSet(validity, offset+i):
				rows[i] = NoParent
			case uint64(number) < limit:
				rows[i] = uint32(number)
			case number < 0:
				return fault.New(fault.OutOfRange, "%d, at position %d, is not a row number; use null for no row", number, first+i).
					With("row", first+i).With("value", int64(number))
			case size == AnySize:
				rows[i] = NoParent
			default:
				return noSuchRow(uint64(number), first+i, size)
			}
		}
		return nil
	})
}

// Select returns the set that a column picks from a table with size rows. The
// column is a boolean for each row, or row numbers; a null picks nothing.
func Select(ctx context.Context, picks *arrow.Chunked, size int) (RowSet, error) {
	if picks.DataType().ID() == arrow.BOOL {
		return fromMask(ctx, picks, size)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	rows, err := RowNumbers(mem.With(ctx, scratch), picks, size)
	if err != nil {
		return RowSet{}, err
	}
	return NewRowSet(ctx, rows, size)
}

func fromMask(ctx context.Context, mask *arrow.Chunked, size int) (RowSet, error) {
	if mask.Len() != size {
		return RowSet{}, fault.New(fault.InvalidValue, "the mask has %d values, but the table has %d rows", mask.Len(), size)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	set, nulls := emptyRowSet(ctx, size), emptyRowSet(mem.With(ctx, scratch), size)
	first := 0
	for _, chunk := range mask.Chunks() {
		offset, n := chunk.Data().Offset(), chunk.Len()
		bitutil.CopyBitmap(column.Buffer(chunk, 1), offset, n, mem.Bytes(set.words), first)
		if chunk.NullN() > 0 {
			bitutil.InvertBitmap(chunk.NullBitmapBytes(), offset, n, mem.Bytes(nulls.words), first)
		}
		first += n
	}
	for i, null := range nulls.words {
		set.words[i] &^= null
	}
	return set, ctx.Err()
}
