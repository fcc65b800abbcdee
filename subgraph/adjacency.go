package subgraph

import (
	"context"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

// Direction says which of a node's edges to follow.
type Direction int

// In an undirected graph all three mean Both.
const (
	Out Direction = iota
	In
	Both
)

// Adjacency lists the far ends of each node's edges, ascending, and parallel
// edges in order of their numbers.
type Adjacency struct{ Offsets, Nodes []uint32 }

// Of returns the far ends of the node's edges.
func (a Adjacency) Of(node uint32) []uint32 { return a.Nodes[a.Offsets[node]:a.Offsets[node+1]] }

// Adjacency returns the lists for a direction, built on first use. Both lists
// each edge from either end, and so a loop twice.
func (g *Graph) Adjacency(ctx context.Context, direction Direction) (Adjacency, error) {
	runs, err := g.runs(ctx, direction)
	return Adjacency{runs.Offsets, runs.Values}, err
}

// EdgeNumbers returns the edge behind each entry of Adjacency.Nodes.
func (g *Graph) EdgeNumbers(ctx context.Context, direction Direction) ([]uint32, error) {
	runs, err := g.runs(ctx, direction)
	return runs.Rows, err
}

// BySource returns the lists that the graph stores: each edge once, under its
// source, also if the graph is undirected. They cost nothing.
func (g *Graph) BySource() Adjacency { return Adjacency{g.out.Offsets, g.out.Values} }

// EdgeNumbersBySource returns the edge behind each entry of BySource.
func (g *Graph) EdgeNumbersBySource() []uint32 { return g.out.Rows }

// Cost returns the work that the next call of Adjacency will do: none if the
// lists are built, else Size.
func (g *Graph) Cost(direction Direction) int {
	built := true
	switch g.effective(direction) {
	case In:
		_, built = g.in.Peek()
	case Both:
		_, built = g.both.Peek()
	}
	if built {
		return 0
	}
	return g.Size()
}

func (g *Graph) effective(direction Direction) Direction {
	if g.edges.Undirected {
		return Both
	}
	return direction
}

func (g *Graph) runs(ctx context.Context, direction Direction) (group.Runs, error) {
	switch g.effective(direction) {
	case Out:
		return g.out, nil
	case In:
		return g.byTarget(ctx)
	case Both:
		return g.both.Get(ctx, g.arena, g.buildBoth)
	}
	return group.Runs{}, fault.New(fault.InvalidValue, "there is no direction %d", direction)
}

func (g *Graph) byTarget(ctx context.Context) (group.Runs, error) {
	if in, built := g.in.Peek(); built {
		return in, nil
	}
	return g.in.Get(ctx, g.arena, g.out.Transpose)
}

func (g *Graph) buildBoth(ctx context.Context) (both group.Runs, err error) {
	out := g.out
	in, built := g.in.Peek()
	if g.Directed() {
		in, err = g.byTarget(ctx)
	} else if !built { // and never asked for again
		scratch := mem.NewArena()
		defer scratch.Release()
		in, err = out.Transpose(mem.With(ctx, scratch))
	}
	if err != nil {
		return both, err
	}
	return mergeLists(ctx, out, in)
}

// Simple returns each node's distinct other neighbours in either direction:
// the graph without directions, loops or parallel edges. It is built on first
// use, and shares the lists of Both if those are the same.
func (g *Graph) Simple(ctx context.Context) (Adjacency, error) {
	return g.simple.Get(ctx, g.arena, func(ctx context.Context) (Adjacency, error) {
		both, err := g.Adjacency(ctx, Both)
		if err != nil {
			return Adjacency{}, err
		}
		return both.Distinct(ctx)
	})
}

// Distinct returns the lists without loops and repeats: a itself if it has none.
func (a Adjacency) Distinct(ctx context.Context) (Adjacency, error) {
	arena, n := mem.Of(ctx), len(a.Offsets)-1
	offsets := mem.Raw[uint32](arena, n+1)
	offsets[0] = 0
	if err := a.countOthers(ctx, offsets[1:]); err != nil {
		return Adjacency{}, err
	}
	total := uint32(0)
	for node, count := range offsets {
		total += count
		offsets[node] = total
	}
	if int(total) == len(a.Nodes) {
		mem.Free(arena, offsets)
		return a, nil
	}
	nodes := mem.Raw[uint32](arena, int(total))
	return Adjacency{offsets, nodes}, par.For(ctx, n, nodeGrain, func(_, lo, hi int) {
		for node := uint32(lo); node < uint32(hi); node++ {
			copyOthers(nodes[offsets[node]:offsets[node+1]], a.Of(node), node)
		}
	})
}

func (a Adjacency) countOthers(ctx context.Context, counts []uint32) error {
	return par.For(ctx, len(counts), nodeGrain, func(_, lo, hi int) {
		for node := uint32(lo); node < uint32(hi); node++ {
			counts[node] = countOthers(a.Of(node), node)
		}
	})
}

// isOther returns 1 if far is neither of the two, else 0, without a branch.
func isOther(far, previous, self uint32) uint32 {
	return (-(far ^ previous) & -(far ^ self)) >> 31
}

// countOthers returns how many distinct nodes but self an ascending list holds.
func countOthers(list []uint32, self uint32) (count uint32) {
	previous := self
	for _, far := range list {
		count += isOther(far, previous, self)
		previous = far
	}
	return count
}

// copyOthers fills out with the nodes that countOthers counted.
func copyOthers(out, list []uint32, self uint32) {
	previous := self
	for i, at := 0, 0; at < len(out); i++ {
		far := list[i]
		out[at] = far
		at += int(isOther(far, previous, self))
		previous = far
	}
}
