package property

import (
	"context"
	"unsafe"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// slots hands out the numbers of nodes or edges, the latest freed first.
type slots struct {
	free []uint32
	end  int // no number from here on has been handed out
}

// peek returns what take would return after i further calls.
func (s *slots) peek(i int) uint32 {
	if i < len(s.free) {
		return s.free[len(s.free)-1-i]
	}
	return uint32(s.end + i - len(s.free))
}

// endAfter returns the end once n more numbers are taken.
func (s *slots) endAfter(n int) int { return s.end + max(n-len(s.free), 0) }

func (s *slots) take() uint32 {
	slot := s.peek(0)
	s.skip(1)
	return slot
}

// skip takes n numbers. As it overwrites nothing, an earlier copy of s undoes it.
func (s *slots) skip(n int) {
	s.end = s.endAfter(n)
	s.free = s.free[:max(len(s.free)-n, 0)]
}

// reserveFrees makes room for n calls of give.
func (s *slots) reserveFrees(arena *mem.Arena, n int) { reserve(arena, &s.free, n) }

func (s *slots) give(slot uint32) { s.free = append(s.free, slot) }

// reserve makes room for n more values.
func reserve[T any](arena *mem.Arena, values *[]T, n int) {
	if cap(*values)-len(*values) < n {
		*values = mem.Grow(arena, *values, n)
	}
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
