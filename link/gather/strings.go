package gather

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
)

type offset interface{ int32 | int64 }

func isVariable(dtype arrow.DataType) bool {
	_, ok := dtype.(arrow.BinaryDataType)
	return ok
}

// StringType returns the type with offsets that holds size bytes of values of
// dtype, which is text or binary in any layout, and whether its offsets are wide.
func StringType(dtype arrow.DataType, size int) (_ arrow.DataType, wide bool) {
	wide = arrow.IsLargeBinaryLike(dtype.ID()) || size > math.MaxInt32
	variable, ok := dtype.(arrow.BinaryDataType)
	switch text := ok && variable.IsUtf8(); {
	case text && wide:
		return arrow.BinaryTypes.LargeString, true
	case text:
		return arrow.BinaryTypes.String, false
	case wide:
		return arrow.BinaryTypes.LargeBinary, true
	}
	return arrow.BinaryTypes.Binary, false
}

// layOut makes an array of n strings in two passes: measure returns the bytes of
// a range of them, and one of the writers then fills in that range.
func layOut(
	ctx context.Context, dtype arrow.DataType, n int, validity []byte, measure func(lo, hi int) int,
	narrow func(lo int, ends []int32, data []byte, at int), wide func(lo int, ends []int64, data []byte, at int),
) (arrow.Array, error) {
	starts := make([]int, par.Blocks(n, BlockRows)+1)
	if err := par.For(ctx, n, BlockRows, func(_, lo, hi int) { starts[lo/BlockRows+1] = measure(lo, hi) }); err != nil {
		return nil, err
	}
	dtype, isWide := StringType(dtype, accumulate(starts))
	if isWide {
		return writeStrings(ctx, dtype, n, validity, starts, wide)
	}
	return writeStrings(ctx, dtype, n, validity, starts, narrow)
}

func writeStrings[T offset](ctx context.Context, dtype arrow.DataType, n int, validity []byte, starts []int, write func(int, []T, []byte, int)) (arrow.Array, error) {
	offsets, data := mem.Raw[T](mem.Of(ctx), n+1), mem.Raw[byte](mem.Of(ctx), starts[len(starts)-1])
	offsets[0] = 0
	err := par.For(ctx, n, BlockRows, func(_, lo, hi int) {
		write(lo, offsets[lo+1:hi+1], data[:starts[lo/BlockRows+1]], starts[lo/BlockRows])
	})
	if err != nil {
		return nil, err
	}
	return newArray(dtype, n, validity, mem.Bytes(offsets), data), nil
}

func takeStrings(ctx context.Context, source arrow.Array, rows []uint32, validity []byte) (arrow.Array, error) {
	values := column.ByteStringsOf(source)
	if values.Wide != nil {
		return takeCut(ctx, source.DataType(), values.Wide, values.Data, rows, validity)
	}
	return takeCut(ctx, source.DataType(), values.Narrow, values.Data, rows, validity)
}

func takeCut[T offset](ctx context.Context, dtype arrow.DataType, offsets []T, source []byte, rows []uint32, validity []byte) (arrow.Array, error) {
	measure := func(lo, hi int) (size int) {
		for _, row := range rows[lo:hi] {
			if row != NoRow {
				size += int(offsets[row+1] - offsets[row])
			}
		}
		return size
	}
	return layOut(ctx, dtype, len(rows), validity, measure,
		func(lo int, ends []int32, data []byte, at int) {
			copyStrings(ends, data, at, offsets, source, rows[lo:])
		},
		func(lo int, ends []int64, data []byte, at int) {
			copyStrings(ends, data, at, offsets, source, rows[lo:])
		})
}

// copyStrings finds a group of strings before it copies any, so that their
// cache misses overlap.
func copyStrings[Out, In offset](ends []Out, data []byte, at int, offsets []In, source []byte, rows []uint32) {
	const group, short = 256, 32
	var starts, sizes [group]int
	for len(ends) > 0 {
		n := min(len(ends), group)
		for i, row := range rows[:n] {
			starts[i], sizes[i] = 0, 0
			if row != NoRow {
				starts[i], sizes[i] = int(offsets[row]), int(offsets[row+1]-offsets[row])
			}
		}
		for i, size := range sizes[:n] {
			// A move of fixed size needs no call; the next string overwrites its excess.
			if start := starts[i]; size <= short && at+short <= len(data) && start+short <= len(source) {
				to, from := data[at:at+short:at+short], source[start:start+short:start+short]
				*(*[16]byte)(to) = [16]byte(from)
				*(*[16]byte)(to[16:]) = [16]byte(from[16:])
			} else {
				copy(data[at:], source[start:start+size])
			}
			at += size
			ends[i] = Out(at)
		}
		ends, rows = ends[n:], rows[n:]
	}
}
