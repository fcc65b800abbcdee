package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

const (
	// noNode stands for a missing node number, and for the depth of a node not reached.
	noNode = math.MaxUint32

	// stride is how many nodes or edges a loop may handle between looks at its context.
	stride = 1 << 15

	// infinite is +Inf as a key. The searches keep distances as the bits of their
	// floats, which order in the same way and leave room above for "not reached".
	infinite = 0x7ff << 52
)

// Travel says how a search moves. The zero value goes from each edge's source
// to its target, at the cost of the graph's own weight.
type Travel struct {
	Direction subgraph.Direction
	Weighting subgraph.Weighting
}

// reversed returns the travel that retraces t.
func (t Travel) reversed() Travel {
	switch t.Direction {
	case subgraph.Out:
		t.Direction = subgraph.In
	case subgraph.In:
		t.Direction = subgraph.Out
	}
	return t
}

// arcs are the edges as a search meets them.
type arcs struct {
	subgraph.Adjacency
	weights []float64 // aligned with Nodes; nil if all are 1
}

// arcsOf returns the arcs of a travel. Those not cached live in arena.
func arcsOf(ctx context.Context, arena *mem.Arena, g *subgraph.Graph, travel Travel) (a arcs, err error) {
	if a.Adjacency, err = g.Adjacency(ctx, travel.Direction); err != nil {
		return a, err
	}
	a.weights, err = g.Weights(mem.With(ctx, arena), travel.Direction, travel.Weighting)
	return a, err
}

func (a *arcs) nodeCount() int { return len(a.Offsets) - 1 }

func (a *arcs) degree(node uint32) int { return int(a.Offsets[node+1] - a.Offsets[node]) }

func (a *arcs) weight(arc uint32) float64 {
	if a.weights == nil {
		return 1
	}
	return a.weights[arc]
}

// beyond returns the distance at the far end of an arc, given that at its near end.
func (a *arcs) beyond(distance uint64, arc uint32) uint64 {
	return math.Float64bits(math.Float64frombits(distance) + a.weight(arc))
}

// pacer looks at a context once for each stride of work.
type pacer struct {
	ctx          context.Context
	work, looked int // all work so far, and that at the last look
}

func (p *pacer) spend(work int) error {
	if p.work += work; p.work-p.looked < stride {
		return nil
	}
	return p.look()
}

// look stands apart so that spend is inlined.
//
//go:noinline
func (p *pacer) look() error {
	p.looked = p.work
	return p.ctx.Err()
}

// oneIf counts a condition without a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func fillWith[T any](values []T, value T) {
	if len(values) == 0 {
		return
	}
	values[0] = value
	for done := 1; done < len(values); {
		done += copy(values[done:], values[:min(done, 2048)])
	}
}

// fillAll is fillWith for an array of all nodes, whose first touch can take long.
func fillAll[T any](ctx context.Context, values []T, value T) error {
	return par.For(ctx, len(values), 1<<19, func(_, lo, hi int) { fillWith(values[lo:hi], value) })
}

func checkNodes(g *subgraph.Graph, nodes ...uint32) error {
	for _, node := range nodes {
		if int(node) >= g.NodeCount() {
			return fault.New(fault.OutOfRange, "there is no node number %d in a graph of %d nodes", node, g.NodeCount())
		}
	}
	return nil
}

func errDistanceOverflow() error {
	return fault.New(fault.Overflow, "a sum of edge weights is too large for a float; scale the weights down")
}
