package algo

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/peel"
)

// CoreNumbers returns for each node the largest k for which KCore holds it.
// It peels the graph level by level, in O(nodes + edges).
func CoreNumbers(ctx context.Context, g *subgraph.Graph, distinct bool) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	p, err := corePeeler(mem.With(ctx, scratch), g, distinct)
	if err != nil {
		return nil, err
	}
	cores := mem.Raw[uint32](mem.Of(ctx), g.NodeCount())
	for level := uint32(0); len(p.Peeled) < len(cores); {
		done := len(p.Peeled)
		next, err := p.Peel(level)
		if err != nil {
			return nil, err
		}
		for _, node := range p.Peeled[done:] {
			cores[node] = level
		}
		level = next
	}
	return cores, nil
}

// KCore returns the ascending nodes of the largest subgraph in which every
// degree is at least k. Degree is in plus out, so parallel edges count once
// each and a loop twice; with distinct it counts other nodes instead.
func KCore(ctx context.Context, g *subgraph.Graph, k int, distinct bool) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	p, err := corePeeler(mem.With(ctx, scratch), g, distinct)
	if err == nil && k > 0 {
		_, err = p.Peel(uint32(min(k-1, math.MaxUint32)))
	}
	if err != nil {
		return nil, err
	}
	return mem.Clone(mem.Of(ctx), p.Left()), nil
}

func corePeeler(ctx context.Context, g *subgraph.Graph, distinct bool) (_ *peel.Peeler, err error) {
	sides := make([]subgraph.Adjacency, 1, 2)
	switch {
	case distinct:
		sides[0], err = g.Simple(ctx)
	case g.Directed() && g.Cost(subgraph.Both) > 0: // not worth merging for one pass
		sides[0], err = g.Adjacency(ctx, subgraph.In)
		sides = append(sides, g.BySource())
	default:
		sides[0], err = g.Adjacency(ctx, subgraph.Both)
	}
	if err != nil {
		return nil, err
	}
	return peel.New(ctx, g.NodeCount(), sides)
}
