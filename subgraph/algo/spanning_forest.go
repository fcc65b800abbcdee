package algo

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/subgraph"
)

// MinimumSpanningForest returns the ascending numbers of the lightest set of
// edges that joins each weakly connected component. Weights may be negative. Of
// equal edges it prefers the smaller source, then target, then edge number.
//
// It is Borůvka's algorithm, O(m log n) at worst. In a dense graph it runs on the
// light edges first, after which few of the heavy ones still join two trees.
func MinimumSpanningForest(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	inner, n := mem.With(ctx, scratch), g.NodeCount()
	f := forest{
		ctx: ctx, arena: scratch, out: g.BySource(), numbers: g.EdgeNumbersBySource(),
		chosen: mem.Make[bool](scratch, g.EdgeCount()), trees: AllNodes(inner, n), treeCount: n,
	}
	if weights := g.EdgeWeights(weighting); weights != nil {
		if len(weights) != g.EdgeCount() {
			return nil, fault.New(fault.InvalidValue, "there are %d weights for %d edges", len(weights), g.EdgeCount())
		}
		var err error
		if f.weights, err = gather.Slice(inner, weights, f.numbers); err != nil {
			return nil, err
		}
	}
	for _, limit := range f.limits() {
		edges, err := f.crossing(limit)
		if err == nil {
			err = f.grow(edges)
		}
		if err != nil {
			return nil, err
		}
	}
	numbers, end := mem.Raw[uint32](mem.Of(ctx), n-f.treeCount+1), 0
	for number, taken := range f.chosen {
		numbers[end] = uint32(number)
		end += oneIf(taken)
	}
	return numbers[:end], nil
}

type forest struct {
	ctx     context.Context
	arena   *mem.Arena
	out     subgraph.Adjacency
	numbers []uint32  // by arc
	weights []float64 // by arc; nil if all are 1

	chosen    []bool   // by edge number
	trees     []uint32 // by node
	treeCount int
}

// forestEdge joins the trees a and b. Its key orders as its weight does.
type forestEdge struct {
	key          uint64
	a, b, number uint32
}

// forestChoice is the first of the lightest edges that leave a tree.
type forestChoice struct {
	key      uint64
	position int
}

func (f *forest) key(arc uint32) uint64 {
	if f.weights == nil {
		return 0
	}
	key := math.Float64bits(f.weights[arc] + 0) // which turns -0 into 0
	return key ^ (uint64(int64(key)>>63) | 1<<63)
}

// limits returns the greatest key of each stage. The first has about two edges a node.
func (f *forest) limits() []uint64 {
	n, m := len(f.trees), len(f.numbers)
	if m <= 4*n {
		return []uint64{math.MaxUint64}
	}
	var sample []uint64
	for arc := 0; arc < m; arc += m/256 + 1 {
		sample = append(sample, f.key(uint32(arc)))
	}
	slices.Sort(sample)
	return []uint64{sample[len(sample)*2*n/m], math.MaxUint64}
}

// crossing lists the edges up to a key that join two trees, in the order that settles ties.
func (f *forest) crossing(limit uint64) ([]forestEdge, error) {
	edges, pace := mem.Raw[forestEdge](f.arena, len(f.numbers))[:0], pacer{ctx: f.ctx}
	for node, tree := range f.trees {
		first, list := f.out.Offsets[node], f.out.Of(uint32(node))
		for i, far := range list {
			if key := f.key(first + uint32(i)); key <= limit && f.trees[far] != tree {
				edges = append(edges, forestEdge{key, tree, f.trees[far], f.numbers[first+uint32(i)]})
			}
		}
		if err := pace.spend(1 + len(list)); err != nil {
			return nil, err
		}
	}
	return edges, nil
}

// grow joins trees until none of the edges joins two: each tree takes its
// lightest edge, and the edges inside the larger trees are dropped.
func (f *forest) grow(edges []forestEdge) error {
	defer mem.Free(f.arena, edges)
	lightest := mem.Raw[forestChoice](f.arena, f.treeCount)
	defer mem.Free(f.arena, lightest)
	merged := []disjointSets{AllNodes(mem.With(f.ctx, f.arena), f.treeCount)} // by round: each tree's next number
	for {
		lightest = lightest[:f.treeCount]
		fillWith(lightest, forestChoice{key: math.MaxUint64})
		kept, trees := 0, merged[len(merged)-1]
		if err := par.Serial(f.ctx, len(edges), stride, func(lo, hi int) { kept = forestOffer(edges, lo, hi, kept, trees, lightest) }); err != nil {
			return err
		}
		if edges = edges[:kept]; kept == 0 {
			break
		}
		trees = AllNodes(mem.With(f.ctx, f.arena), f.treeCount)
		err := par.Serial(f.ctx, f.treeCount, stride, func(lo, hi int) {
			for _, choice := range lightest[lo:hi] {
				if choice.key != math.MaxUint64 {
					edge := &edges[choice.position]
					f.chosen[edge.number] = true
					trees.join(edge.a, edge.b)
				}
			}
		})
		if err == nil {
			f.treeCount, err = trees.label(f.ctx)
		}
		if err != nil {
			return err
		}
		merged = append(merged, trees)
	}
	merged[0] = f.trees
	for round := len(merged) - 2; round >= 0; round-- {
		for tree, next := range merged[round] {
			merged[round][tree] = merged[round+1][next]
		}
	}
	return nil
}

// forestOffer renames the ends of edges[lo:hi] after their trees. It moves those
// that still join two trees down to kept, offers them to both, and returns the new kept.
func forestOffer(edges []forestEdge, lo, hi, kept int, trees []uint32, lightest []forestChoice) int {
	first := kept
	for _, edge := range edges[lo:hi] {
		edge.a, edge.b = trees[edge.a], trees[edge.b]
		edges[kept] = edge
		kept += oneIf(edge.a != edge.b)
	}
	for position := first; position < kept; position++ {
		edge := &edges[position]
		lightest[edge.a].offer(edge.key, position)
		lightest[edge.b].offer(edge.key, position)
	}
	return kept
}

func (c *forestChoice) offer(key uint64, position int) {
	best := *c
	if key < best.key {
		best.position = position
	}
	*c = forestChoice{min(key, best.key), best.position}
}
