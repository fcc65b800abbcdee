package algo

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/queue"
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

// sweep is a search over an array of all nodes' distances, by delta-stepping
// (Meyer and Sanders, 2003) on one thread. Its nodes come in batches, so their
// cache misses overlap, and it relaxes edges without a branch. A node may be
// scanned again when its distance improves, but every order of scans ends in
// the same distances, to the last bit.
type sweep struct {
	arcs
	distances []uint64
	reached   []uint32 // the nodes that have a distance, in no useful order
	unreached uint64   // the distance of the others: just past the cutoff
	farthest  uint64   // the greatest distance that any node ever had

	width    float64
	queue    *queue.Buckets
	improved [2 * sweepRun]queue.Entry // Tie is 1 for a node reached for the first time
	warmth   uint64                    // keeps the loads that only warm the cache
}

// sweepRun is the most arcs that are relaxed in one go.
const sweepRun = 128

func newSweep(arena *mem.Arena, a arcs, limit uint64) *sweep {
	n := a.nodeCount()
	s := &sweep{
		arcs: a, unreached: limit + 1, width: sweepWidth(a), queue: queue.NewBuckets(arena),
		distances: mem.Raw[uint64](arena, n), reached: mem.Raw[uint32](arena, n+1)[:0],
	}
	fillWith(s.distances, s.unreached)
	return s
}

// sweepWidth picks buckets so narrow that few arcs stay inside one: a typical
// weight over the degree of a typical arc's far end.
func sweepWidth(a arcs) float64 {
	var space [32]float64
	sample, degrees := space[:0], 1
	for arc := 0; arc < len(a.weights); arc += len(a.weights)/len(space) + 1 {
		if a.weights[arc] > 0 {
			sample = append(sample, a.weights[arc])
			degrees += a.degree(a.Nodes[arc])
		}
	}
	if len(sample) == 0 {
		return 0
	}
	slices.Sort(sample)
	return sample[len(sample)/2] / min(max(float64(degrees)/float64(len(sample)), 2), 256)
}

// run finds the distances from sources, forgetting those of an earlier run.
// Given targets, it may stop as soon as theirs are final.
func (s *sweep) run(ctx context.Context, sources, targets []uint32) error {
	s.reset()
	for _, source := range sources {
		s.improved[0] = queue.Entry{Node: source, Tie: uint32(oneIf(s.distances[source] != 0))}
		s.distances[source] = 0
		s.enqueue(1)
	}
	pace := pacer{ctx: ctx}
	allowance := 2 * len(s.Nodes) // of arcs to scan before the rough order has proved too rough
	for batch := s.queue.Next(); len(batch) > 0; batch = s.queue.Next() {
		for len(targets) > 0 && s.distances[targets[0]] != s.unreached && s.queue.Passed(s.distances[targets[0]]) {
			if targets = targets[1:]; len(targets) == 0 {
				return nil
			}
		}
		scanned, err := s.scan(&pace, batch)
		if err != nil {
			return err
		}
		if allowance -= scanned; allowance < 0 {
			s.queue.MakeExact()
			allowance = math.MaxInt
		}
	}
	return nil
}

func (s *sweep) reset() {
	if len(s.reached) > len(s.distances)/8 {
		fillWith(s.distances, s.unreached)
	} else {
		for _, node := range s.reached {
			s.distances[node] = s.unreached
		}
	}
	s.reached, s.farthest = s.reached[:0], 0
	s.queue.Reset(s.width)
}

// scan relaxes the arcs of the batch's nodes, but for those whose distance has
// improved since they were queued, and returns how many arcs that was.
func (s *sweep) scan(pace *pacer, batch []queue.Entry) (scanned int, err error) {
	type span struct {
		distance   float64
		first, end uint32
	}
	var spans [queue.BatchSize]span
	live := 0
	for _, e := range batch {
		first, end := s.Offsets[e.Node], s.Offsets[e.Node+1]
		spans[live] = span{math.Float64frombits(e.Key), first, end}
		live += oneIf(s.distances[e.Node] == e.Key) & oneIf(first < end)
	}
	warmth := uint64(0)
	for _, span := range spans[:live] {
		warmth += uint64(s.Nodes[span.first]) + math.Float64bits(s.weights[span.first]) + math.Float64bits(s.weights[span.end-1])
		scanned += int(span.end - span.first)
	}
	s.warmth = warmth
	count := 0
	for _, span := range spans[:live] {
		for first := int(span.first); first < int(span.end); first += sweepRun {
			end := min(first+sweepRun, int(span.end))
			if count = s.relax(count, span.distance, s.Nodes[first:end], s.weights[first:end]); count >= sweepRun {
				s.enqueue(count)
				if err := pace.spend(count); err != nil {
					return 0, err
				}
				count = 0
			}
		}
	}
	s.enqueue(count)
	return scanned, pace.spend(scanned + len(batch))
}

// relax adds to the count of improved nodes, and returns the new count.
func (s *sweep) relax(count int, from float64, nodes []uint32, weights []float64) int {
	distances, unreached := s.distances, s.unreached
	weights = weights[:len(nodes)]
	for i, node := range nodes {
		offered, known := math.Float64bits(from+weights[i]), distances[node]
		distances[node] = min(offered, known)
		s.improved[count&(len(s.improved)-1)] = queue.Entry{Key: offered, Node: node, Tie: uint32(oneIf(known == unreached))}
		count += oneIf(offered < known)
	}
	return count
}

func (s *sweep) enqueue(count int) {
	reached, end, farthest := s.reached[:cap(s.reached)], len(s.reached), s.farthest
	for _, e := range s.improved[:count] {
		reached[end] = e.Node
		end += int(e.Tie)
		farthest = max(farthest, e.Key)
	}
	s.reached, s.farthest = s.reached[:end], farthest
	s.queue.Push(s.improved[:count]...)
}

// overflowed reports whether some node's distance is too large for a float.
func (s *sweep) overflowed() bool {
	return s.farthest == infinite && slices.ContainsFunc(s.reached, func(node uint32) bool { return s.distances[node] == infinite })
}
