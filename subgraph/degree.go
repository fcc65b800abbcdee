package subgraph

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

// sides returns the two adjacencies whose lists together hold a direction's
// edges, which spares a directed graph the merge. The second may be empty.
func (g *Graph) sides(ctx context.Context, direction Direction) (first, second group.Runs, err error) {
	if direction == Both && g.Directed() {
		second, err = g.runs(ctx, In)
		return g.out, second, err
	}
	first, err = g.runs(ctx, direction)
	return first, second, err
}

// DegreeCost is Cost for Degree and WeightedDegree.
func (g *Graph) DegreeCost(direction Direction) int {
	if direction == Both {
		direction = In
	}
	return g.Cost(direction)
}

// Degree returns how many edges the node has in a direction. Under Both,
// parallel edges count once each and a loop twice.
func (g *Graph) Degree(ctx context.Context, node uint32, direction Direction) (int, error) {
	first, second, err := g.sides(ctx, direction)
	return len(edgesOf(first, node)) + len(edgesOf(second, node)), err
}

// WeightedDegree is Degree with each edge counted by its weight.
func (g *Graph) WeightedDegree(ctx context.Context, node uint32, direction Direction) (float64, error) {
	first, second, err := g.sides(ctx, direction)
	return sumAt(g.edges.Weights, edgesOf(first, node)) + sumAt(g.edges.Weights, edgesOf(second, node)), err
}

// DistinctDegree returns how many other nodes the node's edges reach.
func (g *Graph) DistinctDegree(ctx context.Context, node uint32, direction Direction) (int, error) {
	lists, err := g.Adjacency(ctx, direction)
	if err != nil {
		return 0, err
	}
	return int(countOthers(lists.Of(node), node)), nil
}

// Degrees returns the Degree of every node.
func (g *Graph) Degrees(ctx context.Context, direction Direction) ([]uint32, error) {
	if g.DegreeCost(direction) > 0 {
		return g.countDegrees(ctx, g.effective(direction) == Both)
	}
	first, second, err := g.sides(ctx, direction)
	if err != nil {
		return nil, err
	}
	degrees := mem.Raw[uint32](mem.Of(ctx), g.NodeCount())
	return degrees, par.For(ctx, len(degrees), edgeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			degrees[node] = first.Offsets[node+1] - first.Offsets[node]
		}
		for node := lo; second.Offsets != nil && node < hi; node++ {
			degrees[node] += second.Offsets[node+1] - second.Offsets[node]
		}
	})
}

// countDegrees counts targets, which is several times cheaper than listing them.
func (g *Graph) countDegrees(ctx context.Context, plusOut bool) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	n := g.NodeCount()
	workers := max(min(par.Workers(ctx), g.EdgeCount()/max(n, edgeGrain)), 1)
	counts := mem.Make[uint32](scratch, workers*n)
	err := par.For(par.WithWorkers(ctx, workers), g.EdgeCount(), edgeGrain, func(worker, lo, hi int) {
		counts := counts[worker*n:][:n]
		for _, target := range g.out.Values[lo:hi] {
			counts[target]++
		}
	})
	if err != nil {
		return nil, err
	}
	degrees := mem.Raw[uint32](mem.Of(ctx), n)
	return degrees, par.For(ctx, n, edgeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			degree := uint32(oneIf(plusOut)) * (g.out.Offsets[node+1] - g.out.Offsets[node])
			for at := node; at < len(counts); at += n {
				degree += counts[at]
			}
			degrees[node] = degree
		}
	})
}

// WeightedDegrees returns the WeightedDegree of every node under a weighting.
func (g *Graph) WeightedDegrees(ctx context.Context, direction Direction, weighting Weighting) ([]float64, error) {
	if _, err := g.signsUnder(ctx, weighting); err != nil {
		return nil, err
	}
	first, second, err := g.sides(ctx, direction)
	if err != nil {
		return nil, err
	}
	weights, sums := g.EdgeWeights(weighting), mem.Raw[float64](mem.Of(ctx), g.NodeCount())
	return sums, par.For(ctx, len(sums), nodeGrain, func(_, lo, hi int) {
		for node := uint32(lo); node < uint32(hi); node++ {
			sums[node] = sumAt(weights, edgesOf(first, node)) + sumAt(weights, edgesOf(second, node))
		}
	})
}

// DistinctDegrees returns the DistinctDegree of every node.
func (g *Graph) DistinctDegrees(ctx context.Context, direction Direction) ([]uint32, error) {
	lists, err := g.Adjacency(ctx, direction)
	if err != nil {
		return nil, err
	}
	degrees := mem.Raw[uint32](mem.Of(ctx), g.NodeCount())
	return degrees, lists.countOthers(ctx, degrees)
}

func edgesOf(runs group.Runs, node uint32) []uint32 {
	if runs.Offsets == nil {
		return nil
	}
	return runs.Rows[runs.Offsets[node]:runs.Offsets[node+1]]
}

func sumAt(weights []float64, edges []uint32) (sum float64) {
	if weights == nil {
		return float64(len(edges))
	}
	for _, edge := range edges {
		sum += weights[edge]
	}
	return sum
}
