package property

import "macrame/internal/mem"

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
