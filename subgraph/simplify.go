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
	isFirst, merged, err := g.mergeParallel(mem.With(ctx, scratch), how)
	if err != nil {
		return nil, err
	}
	edges, err := selected(mem.With(ctx, scratch), len(isFirst), func(lo, hi int, out []uint32) (count int) {
		for i, first := range isFirst[lo:hi] {
			out[count] = uint32(lo + i)
			count += oneIf(first)
		}
		return count
	})
	if err != nil {
		return nil, err
	}
	kept, err := Edges{Weights: merged, Rows: g.edges.Rows, Undirected: g.edges.Undirected}.take(ctx, edges)
	if err != nil {
		return nil, err
	}
	if kept.Sources, kept.Targets, err = g.endsOf(mem.With(ctx, scratch), edges); err != nil {
		return nil, err
	}
	return FromCodes(ctx, g.ids, kept, g.nodeAttributes...)
}

// mergeParallel marks the first of each set of parallel edges and gives it the
// weight of the set. An edge without parallels keeps its place untouched, so
// that a nearly simple graph costs few scattered writes.
func (g *Graph) mergeParallel(ctx context.Context, how Merge) (isFirst []bool, merged []float64, err error) {
	lists, err := g.runs(ctx, Out)
	if err != nil {
		return nil, nil, err
	}
	weights := g.edges.Weights
	isFirst = mem.Raw[bool](mem.Of(ctx), g.EdgeCount())
	if how != NoMerge {
		merged = mem.Raw[float64](mem.Of(ctx), g.EdgeCount())
	}
	err = par.For(ctx, g.EdgeCount(), edgeGrain, func(_, lo, hi int) {
		for edge := lo; edge < hi; edge++ {
			isFirst[edge] = true
		}
		if weights != nil && how != Count {
			copy(merged[lo:hi], weights[lo:hi])
		} else if how != NoMerge {
			for edge := lo; edge < hi; edge++ {
				merged[edge] = 1
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return isFirst, merged, par.For(ctx, g.NodeCount(), nodeGrain, func(_, lo, hi int) {
		for node := uint32(lo); node < uint32(hi); node++ {
			far, edges := lists.Values[lists.Offsets[node]:lists.Offsets[node+1]], edgesOf(lists, node)
			for start, end := 0, 0; start < len(far); start = end {
				for end++; end < len(far) && far[end] == far[start]; end++ {
				}
				// An undirected set is listed from both ends; the lower one merges it.
				if end-start == 1 && far[start] != node || g.edges.Undirected && far[start] < node {
					continue
				}
				for _, edge := range edges[start:end] {
					isFirst[edge] = false
				}
				isFirst[edges[start]] = far[start] != node
				if how != NoMerge {
					merged[edges[start]] = how.of(weights, edges[start:end])
				}
			}
		}
	})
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
