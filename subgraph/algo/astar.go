package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/queue"
	"macrame/subgraph/algo/internal/sparse"
)

// AStar returns a path from source to target, or nil if there is none. estimate
// guesses the cost from a node to the target, and is asked once a node at most.
// If it never guesses too high the path is a cheapest one, whether or not the
// guesses are consistent with each other.
func AStar(ctx context.Context, g *subgraph.Graph, source, target uint32, travel Travel, estimate func(node uint32) float64) (*Path, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	search, err := NewAStarSearch(mem.With(ctx, scratch), g, source, target, travel)
	if err != nil {
		return nil, err
	}
	var estimates []float64
	for !search.Done() && ctx.Err() == nil {
		estimates = estimates[:0]
		for _, node := range search.Wanted() {
			estimates = append(estimates, estimate(node))
		}
		if err := search.Resume(estimates); err != nil {
			return nil, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return search.Path(ctx, g)
}

// AStarSearch is AStar for a caller who cannot be called back, or who would
// rather make many estimates at once: until Done, pass Resume the estimates of
// the Wanted nodes. Each step is short. One goroutine at a time may use it.
//
// A node is scanned again when a cheaper way to it turns up. Such nodes go in
// order of distance (Martelli, 1977), which keeps an inconsistent heuristic from
// taking exponential time.
type AStarSearch struct {
	arcs
	trail
	ends      pathEnds
	direction subgraph.Direction

	guesses sparse.Table // Value: the estimate; Tag: 1 while the node awaits a scan
	wanted  []uint32
	open    queue.Heap // by distance plus estimate, then by estimate
	lagging queue.Heap // the open nodes below floor, by distance
	floor   uint64     // no path to the target is cheaper
	done    bool

	// The node being scanned, and the arcs that remain of it.
	node, arc, end uint32
	distance       uint64

	// To fill a batch, nodes are scanned while estimates are outstanding, which may
	// prove needless. They are kept to a share of those that have proved needed.
	unproved queue.Heap
	proved   int
}

const (
	astarBatch = 256  // the most nodes wanted at once
	astarWork  = 8192 // the most arcs and nodes handled in a step
)

// NewAStarSearch starts a search, whose memory belongs to the context's arena.
func NewAStarSearch(ctx context.Context, g *subgraph.Graph, source, target uint32, travel Travel) (*AStarSearch, error) {
	if err := checkNodes(g, source, target); err != nil {
		return nil, err
	}
	arena, n := mem.Of(ctx), g.NodeCount()
	a, err := arcsOf(ctx, arena, g, travel)
	if err != nil {
		return nil, err
	}
	mem.Hold(arena, a.Offsets)
	mem.Hold(arena, a.Nodes)
	mem.Hold(arena, a.weights)
	empty := queue.Heap{Arena: arena}
	s := &AStarSearch{
		arcs: a, trail: newTrail(arena, n), ends: pathEnds{source, target, n}, direction: travel.Direction,
		guesses: sparse.NewTable(arena, n), open: empty, lagging: empty, unproved: empty,
	}
	s.offer(source, source, 0)
	return s, nil
}

// Done reports whether the search has ended.
func (s *AStarSearch) Done() bool { return s.done }

// Wanted returns the nodes whose estimates Resume needs, which may be none.
func (s *AStarSearch) Wanted() []uint32 { return s.wanted }

// Visited returns a measure of the work done so far, and so of the work of Path.
func (s *AStarSearch) Visited() int { return len(s.offers) }

// Resume takes the estimates of the wanted nodes, in order, and goes on. A
// negative estimate counts as 0, and so does the target's.
func (s *AStarSearch) Resume(estimates []float64) error {
	if len(estimates) != len(s.wanted) {
		return fault.New(fault.InvalidValue, "the search wants %d estimates, not %d", len(s.wanted), len(estimates))
	}
	for i, estimate := range estimates {
		if math.IsNaN(estimate) {
			return fault.New(fault.InvalidValue, "the estimate for node number %d is NaN", s.wanted[i])
		}
	}
	for i, node := range s.wanted {
		guess := s.guesses.Find(node)
		if guess.Value = math.Float64bits(max(estimates[i], 0)); node == s.ends.target {
			guess.Value = 0
		}
		s.reopen(node, s.labels.Value(node), guess)
	}
	s.wanted = s.wanted[:0]
	for work := 0; work < astarWork && len(s.wanted) < astarBatch; work++ {
		if s.arc < s.end {
			s.offer(s.node, s.Nodes[s.arc], s.beyond(s.distance, s.arc))
			s.arc++
		} else if !s.takeNext() {
			break
		}
	}
	return nil
}

// Path returns what a search of g that is done has found: a path, or nil.
func (s *AStarSearch) Path(ctx context.Context, g *subgraph.Graph) (*Path, error) {
	if !s.done {
		return nil, fault.New(fault.InvalidValue, "the search has not ended")
	}
	if s.labels.Find(s.ends.target) == nil {
		return nil, nil
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	nodes, err := s.ends.trace(ctx, scratch, s.before)
	if err != nil {
		return nil, err
	}
	return pathThrough(ctx, g, s.direction, s.arcs, nodes)
}

func (s *AStarSearch) offer(from, node uint32, distance uint64) {
	if !s.record(from, node, distance) {
		return
	}
	if guess := s.guesses.Insert(node); guess.Value != sparse.Unset {
		s.reopen(node, distance, guess)
	} else if guess.Tag == 0 {
		guess.Tag = 1
		s.wanted = append(s.wanted, node)
	}
}

func (s *AStarSearch) reopen(node uint32, distance uint64, guess *sparse.Record) {
	guess.Tag = 1
	estimate := math.Float64frombits(guess.Value)
	if total := math.Float64bits(math.Float64frombits(distance) + estimate); total < s.floor {
		s.lagging.Push(queue.Entry{Key: distance, Node: node})
	} else {
		s.open.Push(queue.Entry{Key: total, Node: node, Tie: uint32(guess.Value >> 32)})
	}
}

// takeNext takes an entry off a queue and starts its scan if it is still due.
// It reports false if the search has ended or has to wait for estimates.
func (s *AStarSearch) takeNext() bool {
	informed := len(s.wanted) == 0
	if !informed && (s.unproved.Len() >= s.proved/8 || s.open.Len() < 8) {
		return false
	}
	from := &s.lagging
	if from.Len() == 0 {
		if from = &s.open; from.Len() == 0 || from.Top().Key >= s.labels.Value(s.ends.target) {
			s.done = informed
			return false
		}
	}
	next := from.Pop()
	guess := s.guesses.Find(next.Node)
	if guess.Tag == 0 {
		return true
	}
	if from == &s.open {
		if informed {
			s.raiseFloor(next.Key)
		}
		s.unproved.Push(next)
	}
	guess.Tag = 0
	s.node, s.distance = next.Node, s.labels.Value(next.Node)
	s.arc, s.end = s.Offsets[next.Node], s.Offsets[next.Node+1]
	return true
}

func (s *AStarSearch) raiseFloor(floor uint64) {
	s.floor = floor
	for ; s.unproved.Len() > 0 && s.unproved.Top().Key < floor; s.proved++ {
		s.unproved.Pop()
	}
}
