package algo

import (
	"context"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/community"
)

// Modularity returns the share of the weight that lies within communities,
// less resolution times the share that the nodes' degrees lead one to expect
// (Newman and Girvan, 2004). Edges count as undirected, and a graph without
// weight scores 0. Each node's label is below the node count. It takes
// O(nodes + edges).
func Modularity(ctx context.Context, g *subgraph.Graph, labels []uint32, resolution float64, weighting subgraph.Weighting) (float64, error) {
	if err := checkResolution(resolution); err != nil {
		return 0, err
	}
	if n := g.NodeCount(); len(labels) != n || n > 0 && int(slices.Max(labels)) >= n {
		return 0, fault.New(fault.InvalidValue, "modularity needs a label below %d for each of the %d nodes", n, n)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	lists, err := communityLists(mem.With(ctx, scratch), g, weighting)
	if err != nil {
		return 0, err
	}
	return community.Modularity(ctx, lists, labels, resolution)
}
