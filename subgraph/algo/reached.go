package algo

import (
	"context"
	"math"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/subgraph"
)

// Reached holds the distance of each node that a search came to.
type Reached[T uint32 | float64] struct {
	// Nodes is ascending. It is nil when every node of the graph was reached.
	Nodes  []uint32
	Values []T
	// Sources names the nearest source, or the smallest of the nearest. Only the
	// searches from several sources fill it.
	Sources []uint32
}

// reachQuery is what Dijkstra and BFS are asked.
type reachQuery struct {
	arcs
	sources     []uint32 // ascending and distinct
	nameSources bool
}

func nearestQuery(sources []uint32) reachQuery {
	return reachQuery{sources: slices.Compact(slices.Sorted(slices.Values(sources))), nameSources: true}
}

func (q *reachQuery) prepare(ctx context.Context, scratch *mem.Arena, g *subgraph.Graph, travel Travel) (err error) {
	if err := checkNodes(g, q.sources...); err != nil {
		return err
	}
	q.arcs, err = arcsOf(ctx, scratch, g, travel)
	return err
}

// reachNearby answers a query that stays within a small part of the graph,
// without touching the rest, and gives up on any other. It gives up so early
// that the attempt costs less than clearing an array of all nodes.
func reachNearby[T uint32 | float64](ctx context.Context, scratch *mem.Arena, query reachQuery, limit uint64) (reached Reached[T], ok bool, err error) {
	allowance := query.nodeCount()/128 - len(query.sources)
	if allowance < 32 {
		return reached, false, ctx.Err()
	}
	search := newFront(scratch, query.arcs, query.sources...)
	pace := pacer{ctx: ctx}
	nodes := []uint32{}
	for search.advance() {
		next := search.heap.Pop()
		if next.Key == infinite {
			return reached, false, errDistanceOverflow()
		}
		nodes = append(nodes, next.Node)
		if query.weights == nil && query.beyond(next.Key, 0) > limit {
			continue
		}
		if allowance -= query.degree(next.Node); allowance < 0 {
			return reached, false, ctx.Err()
		}
		for arc := query.Offsets[next.Node]; arc < query.Offsets[next.Node+1]; arc++ {
			if distance := query.beyond(next.Key, arc); distance <= limit {
				search.offer(next.Node, query.Nodes[arc], distance)
			}
		}
		if err := pace.spend(query.degree(next.Node)); err != nil {
			return reached, false, err
		}
	}
	slices.Sort(nodes)
	reached = Reached[T]{Nodes: nodes, Values: make([]T, len(nodes))}
	for i, node := range nodes {
		reached.Values[i] = T(math.Float64frombits(search.labels.Value(node)))
	}
	if query.nameSources {
		reached.Sources, err = nearestSources(ctx, mem.Of(ctx), query, reached)
	}
	return reached, true, err
}

// reachedOf keeps the count values that are within reach, out of one for each node.
func reachedOf[T uint32 | float64](ctx context.Context, query reachQuery, values []T, cutoff T, count int) (reached Reached[T], err error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	all := Reached[T]{Values: values}
	if query.nameSources {
		if all.Sources, err = nearestSources(ctx, scratch, query, all); err != nil {
			return reached, err
		}
	}
	if count == len(values) {
		mem.Hold(mem.Of(ctx), all.Values)
		mem.Hold(mem.Of(ctx), all.Sources)
		return all, nil
	}
	nodes, kept, end := mem.Raw[uint32](mem.Of(ctx), count+1), mem.Raw[T](mem.Of(ctx), count+1), 0
	err = par.Serial(ctx, len(values), stride, func(lo, hi int) {
		end += keepWithin(nodes[end:], kept[end:], values[lo:hi], uint32(lo), cutoff)
	})
	reached = Reached[T]{Nodes: nodes[:count], Values: kept[:count]}
	if query.nameSources && err == nil {
		reached.Sources, err = gather.Slice(ctx, all.Sources, reached.Nodes)
	}
	return reached, err
}

func keepWithin[T uint32 | float64](nodes []uint32, kept, values []T, first uint32, cutoff T) (count int) {
	for i, value := range values {
		nodes[count], kept[count] = first+uint32(i), value
		count += oneIf(value <= cutoff)
	}
	return count
}

// nearestSources lets each source in turn, from the smallest, claim what it
// reaches along shortest paths. The result is aligned with reached.Values.
func nearestSources[T uint32 | float64](ctx context.Context, arena *mem.Arena, query reachQuery, reached Reached[T]) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	// Finding the arcs on shortest paths is most of the work, and is done in node order.
	const grain = 1 << 10
	count := len(reached.Values)
	onward, ends := make([][]uint32, par.Blocks(count, grain)), mem.Raw[uint32](scratch, count)
	err := par.For(ctx, count, grain, func(_, lo, hi int) {
		list := make([]uint32, 0, 2*(hi-lo))
		for at := lo; at < hi; at++ {
			list = reached.appendOnward(list, &query.arcs, at)
			ends[at] = uint32(len(list))
		}
		onward[lo/grain] = list
	})
	if err != nil {
		return nil, err
	}
	owners, claimed, pace := mem.Raw[uint32](arena, count), mem.Raw[uint32](scratch, count), pacer{ctx: ctx}
	fillWith(owners, noNode)
	for _, source := range query.sources {
		start, _ := reached.position(source)
		if owners[start] != noNode {
			continue
		}
		owners[start], claimed = source, append(claimed[:0], uint32(start))
		for head := 0; head < len(claimed); head++ {
			at, first := claimed[head], uint32(0)
			if at%grain > 0 {
				first = ends[at-1]
			}
			for _, next := range onward[at/grain][first:ends[at]] {
				if owners[next] == noNode {
					owners[next], claimed = source, append(claimed, next)
				}
			}
			if err := pace.spend(1 + int(ends[at]-first)); err != nil {
				return nil, err
			}
		}
	}
	return owners, nil
}

// position returns where a node's value is, if it has one.
func (r *Reached[T]) position(node uint32) (at int, ok bool) {
	if r.Nodes == nil {
		return int(node), true
	}
	return slices.BinarySearch(r.Nodes, node)
}

// appendOnward appends the positions that shortest paths go on to from a position.
func (r *Reached[T]) appendOnward(list []uint32, a *arcs, at int) []uint32 {
	values, from := r.Values, r.Values[at]
	if r.Nodes != nil {
		for arc := a.Offsets[r.Nodes[at]]; arc < a.Offsets[r.Nodes[at]+1]; arc++ {
			if next, ok := r.position(a.Nodes[arc]); ok && from+T(a.weight(arc)) == values[next] {
				list = append(list, uint32(next))
			}
		}
		return list
	}
	first := a.Offsets[at]
	for i, far := range a.Of(uint32(at)) {
		if from+T(a.weight(first+uint32(i))) == values[far] {
			list = append(list, far)
		}
	}
	return list
}
