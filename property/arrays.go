package property

import (
	"context"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// reserve makes room for n more values.
func reserve[T any](arena *mem.Arena, values *[]T, n int) {
	if cap(*values)-len(*values) < n {
		grow(arena, values, n)
	}
}

func grow[T any](arena *mem.Arena, values *[]T, n int) {
	old := *values
	*values = append(mem.Raw[T](arena, max(len(old)+n, 2*cap(old), 8))[:0], old...)
	discard(arena, old)
}

// discard frees an array that has been replaced, and gives its pages back at
// once. A growing graph never asks for that size again, and the pool would keep
// such arrays resident to more than the size of the graph.
func discard[T any](arena *mem.Arena, values []T) {
	const worthwhile = 256 << 10
	if data := mem.Bytes(values[:cap(values)]); arena != nil && len(data) >= worthwhile {
		_ = unix.Madvise(data[:len(data)&^(os.Getpagesize()-1)], unix.MADV_DONTNEED) // only advice
	}
	mem.Free(arena, values)
}

// prefetch starts loading values[i], if there is one. A single change is a chain
// of cache misses, which this lets overlap with those of the other end.
func prefetch[T any](values []T, i int) {
	start := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 0)
	mem.Prefetch(start, []int{i * int(unsafe.Sizeof(values[0]))})
}

// extend appends zeros until there are n values.
func extend[T any](arena *mem.Arena, values *[]T, n int) {
	if old := len(*values); old < n {
		reserve(arena, values, n-old)
		*values = (*values)[:n]
		clear((*values)[old:])
	}
}

// extendInSteps is extend for so many values that it must be cancellable.
func extendInSteps[T any](ctx context.Context, arena *mem.Arena, values *[]T, n int) error {
	old := len(*values)
	reserve(arena, values, n-old)
	return par.Serial(ctx, max(n-old, 0), 8*grain, func(_, hi int) { extend(arena, values, old+hi) })
}

// collect returns what pick accepts of the slots below end, in their order.
func collect[T any](ctx context.Context, arena *mem.Arena, end int, pick func(slot uint32) (T, bool)) ([]T, error) {
	const block = grain / 8 // of documents, which may be large
	picked, counts := mem.Raw[T](arena, end), make([]int, par.Blocks(end, block))
	err := par.For(ctx, end, block, func(_, lo, hi int) {
		at := lo
		for slot := lo; slot < hi; slot++ {
			if value, ok := pick(uint32(slot)); ok {
				picked[at] = value
				at++
			}
		}
		counts[lo/block] = at - lo
	})
	total := 0
	for i, count := range counts {
		if total < i*block {
			copy(picked[total:], picked[i*block:][:count])
		}
		total += count
	}
	return picked[:total], err
}
