package layout

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/link/group"
)

type spring struct {
	to        uint32
	stiffness float32
}

// level is a connected graph whose nodes stand for groups of the next finer
// level. Masses and stiffnesses add up, so all levels settle at one scale.
type level struct {
	offsets []uint32
	springs []spring
	mass    []float64
	parent  []uint32 // each node's group in the next coarser level, if there is one
}

func newLevel(arena *mem.Arena, nodes, maxSprings int) *level {
	return &level{
		offsets: mem.Make[uint32](arena, nodes+1),
		springs: mem.Raw[spring](arena, maxSprings)[:0],
		mass:    mem.Make[float64](arena, nodes),
	}
}

func (l *level) size() int { return len(l.mass) }

func (l *level) springsOf(u uint32) []spring { return l.springs[l.offsets[u]:l.offsets[u+1]] }

// match pairs each node with the free neighbour that it is tied to most for
// that neighbour's mass. A node without a free one joins a neighbour's group,
// so even a star shrinks by half or more.
func (l *level) match(ctx context.Context) (groups int, err error) {
	const free = math.MaxUint32
	l.parent = mem.Raw[uint32](mem.Of(ctx), l.size())
	for u := range l.parent {
		l.parent[u] = free
	}
	for u := range uint32(l.size()) {
		if u%checkEvery == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		if l.parent[u] != free {
			continue
		}
		var mate uint32
		var tightest float64
		mateIsFree := false
		for _, s := range l.springsOf(u) {
			tie, isFree := float64(s.stiffness)/l.mass[s.to], l.parent[s.to] == free
			if isFree && !mateIsFree || isFree == mateIsFree && tie > tightest {
				mate, tightest, mateIsFree = s.to, tie, isFree
			}
		}
		if mateIsFree {
			l.parent[mate] = uint32(groups)
			groups++
		}
		l.parent[u] = l.parent[mate]
	}
	return groups, nil
}

// coarsen returns the next coarser level.
func (l *level) coarsen(ctx context.Context) (*level, error) {
	groups, err := l.match(ctx)
	if err != nil {
		return nil, err
	}
	offsets, members, err := group.ByKey(ctx, l.parent, groups)
	if err != nil {
		return nil, err
	}
	coarse := newLevel(mem.Of(ctx), groups, len(l.springs))
	latest := mem.Make[uint32](mem.Of(ctx), groups) // one past the last spring to each group
	for g := range uint32(groups) {
		if g%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, u := range members[offsets[g]:offsets[g+1]] {
			coarse.mass[g] += l.mass[u]
			for _, s := range l.springsOf(u) {
				switch to := l.parent[s.to]; {
				case to == g:
				case latest[to] > coarse.offsets[g]:
					coarse.springs[latest[to]-1].stiffness += s.stiffness
				default:
					coarse.springs = append(coarse.springs, spring{to, s.stiffness})
					latest[to] = uint32(len(coarse.springs))
				}
			}
		}
		coarse.offsets[g+1] = uint32(len(coarse.springs))
	}
	return coarse, nil
}
