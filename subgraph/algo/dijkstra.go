package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
)

// Dijkstra returns the cost of the cheapest path from source to each node that
// has one of at most cutoff, which may be +Inf. A path's cost is the sum of its
// weights, added from the source on.
//
// It takes O(m log m) time at worst and linear time as a rule, where m counts
// the edges that it reaches.
func Dijkstra(ctx context.Context, g *subgraph.Graph, source uint32, cutoff float64, travel Travel) (Reached[float64], error) {
	return dijkstra(ctx, g, reachQuery{sources: []uint32{source}}, cutoff, travel)
}

// DijkstraFromNearest is Dijkstra from the nearest of several sources, which it names.
func DijkstraFromNearest(ctx context.Context, g *subgraph.Graph, sources []uint32, cutoff float64, travel Travel) (Reached[float64], error) {
	return dijkstra(ctx, g, nearestQuery(sources), cutoff, travel)
}

func dijkstra(ctx context.Context, g *subgraph.Graph, query reachQuery, cutoff float64, travel Travel) (none Reached[float64], err error) {
	if !(cutoff >= 0) {
		return none, fault.New(fault.InvalidValue, "the cutoff must be at least 0, not %v", cutoff)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	if err := query.prepare(ctx, scratch, g, travel); err != nil {
		return none, err
	}
	if query.weights == nil {
		hops, err := bfs(ctx, g, query, int(min(cutoff, noNode)), travel.Direction)
		if err != nil {
			return none, err
		}
		defer mem.Free(mem.Of(ctx), hops.Values)
		costs := mem.Raw[float64](mem.Of(ctx), len(hops.Values))
		for i, depth := range hops.Values {
			costs[i] = float64(depth)
		}
		return Reached[float64]{hops.Nodes, costs, hops.Sources}, nil
	}
	limit := math.Float64bits(math.Abs(cutoff))
	if reached, ok, err := reachNearby[float64](ctx, scratch, query, limit); ok || err != nil {
		return reached, err
	}
	s := newSweep(scratch, query.arcs, limit)
	if err := s.run(ctx, query.sources, nil); err != nil {
		return none, err
	}
	if s.overflowed() {
		return none, errDistanceOverflow()
	}
	return reachedOf(ctx, query, mem.Cast[float64](s.distances), cutoff, len(s.reached))
}
