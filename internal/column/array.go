// Package column joins plain slices and Arrow arrays without a copy.
//
// Arrays made here only point at their slices, so Retain and Release mean
// nothing to them: they are valid as long as the slices are.
package column

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"macrame/internal/mem"
)

// New returns an array of n values over buffers in Arrow's order. The first is
// the validity bitmap, nil when nothing is null.
func New(dtype arrow.DataType, n int, buffers ...[]byte) arrow.Array {
	nulls := 0
	if len(buffers[0]) > 0 {
		nulls = n - bitutil.CountSetBits(buffers[0], 0, n)
	}
	return array.MakeFromData(array.NewData(dtype, n, Wrap(buffers), nil, nulls, 0))
}

// Wrap returns Arrow buffers over the slices; an empty one gives nil.
func Wrap(buffers [][]byte) []*memory.Buffer {
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, data := range buffers {
		if len(data) > 0 {
			wrapped[i] = memory.NewBufferBytes(data)
		}
	}
	return wrapped
}

// Of returns values as an array without nulls.
func Of[T arrow.NumericType](values []T) arrow.Array { return WithNulls(values, nil) }

// WithNulls returns values as an array that is null where validity has a zero.
func WithNulls[T arrow.NumericType](values []T, validity []byte) arrow.Array {
	return New(arrow.GetDataType[T](), len(values), validity, mem.Bytes(values))
}

// Chunked returns one or more arrays of one type as a column.
func Chunked(chunks ...arrow.Array) *arrow.Chunked {
	return arrow.NewChunked(chunks[0].DataType(), chunks)
}

// Buffer returns the bytes of the array's buffer i, whatever its offset.
func Buffer(chunk arrow.Array, i int) []byte {
	if buffer := chunk.Data().Buffers()[i]; buffer != nil {
		return buffer.Bytes()
	}
	return nil
}

// Values views a fixed-width array as any T of the same width. What stands
// under a null is arbitrary.
func Values[T any](chunk arrow.Array) []T {
	if chunk.Len() == 0 {
		return nil
	}
	offset := chunk.Data().Offset()
	return mem.Cast[T](Buffer(chunk, 1))[offset : offset+chunk.Len()]
}

// Flatten returns a fixed-width column as one slice of a T of the same width.
// A single chunk is borrowed; several are copied into arena.
func Flatten[T any](arena *mem.Arena, column *arrow.Chunked) []T {
	if len(column.Chunks()) == 1 {
		return Values[T](column.Chunk(0))
	}
	flat := mem.Raw[T](arena, column.Len())[:0]
	for _, chunk := range column.Chunks() {
		flat = append(flat, Values[T](chunk)...)
	}
	return flat
}
