// Package walk finds where a random walker with jumps spends its time.
//
// Each node pulls from the sources of its edges, so no two workers write to
// one place. Sums are taken in blocks that depend on the graph alone.
package walk

import (
	"context"
	"math"
	"sort"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
	"macrame/subgraph"
)

const (
	// blockWork is the size of a block, counting 1 for an edge and nodeWork for a node.
	blockWork = 1 << 14
	nodeWork  = 4
	// sumRun is how many terms are summed before they join a total, which keeps
	// the rounding error at a hub of millions of edges far below any tolerance.
	sumRun = 1 << 10
)

// Walk is a graph prepared for steps.
type Walk struct {
	ctx     context.Context
	crew    *par.Crew
	in      subgraph.Adjacency
	weights []float64 // aligned with in; nil if all are 1
	spread  []float64 // by node: 1 over the weight that leaves it, or 0 if none does
	damping float64
	landing []float64 // by node: the chance that a jump lands there; nil if even
	bounds  []int     // block i is the nodes [bounds[i], bounds[i+1])
	order   []uint32  // each block's nodes, as they are pulled
	sums    []blockSums

	// offered holds each node's rank times its spread, and stuck the rank of the nodes without any.
	offered, nextOffered []float64
	stuck                float64
}

// blockSums holds the L1 size of ranks or of their change, and the rank that is stuck.
type blockSums struct{ size, stuck float64 }

// New prepares a walk on a graph with at least one node. It works in ctx's arena.
func New(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting, damping float64, landing []float64) (w *Walk, err error) {
	arena, n := mem.Of(ctx), g.NodeCount()
	w = &Walk{
		ctx: ctx, crew: par.NewCrew(ctx), damping: damping, landing: landing,
		offered: mem.Raw[float64](arena, n), nextOffered: mem.Raw[float64](arena, n),
	}
	if w.weights, err = g.Weights(ctx, subgraph.In, weighting); err != nil {
		return nil, err
	}
	if w.in, err = g.Adjacency(ctx, subgraph.In); err != nil {
		return nil, err
	}
	for node := 0; node < n; {
		w.bounds = append(w.bounds, node)
		limit := int(w.in.Offsets[node]) + nodeWork*node + blockWork
		node += sort.Search(n-node, func(i int) bool { return int(w.in.Offsets[node+i])+nodeWork*(node+i) >= limit })
	}
	w.sums, w.bounds = make([]blockSums, len(w.bounds)), append(w.bounds, n)
	if err := w.orderByDegree(); err != nil {
		return nil, err
	}
	return w, w.findSpread(g, weighting)
}

// orderByDegree makes the ends of short lists predictable. Where lists are long on
// average, it gains more to read them in the order in which they lie in memory.
func (w *Walk) orderByDegree() (err error) {
	const longList, mostClasses = 16, 64
	n, offsets, classes := len(w.offered), w.in.Offsets, mostClasses
	if len(w.in.Nodes) >= longList*n {
		classes = 1
	}
	keys := mem.Cast[uint32](mem.Bytes(w.offered))[:n] // not yet in use
	err = w.crew.For(len(w.sums), 1, func(_, block, _ int) {
		for node := w.bounds[block]; node < w.bounds[block+1]; node++ {
			keys[node] = uint32(block*classes + min(int(offsets[node+1]-offsets[node]), classes-1))
		}
	})
	if err == nil {
		_, w.order, err = group.ByKey(w.ctx, keys, len(w.sums)*classes)
	}
	return err
}

// eachBlock calls body on every block of nodes and adds up what it returns.
func (w *Walk) eachBlock(body func(lo, hi int) blockSums) (total blockSums, err error) {
	err = w.crew.For(len(w.sums), 1, func(_, block, _ int) { w.sums[block] = body(w.bounds[block], w.bounds[block+1]) })
	for _, sums := range w.sums {
		total = blockSums{total.size + sums.size, total.stuck + sums.stuck}
	}
	return total, err
}

// start sets ranks to the odds of a jump.
func (w *Walk) start(ranks []float64) error {
	if w.landing != nil {
		copy(ranks, w.landing)
		return w.offer(ranks, 1)
	}
	for node := range ranks {
		ranks[node] = 1
	}
	return w.offer(ranks, 1/float64(len(ranks)))
}

// offer scales ranks and makes them the state from which the next step starts.
func (w *Walk) offer(ranks []float64, scale float64) error {
	total, err := w.eachBlock(func(lo, hi int) (sums blockSums) {
		for node := lo; node < hi; node++ {
			rank := ranks[node] * scale
			ranks[node], w.offered[node] = rank, rank*w.spread[node]
			sums.stuck += ifZero(w.spread[node], rank)
		}
		return sums
	})
	w.stuck = total.stuck
	return err
}

// ifZero returns value if test, which is not negative, is 0, and else 0, without a branch.
func ifZero(test, value float64) float64 {
	return math.Float64frombits(math.Float64bits(value) & uint64(int64(math.Float64bits(test)-1)>>63))
}

// step moves the walker once and returns the L1 change of ranks. It notes each
// node's change in changes, unless that is nil.
func (w *Walk) step(ranks []float64, changes []float32) (change float64, err error) {
	jumping := 1 - w.damping + w.damping*w.stuck
	total, err := w.eachBlock(func(lo, hi int) blockSums {
		w.pull(w.order[lo:hi])
		return w.settle(ranks, changes, lo, hi, jumping)
	})
	w.offered, w.nextOffered, w.stuck = w.nextOffered, w.offered, total.stuck
	return total.size, err
}

// settle turns what nodes [lo, hi) have pulled into their ranks and, in its place, their offers.
func (w *Walk) settle(ranks []float64, changes []float32, lo, hi int, jumping float64) blockSums {
	even, damping, landing := jumping/float64(len(ranks)), w.damping, w.landing
	pulled := w.nextOffered[lo:hi]
	ranks, spread := ranks[lo:][:len(pulled)], w.spread[lo:][:len(pulled)]
	var size, stuck float64
	for i, sum := range pulled {
		landed := even
		if landing != nil {
			landed = jumping * landing[lo+i]
		}
		rank := damping*sum + landed
		change := rank - ranks[i]
		if changes != nil {
			changes[lo+i] = float32(change)
		}
		ranks[i], pulled[i] = rank, rank*spread[i]
		size, stuck = size+math.Abs(change), stuck+ifZero(spread[i], rank)
	}
	return blockSums{size, stuck}
}

// pull sums what the sources offer to each of some nodes.
func (w *Walk) pull(nodes []uint32) {
	offsets, sources, offered, pulled := w.in.Offsets, w.in.Nodes, w.offered, w.nextOffered
	for _, node := range nodes {
		total := 0.0
		for at, end := int(offsets[node]), int(offsets[node+1]); at < end; at += sumRun {
			run := sources[at:min(at+sumRun, end)]
			if w.weights == nil {
				total += sumAt(offered, run)
			} else {
				total += weightedSumAt(offered, run, w.weights[at:])
			}
		}
		pulled[node] = total
	}
}

func sumAt(values []float64, nodes []uint32) (sum float64) {
	for ; len(nodes) >= 4; nodes = nodes[4:] {
		sum += (values[nodes[0]] + values[nodes[1]]) + (values[nodes[2]] + values[nodes[3]])
	}
	for _, node := range nodes {
		sum += values[node]
	}
	return sum
}

func weightedSumAt(values []float64, nodes []uint32, weights []float64) (sum float64) {
	for ; len(nodes) >= 4 && len(weights) >= 4; nodes, weights = nodes[4:], weights[4:] {
		sum += (values[nodes[0]]*weights[0] + values[nodes[1]]*weights[1]) + (values[nodes[2]]*weights[2] + values[nodes[3]]*weights[3])
	}
	weights = weights[:len(nodes)]
	for i, node := range nodes {
		sum += values[node] * weights[i]
	}
	return sum
}
