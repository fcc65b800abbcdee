package algo

import (
	"context"
	"math/rand/v2"

	"macrame/internal/mem"
	"macrame/subgraph"
)

// Betweenness returns for each node the share of shortest paths that pass
// through it, summed over the pairs of other nodes (Brandes, 2001). Normalized,
// it is the mean over those pairs. It is exact for the sources AllNodes, and an
// unbiased estimate for SampleNodes.
//
// A path is a sequence of nodes, so parallel edges make no more paths. An edge
// that adds nothing to a distance counts as barely longer than that: of equally
// cheap paths, only those with the fewest such edges are shortest.
//
// Each source costs a search of the graph, and they run in parallel.
func Betweenness(ctx context.Context, g *subgraph.Graph, sources []uint32, weighting subgraph.Weighting, normalized bool) ([]float64, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	tally, err := BetweennessTally(mem.With(ctx, scratch), g, sources, weighting)
	if err != nil {
		return nil, err
	}
	return BetweennessOf(ctx, g, tally, sources, normalized)
}

// BetweennessTally is the part of Betweenness that some of its sources account for.
func BetweennessTally(ctx context.Context, g *subgraph.Graph, sources []uint32, weighting subgraph.Weighting) (Tally, error) {
	if err := checkNodes(g, sources...); err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	a, err := arcsOf(ctx, scratch, g, Travel{Weighting: weighting})
	if err != nil {
		return nil, err
	}
	return tallySources(ctx, g.NodeCount(), sources, 1, func(tally Tally) func([]uint32) error {
		b := newBrandes(ctx, scratch, a)
		return func(source []uint32) error { return b.add(source[0], tally) }
	})
}

// BetweennessOf finishes Betweenness from the tally of all its distinct sources.
func BetweennessOf(ctx context.Context, g *subgraph.Graph, tally Tally, sources []uint32, normalized bool) ([]float64, error) {
	if err := tally.check(g.NodeCount()); err != nil {
		return nil, err
	}
	if err := checkNodes(g, sources...); err != nil {
		return nil, err
	}
	others := float64(g.NodeCount() - 1)
	// score scales a sum over some sources to the sum over all other nodes.
	score := func(sum Sum, sources int) float64 {
		value := float64(sum.High) + float64(float64(sum.Low)*0x1p-64)
		switch {
		case value == 0:
			return 0
		case normalized:
			return value / (float64(sources) * (others - 1))
		case g.Directed():
			return value * (others / float64(sources))
		default:
			return value * (others / float64(sources)) / 2
		}
	}
	scores := mem.Raw[float64](mem.Of(ctx), len(tally))
	for node, sum := range tally {
		scores[node] = score(sum, len(sources))
	}
	for _, source := range sources {
		scores[source] = score(tally[source], len(sources)-1)
	}
	return scores, nil
}

// SampleNodes returns count of n nodes in ascending order, or all if there are
// no more. Every choice is equally likely.
func SampleNodes(ctx context.Context, n, count int, seed uint64) []uint32 {
	count = max(min(count, n), 0)
	nodes, random := mem.Raw[uint32](mem.Of(ctx), count)[:0], rand.New(rand.NewPCG(seed, 0))
	for node := 0; len(nodes) < count; node++ {
		if random.IntN(n-node) < count-len(nodes) {
			nodes = append(nodes, uint32(node))
		}
	}
	return nodes
}
