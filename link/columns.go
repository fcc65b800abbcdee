package link

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
)

// RowNumbers returns a column of integers as rows of a table with size rows, as
// gather.FromColumn reads them.
func RowNumbers(ctx context.Context, numbers *arrow.Chunked, size int) ([]uint32, error) {
	rows, err := gather.FromColumn(numbers, size)
	if err != nil {
		return nil, err
	}
	return rows.All(ctx)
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
