package algo

import (
	"context"
	"math"
	"math/bits"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
)

// Closeness returns for each node one over the mean distance to it from the
// nodes that reach it, times their share of all other nodes (Wasserman and
// Faust, 1994). It is 0 where the distances add up to nothing.
//
// It costs a search from every node, in parallel. Without weights, 64 of them
// share one search (Then and others, 2014).
func Closeness(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting) ([]float64, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	inner := mem.With(ctx, scratch)
	sources, err := ClosenessSources(inner, g)
	if err != nil {
		return nil, err
	}
	tally, err := ClosenessTally(inner, g, sources, weighting)
	if err != nil {
		return nil, err
	}
	return ClosenessOf(ctx, tally)
}

// ClosenessSources returns all nodes, with those near each other together.
// Their searches come to most nodes at nearly the same depth, and so share the work.
func ClosenessSources(ctx context.Context, g *subgraph.Graph) ([]uint32, error) {
	out, err := g.Adjacency(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	n, pace := g.NodeCount(), pacer{ctx: ctx}
	order, listed := mem.Raw[uint32](mem.Of(ctx), n)[:0], mem.Make[bool](scratch, n)
	var rim []uint32 // where the next groups start
	for head, unlisted := 0, uint32(0); len(order) < n; {
		if head == len(order) {
			start := unlisted
			if last := len(rim) - 1; last >= 0 {
				start, rim = rim[last], rim[:last]
			} else {
				unlisted++
			}
			if listed[start] {
				continue
			}
			listed[start], order = true, append(order, start)
		}
		list := out.Of(order[head])
		head++
		for _, far := range list {
			if listed[far] {
				continue
			}
			if len(order)%waveWidth == 0 { // the group is full
				rim = mem.Append(scratch, rim, far)
			} else {
				listed[far], order = true, append(order, far)
			}
		}
		if err := pace.spend(1 + len(list)); err != nil {
			return nil, err
		}
	}
	return order, nil
}

// ClosenessTally is the part of Closeness that some distinct nodes account for.
func ClosenessTally(ctx context.Context, g *subgraph.Graph, sources []uint32, weighting subgraph.Weighting) (Tally, error) {
	if err := checkNodes(g, sources...); err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	a, err := arcsOf(ctx, scratch, g, Travel{Weighting: weighting})
	if err != nil {
		return nil, err
	}
	if a.weights == nil {
		return tallySources(ctx, g.NodeCount(), sources, waveWidth, func(tally Tally) func([]uint32) error {
			w := newWaves(ctx, scratch, a.Adjacency)
			return func(sources []uint32) error { return w.add(sources, tally) }
		})
	}
	if a, err = arcsOf(ctx, scratch, g, Travel{subgraph.In, weighting}); err != nil {
		return nil, err
	}
	return tallySources(ctx, g.NodeCount(), sources, 1, func(tally Tally) func([]uint32) error {
		s := newSweep(scratch, a, infinite)
		return func(node []uint32) error {
			if err := s.run(ctx, node, nil); err != nil {
				return err
			}
			total := 0.0
			for _, other := range s.reached {
				total += math.Float64frombits(s.distances[other])
			}
			tally[node[0]] = Sum{math.Float64bits(total), uint64(len(s.reached)-1) | closenessFloat}
			return nil
		}
	})
}

// In a tally for closeness, High counts the nodes that reach a node, and Low is
// the sum of their distances. Hops are summed from many sources. Costs are summed
// by one search into the node, and this flag then says that Low is a float.
const closenessFloat = 1 << 63

// ClosenessOf finishes Closeness from the tally of all nodes.
func ClosenessOf(ctx context.Context, tally Tally) ([]float64, error) {
	scores := mem.Make[float64](mem.Of(ctx), len(tally))
	for node, sum := range tally {
		others, total := float64(sum.High&^closenessFloat), float64(sum.Low)
		if sum.High&closenessFloat != 0 {
			total = math.Float64frombits(sum.Low)
		}
		if total > 0 {
			scores[node] = others / total * (others / float64(len(tally)-1))
		}
		if math.IsInf(total, 0) {
			return nil, errDistanceOverflow()
		}
		if math.IsInf(scores[node], 0) {
			return nil, fault.New(fault.Overflow, "a closeness is too large for a float; scale the weights up")
		}
	}
	return scores, nil
}

const waveWidth = 64

// waves runs up to waveWidth breadth-first searches at once, one in each bit of a word.
type waves struct {
	out         subgraph.Adjacency
	pace        pacer
	nodes       []waveNode
	level, next []uint32
	arrivals    []uint64 // the searches that came to each node of the level
	reached     []uint32
}

type waveNode struct{ seen, arriving uint64 }

func newWaves(ctx context.Context, arena *mem.Arena, out subgraph.Adjacency) *waves {
	n := len(out.Offsets) - 1
	list := func() []uint32 { return mem.Raw[uint32](arena, n+1) }
	return &waves{out, pacer{ctx: ctx}, mem.Make[waveNode](arena, n), list(), list(), mem.Raw[uint64](arena, n), list()}
}

func (w *waves) add(sources []uint32, tally Tally) error {
	count, reached := 0, 0
	for i, source := range sources {
		count = waveSpread(w.nodes, []uint32{source}, 1<<i, w.next, count)
	}
	for depth := uint64(0); count > 0; depth++ {
		w.level, w.next = w.next, w.level
		level := w.level[:count]
		for i, node := range level {
			state := w.nodes[node]
			w.reached[reached] = node
			reached += oneIf(state.seen == 0)
			w.arrivals[i], w.nodes[node] = state.arriving, waveNode{seen: state.seen | state.arriving}
			searches := uint64(bits.OnesCount64(state.arriving))
			tally[node].Low += searches * depth
			tally[node].High += searches * min(depth, 1)
		}
		count = 0
		for i, node := range level {
			list := w.out.Of(node)
			count = waveSpread(w.nodes, list, w.arrivals[i], w.next, count)
			if err := w.pace.spend(1 + len(list)); err != nil {
				return err
			}
		}
	}
	for _, node := range w.reached[:reached] {
		w.nodes[node].seen = 0
	}
	return nil
}

// waveSpread brings searches to the nodes of a list, adds to next those that get
// their first arrival of the level, and returns the new count.
func waveSpread(nodes []waveNode, list []uint32, searches uint64, next []uint32, count int) int {
	for _, far := range list {
		state := &nodes[far]
		if fresh := searches &^ state.seen; fresh != 0 {
			if state.arriving == 0 {
				next[count] = far
				count++
			}
			state.arriving |= fresh
		}
	}
	return count
}
