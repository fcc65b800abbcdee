// Package community finds communities in an undirected graph.
//
// Three choices make its answers the same for any thread count and any order
// of parallel edges. Weights become integers, whose sums have no order. Nodes
// move in batches of fixed size: all decide at once on the same state, and the
// moves are then checked and committed one by one. And work on a whole
// community is done by a single worker.
package community

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Graph lists every edge from both of its ends, a loop twice. The list of node
// v is [Offsets[v], Offsets[v+1]) of Nodes and Weights.
type Graph struct {
	Offsets, Nodes []uint32
	Weights        []float64 // finite and not negative; nil if all are 1
}

// weight is uint32 for counts of edges and int64 for scaled weights.
type weight interface{ uint32 | int64 }

// vertex is what a network knows of a node, together on one cache line.
type vertex[W weight] struct {
	start, end uint32 // its list
	strength   W      // its weighted degree
	inner      W      // the part of the strength that loops give, listed or not
}

// network is a Graph with positive integer weights, or a graph of its
// communities. Lists may lie anywhere in nodes.
type network[W weight] struct {
	vertices []vertex[W]
	nodes    []uint32
	weights  []W // nil if all are 1
	entries  int // the summed length of the lists
	total    W   // the summed strength
	// listsLoops tells a Graph from a coarser network, whose loops count in inner alone.
	listsLoops bool
}

// blockEntries is the work in one block of a loop over nodes.
const blockEntries = 1 << 13

func (g *network[W]) size() int { return len(g.vertices) }

// grain returns how many nodes hold about blockEntries entries.
func (g *network[W]) grain() int { return 1 + blockEntries*g.size()/(1+g.size()+g.entries) }

func (g *network[W]) list(v *vertex[W]) (nodes []uint32, weights []W) {
	if g.weights != nil {
		weights = g.weights[v.start:v.end]
	}
	return g.nodes[v.start:v.end], weights
}

// prefetch reads the lists of scattered nodes ahead of their use, while the
// cache misses can still overlap. It is not inlined, or the reads would be dropped.
//
//go:noinline
func (g *network[W]) prefetch(nodes []uint32) (sum uint32) {
	for _, node := range nodes {
		sum += g.vertices[node].end
	}
	for _, node := range nodes {
		if start, end := g.vertices[node].start, g.vertices[node].end; start < end {
			middle := start + (end-start)/2
			sum += g.nodes[start] + g.nodes[middle] + g.nodes[end-1]
			if g.weights != nil {
				sum += uint32(g.weights[start] + g.weights[middle] + g.weights[end-1])
			}
		}
	}
	return sum
}

// totals returns the summed strength under each label, in ctx's arena.
func (g *network[W]) totals(ctx context.Context, labels []uint32) ([]W, error) {
	totals := mem.Make[W](mem.Of(ctx), g.size())
	return totals, par.Serial(ctx, g.size(), nodeGrain, func(lo, hi int) {
		for i, label := range labels[lo:hi] {
			totals[label] += g.vertices[lo+i].strength
		}
	})
}

func (g *network[W]) free(arena *mem.Arena) {
	mem.Free(arena, g.vertices)
	mem.Free(arena, g.nodes)
	mem.Free(arena, g.weights)
}

// converter is counted or scaled.
type converter[W weight] func(context.Context, Graph) (*network[W], error)

func bare[W weight](ctx context.Context, g Graph) *network[W] {
	return &network[W]{vertices: mem.Raw[vertex[W]](mem.Of(ctx), len(g.Offsets)-1), nodes: g.Nodes, entries: len(g.Nodes), listsLoops: true}
}

// counted returns the network of an unweighted graph.
func counted(ctx context.Context, g Graph) (*network[uint32], error) {
	net := bare[uint32](ctx, g)
	net.total = uint32(net.entries)
	return net, par.For(ctx, net.size(), 8*net.grain(), func(_, lo, hi int) {
		for node := uint32(lo); node < uint32(hi); node++ {
			start, end := g.Offsets[node], g.Offsets[node+1]
			net.vertices[node] = vertex[uint32]{start, end, end - start, weightOf[uint32](node, g.Nodes[start:end], nil)}
		}
	})
}

// scaled returns the network of a weighted graph, without its edges of weight 0.
func scaled(ctx context.Context, g Graph) (*network[int64], error) {
	unit, hasZero, err := unitOf(ctx, g.Weights)
	if err != nil {
		return nil, err
	}
	net := bare[int64](ctx, g)
	net.weights = mem.Raw[int64](mem.Of(ctx), net.entries)
	if hasZero {
		net.nodes = mem.Raw[uint32](mem.Of(ctx), net.entries)
	}
	var total atomic.Int64
	err = par.For(ctx, net.size(), 8*net.grain(), func(_, lo, hi int) {
		sum := int64(0)
		for node := uint32(lo); node < uint32(hi); node++ {
			start, end := g.Offsets[node], g.Offsets[node+1]
			at, strength, inner, nodes := start, int64(0), int64(0), g.Nodes[start:end]
			for i, weight := range g.Weights[start:end] {
				if weight == 0 {
					continue
				}
				if hasZero {
					net.nodes[at] = nodes[i]
				}
				units := unit.count(weight)
				net.weights[at] = units
				at, strength = at+1, strength+units
				if nodes[i] == node {
					inner += units
				}
			}
			net.vertices[node] = vertex[int64]{start, at, strength, inner}
			sum += strength
		}
		total.Add(sum)
	})
	net.total = total.Load()
	return net, err
}

// unit is a power of two, kept as two factors of its inverse, since a single
// one could overflow.
type unit struct{ first, second float64 }

func unitAt(exponent int) unit {
	return unit{math.Ldexp(1, -exponent/2), math.Ldexp(1, exponent/2-exponent)}
}

// count returns the units in a positive weight, at least one.
func (u unit) count(weight float64) int64 { return max(int64(weight*u.first*u.second), 1) }

// unitOf returns a unit in which all the weights sum to about 2^61. It sums
// them as integers, so that their order cannot change it.
func unitOf(ctx context.Context, weights []float64) (u unit, hasZero bool, err error) {
	const grain = 1 << 16
	blocks := par.Blocks(len(weights), grain)
	lows, highs, sums := make([]uint64, blocks), make([]uint64, blocks), make([]int64, blocks)
	err = par.For(ctx, len(weights), grain, func(_, lo, hi int) {
		low, high := uint64(math.MaxUint64), uint64(0)
		for _, bits := range mem.Cast[uint64](weights[lo:hi]) {
			low, high = min(low, bits<<1), max(high, bits<<1) // the shift drops the sign of -0
		}
		lows[lo/grain], highs[lo/grain] = low, high
	})
	if err != nil || blocks == 0 {
		return u, false, err
	}
	_, top := math.Frexp(math.Float64frombits(slices.Max(highs) >> 1))
	const roughBits = 30 // 2^32 weights of this many bits fit a sum
	rough := unitAt(top - roughBits)
	err = par.For(ctx, len(weights), grain, func(_, lo, hi int) {
		sum := int64(0)
		for _, weight := range weights[lo:hi] {
			sum += rough.count(weight) + 1
		}
		sums[lo/grain] = sum
	})
	bound := int64(0)
	for _, sum := range sums {
		bound += sum
	}
	_, boundBits := math.Frexp(float64(bound))
	return unitAt(top - roughBits + boundBits - 61), slices.Min(lows) == 0, err
}
