package algo

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"macrame/internal/mem"
	"macrame/subgraph/algo/internal/queue"
)

// sweep is a search over an array of all nodes' distances, by delta-stepping
// (Meyer and Sanders, 2003) on one thread. Its nodes come in batches, so their
// cache misses overlap, and it compares distances without a branch. A node may be
// scanned again when its distance improves, but every order of scans ends in
// the same distances, to the last bit.
type sweep struct {
	arcs
	distances []uint64
	reached   []uint32 // the nodes that have a distance, in no useful order
	unreached uint64   // the distance of the others: just past the cutoff
	farthest  uint64   // the greatest distance that any node ever had

	width float64
	queue *queue.Buckets
	work  sweepWork
}

func newSweep(arena *mem.Arena, a arcs, limit uint64) *sweep {
	n := a.nodeCount()
	return &sweep{
		arcs: a, unreached: limit + 1, width: sweepWidth(a), queue: queue.NewBuckets(arena),
		distances: mem.Raw[uint64](arena, n), reached: mem.Raw[uint32](arena, n+1)[:0],
	}
}

// sweepWidth picks buckets so narrow that few arcs stay inside one: a typical
// weight over the degree of a typical arc's far end. A small graph gets wider
// ones, since it could not fill them.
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
	return sample[len(sample)/2] / max(min(float64(degrees)/float64(len(sample)), math.Sqrt(float64(a.nodeCount()))/8, 128), 1)
}

// run finds the distances from sources, forgetting those of an earlier run.
// Given targets, it may stop as soon as theirs are final.
func (s *sweep) run(ctx context.Context, sources, targets []uint32) error {
	if err := s.reset(ctx); err != nil {
		return err
	}
	for _, source := range sources {
		s.improve([]queue.Entry{{Node: source}}, 1)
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

func (s *sweep) reset(ctx context.Context) (err error) {
	if len(s.reached) == 0 || len(s.reached) > len(s.distances)/8 {
		err = fillAll(ctx, s.distances, s.unreached)
	} else {
		for _, node := range s.reached {
			s.distances[node] = s.unreached
		}
	}
	s.reached, s.farthest = s.reached[:0], 0
	s.queue.Reset(s.width)
	return err
}

// scan relaxes the arcs of the batch's nodes, but for those whose distance has
// improved since they were queued, and returns how many arcs that was.
func (s *sweep) scan(pace *pacer, batch []queue.Entry) (scanned int, err error) {
	distances, offsets, work := s.distances, s.Offsets, &s.work
	due := uint64(0)
	for i, e := range batch {
		work.spans[i] = sweepSpan{math.Float64frombits(e.Key), offsets[e.Node], offsets[e.Node+1]}
		due |= uint64(oneIf(distances[e.Node] == e.Key)) << (i & 63)
	}
	lines := work.lines[:0]
	for set := due; set != 0; set &= set - 1 {
		span := work.spans[bits.TrailingZeros64(set)]
		first, last := int(span.first), int(span.end)-1
		lines = append(lines, first, min(first+8, last))
		scanned += last + 1 - first
	}
	s.prefetch(lines)

	count, better := 0, uint64(0)
	for ; due != 0; due &= due - 1 {
		span := work.spans[bits.TrailingZeros64(due)]
		for first, end := int(span.first), int(span.end); first < end; {
			run := min(end-first, len(work.offers)-count)
			better = better<<run | sweepOffers(work.offers[count:], span.distance, s.Nodes[first:first+run], s.weights[first:], distances)
			if first, count = first+run, count+run; count == len(work.offers) {
				s.improve(work.offers[:], bits.Reverse64(better))
				if count, better = 0, 0; pace.spend(len(work.offers)) != nil {
					return 0, pace.ctx.Err()
				}
			}
		}
	}
	s.improve(work.offers[:], bits.Reverse64(better)>>(64-count))
	return scanned, pace.spend(count + len(batch))
}

// prefetch starts to fetch some arcs, whose numbers it overwrites.
func (s *sweep) prefetch(arcs []int) {
	for i := range arcs {
		arcs[i] *= 4
	}
	mem.Prefetch(mem.Bytes(s.Nodes), arcs)
	for i := range arcs {
		arcs[i] *= 2
	}
	mem.Prefetch(mem.Bytes(s.weights), arcs)
}

// sweepWork is the room in which a batch is scanned.
type sweepWork struct {
	spans  [queue.BatchSize]sweepSpan
	lines  [2 * queue.BatchSize]int
	offers [64]queue.Entry
}

type sweepSpan struct {
	distance   float64
	first, end uint32
}

// sweepOffers lists what some arcs offer, and sets a bit for each that is better
// than the distance known, the last arc's lowest. It stores to no address that depends on a load, which
// would hold up every later load.
func sweepOffers(offers []queue.Entry, from float64, nodes []uint32, weights []float64, distances []uint64) (better uint64) {
	offers, weights = offers[:len(nodes)], weights[:len(nodes)]
	for i, node := range nodes {
		offered := math.Float64bits(from + weights[i])
		offers[i].Key, offers[i].Node = offered, node
		better = 2*better + (offered-distances[node])>>63
	}
	return better
}

// improve takes the chosen offers, unless one of them has overtaken another.
func (s *sweep) improve(offers []queue.Entry, chosen uint64) {
	distances, reached, end := s.distances, s.reached[:cap(s.reached)], len(s.reached)
	count, farthest := 0, s.farthest
	for ; chosen != 0; chosen &= chosen - 1 {
		offer := offers[bits.TrailingZeros64(chosen)]
		if known := distances[offer.Node]; offer.Key < known {
			distances[offer.Node], reached[end], offers[count] = offer.Key, offer.Node, offer
			end += oneIf(known == s.unreached)
			count++
			farthest = max(farthest, offer.Key)
		}
	}
	s.reached, s.farthest = reached[:end], farthest
	s.queue.Push(offers[:count])
}

// overflowed reports whether some node's distance is too large for a float.
func (s *sweep) overflowed() bool {
	return s.farthest == infinite && slices.ContainsFunc(s.reached, func(node uint32) bool { return s.distances[node] == infinite })
}
