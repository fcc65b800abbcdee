package algo

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// MinimumSpanningForest returns the ascending numbers of the lightest set of
// edges that joins each weakly connected component. Weights may be negative. Of
// equal edges it prefers the smaller source, then target, then edge number;
// the source of an undirected edge is its smaller end.
//
// It is Borůvka's algorithm: each tree takes its lightest edge, the trees become
// the nodes, and the edges inside them are dropped. That is O(m log n) at worst.
func MinimumSpanningForest(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	edges, err := forestEdges(ctx, scratch, g, weighting)
	if err != nil {
		return nil, err
	}
	chosen, count := mem.Make[bool](scratch, g.EdgeCount()), 0
	trees := disjointSets(AllNodes(mem.With(ctx, scratch), g.NodeCount()))
	lightest := mem.Raw[forestChoice](scratch, g.NodeCount())
	for treeCount := len(trees); ; {
		fillWith(lightest[:treeCount], forestChoice{key: math.MaxUint64})
		kept := 0
		err := par.Serial(ctx, len(edges), stride, func(lo, hi int) { kept = forestOffer(edges, lo, hi, kept, trees, lightest) })
		if edges = edges[:kept]; err != nil {
			return nil, err
		}
		if kept == 0 {
			break
		}
		trees = trees[:treeCount]
		for tree := range trees {
			trees[tree] = uint32(tree)
		}
		err = par.Serial(ctx, treeCount, stride, func(lo, hi int) {
			for _, choice := range lightest[lo:hi] {
				if choice.key == math.MaxUint64 {
					continue
				}
				if edge := edges[choice.position]; !chosen[edge.number] {
					chosen[edge.number] = true
					trees.join(edge.a, edge.b)
					count++
				}
			}
		})
		if err == nil {
			treeCount, err = trees.label(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	forest, end := mem.Raw[uint32](mem.Of(ctx), count+1), 0
	for number, taken := range chosen {
		forest[end] = uint32(number)
		end += oneIf(taken)
	}
	return forest[:count], nil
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

// forestEdges lists each edge once, in the order that settles ties.
func forestEdges(ctx context.Context, scratch *mem.Arena, g *subgraph.Graph, weighting subgraph.Weighting) ([]forestEdge, error) {
	out, err := g.Adjacency(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	numbers, err := g.EdgeNumbers(ctx, subgraph.Out)
	if err != nil {
		return nil, err
	}
	weighed, directed := arcs{weights: g.EdgeWeights(weighting)}, g.Directed()
	edges, pace := mem.Raw[forestEdge](scratch, g.EdgeCount())[:0], pacer{ctx: ctx}
	for node := range uint32(g.NodeCount()) {
		first, end := out.Offsets[node], out.Offsets[node+1]
		for arc := first; arc < end; arc++ {
			if far := out.Nodes[arc]; directed || node < far {
				key := math.Float64bits(weighed.weight(numbers[arc]) + 0) // -0 + 0 is 0
				key ^= uint64(int64(key)>>63) | 1<<63
				edges = append(edges, forestEdge{key, node, far, numbers[arc]})
			}
		}
		if err := pace.spend(1 + int(end-first)); err != nil {
			return nil, err
		}
	}
	return edges, nil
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
