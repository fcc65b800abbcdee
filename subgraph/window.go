package subgraph

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

// eraEdges is how many consecutive edges share an era; a multiple of 64.
const eraEdges = 1 << 12

// era covers the intervals of some edges. Tables tend to be in order of time,
// so that a window can skip most of them.
type era struct{ from, to int64 }

// Window returns the edges whose interval overlaps [start, end), and only the
// nodes that they touch.
func (g *Graph) Window(ctx context.Context, start, end int64) (View, error) {
	if g.edges.ValidFrom == nil {
		return View{}, errUntimed()
	}
	if start >= end {
		return View{}, fault.New(fault.InvalidValue, "a window must start before it ends")
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	overlapping, err := g.overlapping(mem.With(ctx, scratch), start, end)
	if err != nil {
		return View{}, err
	}
	edges, err := overlapping.count(ctx)
	if err != nil {
		return View{}, err
	}
	// Windows come in series and are small, so each sorts its own edges rather
	// than sift all the lists.
	sources, targets, err := g.EdgeList(ctx)
	pick(mem.With(ctx, scratch), &sources, edges, &err)
	pick(mem.With(ctx, scratch), &targets, edges, &err)
	if err != nil {
		return View{}, err
	}
	touched := newSet(scratch, g.NodeCount())
	if err := cmp.Or(touched.add(ctx, sources), touched.add(ctx, targets)); err != nil {
		return View{}, err
	}
	nodes, err := touched.count(ctx)
	if err := cmp.Or(err, touched.renumber(ctx, sources), touched.renumber(ctx, targets)); err != nil {
		return View{}, err
	}
	out, err := group.Pairs(ctx, sources, targets, len(nodes))
	if err != nil {
		return View{}, err
	}
	return g.cut(ctx, nodes, edges, out)
}

func (g *Graph) overlapping(ctx context.Context, start, end int64) (set, error) {
	eras, err := g.eras.Get(ctx, g.arena, g.buildEras)
	if err != nil {
		return set{}, err
	}
	edges := newSet(mem.Of(ctx), g.EdgeCount())
	return edges, par.For(ctx, g.EdgeCount(), edgeGrain, func(_, lo, hi int) {
		for at := lo; at < hi; at += 64 {
			if e := eras[at/eraEdges]; e.from < end && e.to > start {
				edges.words[at/64] = overlaps(g.edges.ValidFrom[at:min(at+64, hi)], g.edges.ValidTo[at:], start, end)
			}
		}
	})
}

// overlaps returns a bit for each of up to 64 intervals. It compares by
// borrowing, since a branch would be a coin toss.
//
//go:noinline
func overlaps(from, to []int64, start, end int64) (word uint64) {
	const sign = 1 << 63
	low, high := uint64(start)^sign, uint64(end)^sign
	to = to[:len(from)]
	for i, begins := range from {
		_, inTime := bits.Sub64(uint64(begins)^sign, high, 0)
		_, lasts := bits.Sub64(low, uint64(to[i])^sign, 0)
		word = word>>1 | (inTime&lasts)<<63
	}
	return word >> (64 - len(from))
}

func (g *Graph) buildEras(ctx context.Context) ([]era, error) {
	eras := make([]era, par.Blocks(g.EdgeCount(), eraEdges))
	return eras, par.For(ctx, g.EdgeCount(), eraEdges, func(_, lo, hi int) {
		eras[lo/eraEdges] = era{slices.Min(g.edges.ValidFrom[lo:hi]), slices.Max(g.edges.ValidTo[lo:hi])}
	})
}

// Span returns the least [start, end) that holds the first and the last
// microsecond of every interval, open ends apart. It is empty, with start at
// Forever, if there are none.
func (g *Graph) Span(ctx context.Context) (start, end int64, err error) {
	if g.edges.ValidFrom == nil {
		return 0, 0, errUntimed()
	}
	spans := make([]era, par.Blocks(g.EdgeCount(), edgeGrain))
	err = par.For(ctx, g.EdgeCount(), edgeGrain, func(_, lo, hi int) {
		start, end := Forever, Always
		for i, from := range g.edges.ValidFrom[lo:hi] {
			if from != Always {
				start, end = min(start, from), max(end, from+1)
			}
			if to := g.edges.ValidTo[lo+i]; to != Forever {
				start, end = min(start, to-1), max(end, to)
			}
		}
		spans[lo/edgeGrain] = era{start, end}
	})
	start, end = Forever, Always
	for _, span := range spans {
		start, end = min(start, span.from), max(end, span.to)
	}
	return start, end, err
}

func errUntimed() error {
	return fault.New(fault.InvalidValue, "the edges have no times; build the graph with time=, valid_from= or valid_to=")
}
