// Package triangle counts the triangles at each node of a graph.
//
// Nodes are ranked by degree and each linked pair is listed under its lower
// node, which keeps every list to O(√edges) entries (Chiba and Nishizeki,
// 1985). A triangle is then found once, from its middle node.
package triangle

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
	"macrame/subgraph"
)

const (
	entryGrain = 1 << 16
	nodeGrain  = 1 << 11
	// Nodes above this degree rank as equals. There are too few to lengthen a list.
	topDegree = 1<<16 - 1
)

// oriented is a simple graph whose nodes are numbered by rank.
type oriented struct {
	ranks []uint32   // by node of the original graph
	above group.Runs // each node's higher neighbours, ascending
	below group.Runs // each node's lower neighbours; a row is the pair's position in above
	arcs  []uint8    // by position in above: 2 if the pair is linked both ways, else 1; nil unless asked for
}

// orient simplifies the edges, which are listed under their sources. It works in ctx's arena.
func orient(ctx context.Context, edges subgraph.Adjacency, withArcs bool) (o oriented, err error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	if o.ranks, err = rankByDegree(ctx, edges); err != nil {
		return o, err
	}
	lower, higher := mem.Raw[uint32](scratch, len(edges.Nodes)), mem.Raw[uint32](scratch, len(edges.Nodes))
	bySource := group.Runs{Offsets: edges.Offsets}
	err = par.For(ctx, len(lower), entryGrain, func(_, lo, hi int) {
		for source := bySource.Owner(lo); lo < hi; source++ {
			end, rank := min(int(edges.Offsets[source+1]), hi), o.ranks[source]
			lower, higher := lower[lo:end], higher[lo:end]
			for i, target := range edges.Nodes[lo:end] {
				other := o.ranks[target]
				lower[i], higher[i] = min(rank, other), max(rank, other)
			}
			lo = end
		}
	})
	if err != nil {
		return o, err
	}
	pairs, err := group.Pairs(mem.With(ctx, scratch), lower, higher, len(o.ranks))
	if err != nil {
		return o, err
	}
	mem.Free(scratch, lower)
	mem.Free(scratch, higher)
	if err := o.keepDistinct(ctx, pairs); err != nil {
		return o, err
	}
	if withArcs {
		if err := o.countArcs(ctx, pairs, edges); err != nil {
			return o, err
		}
	}
	positions := pairs.Rows[:len(o.above.Values)]
	err = par.For(ctx, len(positions), 4*entryGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			positions[i] = uint32(i)
		}
	})
	if err != nil {
		return o, err
	}
	o.below, err = group.Runs{Offsets: o.above.Offsets, Values: o.above.Values, Rows: positions}.Transpose(ctx)
	return o, err
}

func rankByDegree(ctx context.Context, edges subgraph.Adjacency) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	n := len(edges.Offsets) - 1
	degrees := mem.Make[uint32](mem.Of(ctx), n)
	err := par.Serial(ctx, len(edges.Nodes), 4*entryGrain, func(lo, hi int) {
		targets := edges.Nodes[lo:hi]
		for ; len(targets) >= 4; targets = targets[4:] {
			a, b, c, d := &degrees[targets[0]], &degrees[targets[1]], &degrees[targets[2]], &degrees[targets[3]]
			*a++
			*b++
			*c++
			*d++
		}
		for _, target := range targets {
			degrees[target]++
		}
	})
	if err != nil {
		return nil, err
	}
	highest := uint32(0)
	for node := range degrees {
		degrees[node] = min(degrees[node]+edges.Offsets[node+1]-edges.Offsets[node], topDegree)
		highest = max(highest, degrees[node])
	}
	_, order, err := group.ByKey(mem.With(ctx, scratch), degrees, int(highest)+1)
	if err != nil {
		return nil, err
	}
	ranks := degrees
	return ranks, par.For(ctx, n, entryGrain, func(_, lo, hi int) {
		for i, node := range order[lo:hi] {
			ranks[node] = uint32(lo + i)
		}
	})
}

// keepDistinct sets above to the pairs without loops and repeats.
func (o *oriented) keepDistinct(ctx context.Context, pairs group.Runs) error {
	lists, err := subgraph.Adjacency{Offsets: pairs.Offsets, Nodes: pairs.Values}.Distinct(ctx)
	o.above = group.Runs{Offsets: lists.Offsets, Values: lists.Nodes}
	mem.Hold(mem.Of(ctx), lists.Offsets)
	mem.Hold(mem.Of(ctx), lists.Nodes)
	return err
}

// countArcs sets arcs from the rows of pairs, which are positions in edges.
func (o *oriented) countArcs(ctx context.Context, pairs group.Runs, edges subgraph.Adjacency) error {
	o.arcs = mem.Raw[uint8](mem.Of(ctx), len(o.above.Values))
	return par.For(ctx, len(o.ranks), nodeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			i, end := pairs.Offsets[node], pairs.Offsets[node+1]
			for at := o.above.Offsets[node]; at < o.above.Offsets[node+1]; at++ {
				higher := o.above.Values[at]
				for pairs.Values[i] != higher { // loops
					i++
				}
				first := i
				for i < end && pairs.Values[i] == higher {
					i++
				}
				// A pair's rows ascend, so the edges from one end all precede those from the other.
				o.arcs[at] = 1
				if i-first > 1 && edges.Nodes[pairs.Rows[first]] != edges.Nodes[pairs.Rows[i-1]] {
					o.arcs[at] = 2
				}
			}
		}
	})
}
