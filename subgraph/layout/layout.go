// Package layout places a graph's nodes in the plane, for drawing.
//
// Edges pull like springs, and nodes push each other apart in proportion to
// their degrees, as in ForceAtlas2 (Jacomy et al., 2014). The pushes are summed
// over a Barnes-Hut tree, and each component settles from coarse to fine, as in
// Hu's multilevel method (2005), so a round costs O(m + n log n) and few are
// needed. The positions are the same for any number of threads.
package layout

import (
	"context"
	"math/rand/v2"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/subgraph"
)

// A component of more nodes than this has all workers to itself.
const sharedSize = 512

type point struct{ x, y float64 }

// Force returns each node's coordinates, centred on the origin and within
// [-1, 1]. It reads the graph as simple, undirected and unweighted. Components
// are set side by side, largest first.
func Force(ctx context.Context, g *subgraph.Graph, seed uint64) (x, y []float64, err error) {
	adjacency, err := g.Simple(ctx)
	if err != nil {
		return nil, nil, err
	}
	results, scratch := mem.Of(ctx), mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)

	n := g.NodeCount()
	parts, err := split(ctx, adjacency, n)
	if err != nil {
		return nil, nil, err
	}
	at := mem.Make[point](scratch, n)
	meter := progress.Start(ctx, n)
	place := func(ctx context.Context, c component) error {
		return settleComponent(ctx, parts, c, at[c.lo:c.hi], seed, meter)
	}
	small := parts.components
	for ; len(small) > 0 && small[0].size() > sharedSize; small = small[1:] {
		if err := place(ctx, small[0]); err != nil {
			return nil, nil, err
		}
	}
	alone := par.WithWorkers(ctx, 1)
	err = par.Try(ctx, len(small), 1, func(_, i, _ int) error { return place(alone, small[i]) })
	if err != nil {
		return nil, nil, err
	}
	pack(parts.components, at)

	x, y = mem.Raw[float64](results, n), mem.Raw[float64](results, n)
	err = par.For(ctx, n, 1<<16, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			x[parts.order[i]], y[parts.order[i]] = at[i].x, at[i].y
		}
	})
	return x, y, err
}

// settleComponent lays one component out around the origin.
func settleComponent(ctx context.Context, parts *partition, c component, out []point, seed uint64, meter *progress.Meter) error {
	if c.size() <= 2 {
		for i := range out {
			out[i] = point{x: float64(i)}
		}
		meter.Add(c.size())
		return nil
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)

	finest, err := parts.level(ctx, c)
	if err != nil {
		return err
	}
	levels := []*level{finest}
	for top := finest; top.size() > 3; levels = append(levels, top) {
		if top, err = top.coarsen(ctx); err != nil {
			return err
		}
	}

	random := rand.New(rand.NewPCG(seed, uint64(c.size())))
	var coarser []point
	for _, level := range slices.Backward(levels) {
		s := newSimulation(scratch, level, forcesFor(finest))
		s.scatter(coarser, random)
		if err := s.run(ctx, meter, s.size()-len(coarser)); err != nil {
			return err
		}
		coarser = s.at
	}
	copy(out, coarser)
	orient(out)
	return nil
}
