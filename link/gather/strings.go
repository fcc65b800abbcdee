package gather

import (
	"context"
	"math"
	"unsafe"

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

// accumulate turns sizes into running totals, and returns the last.
func accumulate(sizes []int) int {
	for i := 1; i < len(sizes); i++ {
		sizes[i] += sizes[i-1]
	}
	return sizes[len(sizes)-1]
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

// copyStrings finds a batch of strings before it copies any, and prefetches each
// group of them while it copies the group before.
func copyStrings[Out, In offset](ends []Out, data []byte, at int, offsets []In, source []byte, rows []uint32) {
	const batch, group = 512, 16
	var space [2 * batch]int // where each string starts and ends
	long := len(data)-at > 20*len(ends)
	for len(ends) > 0 {
		n := min(len(ends), batch)
		bounds := space[:2*n]
		for i, row := range rows[:n] {
			bounds[2*i], bounds[2*i+1] = 0, 0
			if row != NoRow {
				pair := offsets[row:][:2]
				bounds[2*i], bounds[2*i+1] = int(pair[0]), int(pair[1])
			}
		}
		for lo := 0; lo < n; lo += group {
			hi := min(lo+group, n)
			mem.Prefetch(source, bounds[2*hi:2*min(hi+group, n)])
			at = copyGroup(ends[lo:hi], data, at, source, bounds[2*lo:], long)
		}
		ends, rows = ends[n:], rows[n:]
	}
}

// copyGroup copies short strings by a fixed number of 16-byte moves, which need
// no call and no branch on the length. The next string overwrites any excess.
func copyGroup[Out offset](ends []Out, data []byte, at int, source []byte, bounds []int, long bool) int {
	const longest = 64
	bounds = bounds[:2*len(ends)]
	reach, lastAt, lastStart := uint(longest/2), uint(max(len(data)-longest, 0)), uint(max(len(source)-longest, 0))
	if long {
		reach = longest
	}
	for i := range ends {
		start, size := bounds[2*i], bounds[2*i+1]-bounds[2*i]
		if uint(size) <= reach && uint(at) < lastAt && uint(start) < lastStart {
			to, from := unsafe.Pointer(&data[at]), unsafe.Pointer(&source[start])
			move16(to, from, 0)
			move16(to, from, 16)
			if long {
				tail := (size - 32) &^ ((size - 32) >> 63) // max(size-32, 0), which would branch
				move16(to, from, tail)
				move16(to, from, tail+16)
			}
		} else {
			copy(data[at:], source[start:start+size])
		}
		at += size
		ends[i] = Out(at)
	}
	return at
}

func move16(to, from unsafe.Pointer, offset int) {
	*(*[16]byte)(unsafe.Add(to, offset)) = *(*[16]byte)(unsafe.Add(from, offset))
}
