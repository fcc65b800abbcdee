package subgraph

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// Merge says what parallel edges weigh once they are one.
type Merge int

// NoMerge leaves the merged edges without weights, so only a graph without
// weights accepts it.
const (
	NoMerge Merge = iota
	Sum
	Min
	Max
	Mean
	Count
)

// Simplify returns the graph without loops, and with each set of parallel
// edges merged into one that has the ends and the row of their first. Types,
// intervals and edge attributes describe single edges, and are left out.
func (g *Graph) Simplify(ctx context.Context, how Merge) (*Graph, error) {
	if how < NoMerge || how > Count || how == NoMerge && g.Weighted() {
		return nil, fault.New(fault.InvalidValue, `say how to merge the weights of parallel edges: "sum", "min", "max", "mean" or "count"`)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	blocks, err := g.findParallels(ctx, scratch, how)
	if err != nil {
		return nil, err
	}
	kept := newSet(scratch, g.EdgeCount())
	for _, block := range blocks {
		if err := kept.add(ctx, block.dropped); err != nil {
			return nil, err
		}
	}
	kept.invert(g.EdgeCount())
	columns := Edges{Rows: g.edges.Rows, Undirected: g.edges.Undirected}
	if how != Count {
		columns.Weights = g.edges.Weights
	}
	bare := Graph{ids: g.ids, nodeAttributes: g.nodeAttributes, out: g.out, edges: columns}
	view, err := bare.keepEdges(ctx, kept)
	mem.Free(mem.Of(ctx), view.FromEdges)
	if err != nil || how == NoMerge {
		return view.Graph, err
	}
	if view.edges.Weights == nil {
		if view.edges.Weights, err = filled(ctx, view.EdgeCount(), 1.0); err != nil {
			return nil, err
		}
	}
	err = par.For(ctx, len(blocks), 8, func(_, lo, hi int) {
		for _, block := range blocks[lo:hi] {
			for _, m := range block.merged {
				view.edges.Weights[kept.rank(m.edge)] = m.weight
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return view.Graph, view.weigh(ctx)
}

// parallels are the edges of some nodes that Simplify changes.
type parallels struct {
	dropped []uint32
	merged  []mergedEdge
}

type mergedEdge struct {
	edge   uint32
	weight float64
}

func (g *Graph) findParallels(ctx context.Context, arena *mem.Arena, how Merge) ([]parallels, error) {
	lists, err := g.runs(ctx, Out)
	if err != nil {
		return nil, err
	}
	blocks := make([]parallels, par.Blocks(g.NodeCount(), nodeGrain))
	return blocks, par.For(ctx, g.NodeCount(), nodeGrain, func(_, lo, hi int) {
		var found parallels
		for node := uint32(lo); node < uint32(hi); node++ {
			far, edges := lists.Values[lists.Offsets[node]:lists.Offsets[node+1]], edgesOf(lists, node)
			for start, end := nextRun(far, 0, node); start < end; start, end = nextRun(far, end, node) {
				switch {
				case far[start] == node:
					found.dropped = mem.Append(arena, found.dropped, edges[start:end]...)
				case g.Directed() || far[start] > node: // or else the other end has merged them
					found.dropped = mem.Append(arena, found.dropped, edges[start+1:end]...)
					found.merged = mem.Append(arena, found.merged, mergedEdge{edges[start], how.of(g.edges.Weights, edges[start:end])})
				}
			}
		}
		blocks[lo/nodeGrain] = found
	})
}

// nextRun returns the next run of loops or of parallel edges in a node's list,
// or an empty one.
func nextRun(far []uint32, from int, self uint32) (start, end int) {
	for start = from; start < len(far); start++ {
		if far[start] == self || start+1 < len(far) && far[start+1] == far[start] {
			break
		}
	}
	for end = start; end < len(far) && far[end] == far[start]; end++ {
	}
	return start, end
}

func (how Merge) of(weights []float64, edges []uint32) float64 {
	count := float64(len(edges))
	switch {
	case how == Count:
		return count
	case how == Sum:
		return sumAt(weights, edges)
	case weights == nil:
		return 1
	case how == Mean:
		return meanAt(weights, edges)
	}
	least, most := weights[edges[0]], weights[edges[0]]
	for _, edge := range edges {
		least, most = min(least, weights[edge]), max(most, weights[edge])
	}
	if how == Min {
		return least
	}
	return most
}

func meanAt(weights []float64, edges []uint32) (mean float64) {
	count := float64(len(edges))
	if total := sumAt(weights, edges); !math.IsInf(total, 0) {
		return total / count
	}
	for _, edge := range edges { // the sum overflows, but the mean cannot
		mean += weights[edge] / count
	}
	return mean
}
