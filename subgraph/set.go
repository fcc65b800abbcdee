package subgraph

import (
	"context"
	"math/bits"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// set is the nodes or the edges that a view keeps. Once it is counted, the
// rank of a member is its number in the view.
type set struct {
	words  []uint64
	before []uint32 // the members in earlier words
}

// newSet returns an empty set of numbers below n.
func newSet(arena *mem.Arena, n int) set {
	words := par.Blocks(n, 64)
	return set{mem.Make[uint64](arena, words), mem.Raw[uint32](arena, words)}
}

// setOf returns the set of some numbers of nodes or edges, which must be below n.
func setOf(ctx context.Context, members []uint32, n int, what string) (set, error) {
	if err := checkBelow(members, n, what); err != nil {
		return set{}, err
	}
	s := newSet(mem.Of(ctx), n)
	return s, s.add(ctx, members)
}

func checkBelow(numbers []uint32, n int, what string) error {
	for _, number := range numbers {
		if int(number) >= n {
			return fault.New(fault.OutOfRange, "there is no %s number %d", what, number)
		}
	}
	return nil
}

func (s set) add(ctx context.Context, members []uint32) error {
	return par.Serial(ctx, len(members), edgeGrain, func(lo, hi int) {
		for _, member := range members[lo:hi] {
			s.words[member/64] |= 1 << (member % 64)
		}
	})
}

// invert leaves the other numbers below n.
func (s set) invert(n int) {
	for i, word := range s.words {
		s.words[i] = ^word
	}
	if n%64 > 0 {
		s.words[n/64] &= 1<<(n%64) - 1
	}
}

// count prepares rank, and returns the members, ascending and never nil.
func (s set) count(ctx context.Context) ([]uint32, error) {
	total := 0
	for i, word := range s.words {
		s.before[i] = uint32(total)
		total += bits.OnesCount64(word)
	}
	members := mem.Raw[uint32](mem.Of(ctx), total)
	return members, par.For(ctx, len(s.words), edgeGrain/8, func(_, lo, hi int) {
		at := s.before[lo]
		for i, word := range s.words[lo:hi] {
			for ; word != 0; word &= word - 1 {
				members[at] = uint32(64*(lo+i) + bits.TrailingZeros64(word))
				at++
			}
		}
	})
}

func (s set) rank(member uint32) uint32 {
	return s.before[member/64] + uint32(bits.OnesCount64(s.words[member/64]&(1<<(member%64)-1)))
}

// label writes twice the rank of each number, plus one if it is a member, and
// returns how many are.
//
//go:noinline
func (s set) label(numbers, labels []uint32) (members uint32) {
	labels, before := labels[:len(numbers)], s.before[:len(s.words)]
	for i, number := range numbers {
		upTo := s.words[number/64] << (^number % 64)
		member := uint32(upTo >> 63)
		labels[i] = 2*(before[number/64]+uint32(bits.OnesCount64(upTo))) - member
		members += member
	}
	return members
}

// renumber replaces members by their ranks.
func (s set) renumber(ctx context.Context, members []uint32) error {
	return par.For(ctx, len(members), edgeGrain, func(_, lo, hi int) {
		members := members[lo:hi]
		for i, member := range members {
			members[i] = s.rank(member)
		}
	})
}
