package algo

import (
	"context"

	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/triangle"
)

// Triangles returns the number of triangles at each node of the simple graph:
// directions, loops, parallel edges and weights are ignored. It takes
// O(edges^1.5) at worst.
func Triangles(ctx context.Context, g *subgraph.Graph) ([]int64, error) {
	counts := mem.Raw[int64](mem.Of(ctx), g.NodeCount())
	return counts, triangle.Count(ctx, g, false, func(node int, _, links uint64) {
		counts[node] = int64(links)
	})
}

// Clustering returns for each node the share of the pairs of its neighbours
// that are linked, or 0 if it has fewer than two. With directed, the pairs are
// ordered and a link must have their direction, which is LDBC Graphalytics'
// LCC. It costs what Triangles does.
func Clustering(ctx context.Context, g *subgraph.Graph, directed bool) ([]float64, error) {
	directed = directed && g.Directed()
	shares := mem.Raw[float64](mem.Of(ctx), g.NodeCount())
	return shares, triangle.Count(ctx, g, directed, func(node int, neighbors, links uint64) {
		if !directed {
			links *= 2
		}
		shares[node] = float64(links) / float64(max(neighbors*(neighbors-1), 1))
	})
}
