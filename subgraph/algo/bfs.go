package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
)

// BFS returns the fewest edges on a path from source to each node that has one
// of at most maxHops. It takes time linear in the edges that it reaches.
func BFS(ctx context.Context, g *subgraph.Graph, source uint32, maxHops int, direction subgraph.Direction) (Reached[uint32], error) {
	return bfs(ctx, g, reachQuery{sources: []uint32{source}}, maxHops, direction)
}

// BFSFromNearest is BFS from the nearest of several sources, which it names.
func BFSFromNearest(ctx context.Context, g *subgraph.Graph, sources []uint32, maxHops int, direction subgraph.Direction) (Reached[uint32], error) {
	return bfs(ctx, g, nearestQuery(sources), maxHops, direction)
}

func bfs(ctx context.Context, g *subgraph.Graph, query reachQuery, maxHops int, direction subgraph.Direction) (none Reached[uint32], err error) {
	if maxHops < 0 {
		return none, fault.New(fault.InvalidValue, "the cutoff must be at least 0, not %d", maxHops)
	}
	maxHops = min(maxHops, noNode-1)
	scratch := mem.NewArena()
	defer scratch.Release()
	if err := query.prepare(ctx, scratch, g, Travel{direction, subgraph.Unweighted}); err != nil {
		return none, err
	}
	if reached, ok, err := reachNearby[uint32](ctx, scratch, query, math.Float64bits(float64(maxHops))); ok || err != nil {
		return reached, err
	}
	f, err := newFlood(ctx, scratch, g, direction)
	if err != nil {
		return none, err
	}
	if err := f.run(query.sources, maxHops, nil); err != nil {
		return none, err
	}
	return reachedOf(ctx, query, f.depths, uint32(maxHops), f.count)
}
