package gather

import (
	"context"
	"iter"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// needsJoining reports whether a column is anything but one array that a row
// number indexes directly.
func needsJoining(values *arrow.Chunked) bool {
	_, views := values.DataType().(arrow.BinaryViewDataType)
	return views || len(values.Chunks()) != 1
}

// flatten returns a column as one array without views, borrowed if it is one.
func flatten(ctx context.Context, values *arrow.Chunked) (arrow.Array, error) {
	if !needsJoining(values) {
		return values.Chunk(0), nil
	}
	located := column.Locate(values)
	return splice{located, values.DataType(), located.Len(), located.Spans}.array(ctx)
}

// takeFew gathers from a chunked column at a cost that follows the rows alone.
func takeFew(ctx context.Context, values *arrow.Chunked, rows []uint32) (arrow.Array, error) {
	located := column.Locate(values)
	return splice{located, values.DataType(), len(rows), func(lo, hi int) iter.Seq[column.Span] {
		return func(yield func(column.Span) bool) {
			for i, row := range rows[lo:hi] {
				if row == NoRow {
					continue
				}
				if chunk, place := located.Find(int(row)); !yield(column.Span{Chunk: chunk, Lo: place, Hi: place + 1, At: i}) {
					return
				}
			}
		}
	}}.array(ctx)
}

// splice is an array of n values pieced together from spans of chunks. Whatever
// no span covers is null.
type splice struct {
	column.Locator
	dtype arrow.DataType
	n     int
	spans func(lo, hi int) iter.Seq[column.Span]
}

func (s splice) array(ctx context.Context) (arrow.Array, error) {
	width := 0
	if fixed, ok := s.dtype.(arrow.FixedWidthDataType); ok {
		width = fixed.BitWidth()
	}
	validity, values := mem.Make[byte](mem.Of(ctx), (s.n+7)/8), mem.Make[byte](mem.Of(ctx), (s.n*width+7)/8)
	err := par.For(ctx, s.n, taskRows, func(_, lo, hi int) {
		for span := range s.spans(lo, hi) {
			chunk := s.Chunks[span.Chunk]
			from, to, n := chunk.Data().Offset()+span.Lo, lo+span.At, span.Hi-span.Lo
			if chunk.NullN() == 0 {
				bitutil.SetBitsTo(validity, int64(to), int64(n), true)
			} else {
				moveBits(validity, to, column.Buffer(chunk, 0), from, n)
			}
			if width == 1 {
				moveBits(values, to, column.Buffer(chunk, 1), from, n)
			} else {
				copy(values[to*width/8:], column.Buffer(chunk, 1)[from*width/8:(from+n)*width/8])
			}
		}
	})
	switch {
	case err != nil:
		return nil, err
	case isVariable(s.dtype):
		return s.strings(ctx, validity)
	}
	return newArray(s.dtype, s.n, validity, values), nil
}

// moveBits copies n bits into a zeroed bitmap, and touches no byte beyond them.
func moveBits(out []byte, to int, bitmap []byte, from, n int) {
	for n > 0 {
		step := min(8-to%8, 8-from%8, n)
		out[to/8] |= bitmap[from/8] >> (from % 8) & (1<<step - 1) << (to % 8)
		to, from, n = to+step, from+step, n-step
	}
}
