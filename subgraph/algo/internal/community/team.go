package community

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// nodeGrain is the block of a loop that does a step or two for each node.
const nodeGrain = 1 << 16

// team is the workers of one call, each with a tally.
type team[W weight] struct {
	*par.Crew
	ctx     context.Context
	arena   *mem.Arena
	tallies []tally[W]
}

// newTeam returns a team for g and the networks made from it. It works in ctx's arena.
func newTeam[W weight](ctx context.Context, g *network[W]) *team[W] {
	// A tally is as large as the nodes, so a sparse graph gets fewer workers
	// than would make the tallies dwarf it.
	workers := min(par.Workers(ctx), 8+2*g.entries/(1+g.size()), 1+g.entries/blockEntries)
	t := &team[W]{Crew: par.NewCrew(par.WithWorkers(ctx, workers)), ctx: ctx, arena: mem.Of(ctx)}
	t.tallies = make([]tally[W], t.Workers())
	for i := range t.tallies {
		t.tallies[i] = tally[W]{sums: mem.Make[W](t.arena, g.size()), arena: t.arena}
		for j := range runLength {
			t.tallies[i].ones[j] = 1
		}
	}
	return t
}

// spent returns how many entries the team has gathered since it was last asked.
func (t *team[W]) spent() (entries int) {
	for i := range t.tallies {
		entries += t.tallies[i].work
		t.tallies[i].work = 0
	}
	return entries
}

// singletons returns the labels that put each of n nodes on its own.
func (t *team[W]) singletons(arena *mem.Arena, n int) ([]uint32, error) {
	labels := mem.Raw[uint32](arena, n)
	return labels, t.For(n, nodeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			labels[node] = uint32(node)
		}
	})
}

// relabel replaces each label by what table holds for it.
func (t *team[W]) relabel(labels, table []uint32) error {
	return t.For(len(labels), nodeGrain, func(_, lo, hi int) {
		block := labels[lo:hi]
		for i, label := range block {
			block[i] = table[label]
		}
	})
}

// compact renumbers labels from 0, in place and keeping their order, and returns how many there are.
func (t *team[W]) compact(labels []uint32) (int, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	ranks := mem.Make[uint32](scratch, len(labels))
	err := par.Serial(t.ctx, len(labels), nodeGrain, func(lo, hi int) {
		for _, label := range labels[lo:hi] {
			ranks[label] = 1
		}
	})
	if err != nil {
		return 0, err
	}
	count := uint32(0)
	for label, used := range ranks {
		ranks[label] = count
		count += used
	}
	return int(count), t.relabel(labels, ranks)
}
