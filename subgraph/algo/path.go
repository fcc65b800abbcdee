package algo

import (
	"context"
	"math"
	"slices"

	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/sparse"
)

// Path is a walk along edges. Edge i leads from node i to node i+1.
type Path struct {
	Nodes []uint32
	Edges []uint32
	// Cost is the sum of the edges' weights, added in order.
	Cost float64
}

// pathThrough joins nodes by the lightest arcs between them, and among those by
// the first edges. It returns nil for no nodes.
func pathThrough(ctx context.Context, g *subgraph.Graph, direction subgraph.Direction, a arcs, nodes []uint32) (*Path, error) {
	if nodes == nil {
		return nil, nil
	}
	numbers, err := g.EdgeNumbers(ctx, direction)
	if err != nil {
		return nil, err
	}
	path := &Path{Nodes: mem.Clone(mem.Of(ctx), nodes), Edges: mem.Raw[uint32](mem.Of(ctx), len(nodes)-1)}
	pace := pacer{ctx: ctx}
	for i := range path.Edges {
		lightest := firstArc(a.Adjacency, nodes[i], nodes[i+1])
		for arc := lightest + 1; arc < a.Offsets[nodes[i]+1] && a.Nodes[arc] == nodes[i+1]; arc++ {
			if a.weight(arc) < a.weight(lightest) {
				lightest = arc
			}
		}
		path.Edges[i] = numbers[lightest]
		path.Cost += a.weight(lightest)
		if err := pace.spend(1); err != nil {
			return nil, err
		}
	}
	if math.IsInf(path.Cost, 0) {
		return nil, errDistanceOverflow()
	}
	return path, nil
}

func firstArc(adjacency subgraph.Adjacency, from, to uint32) uint32 {
	at, _ := slices.BinarySearch(adjacency.Of(from), to)
	return adjacency.Offsets[from] + uint32(at)
}

// pathEnds are the two nodes that a path is sought between, in a graph of nodeCount.
type pathEnds struct {
	source, target uint32
	nodeCount      int
}

// trace picks one of the best paths to a target that was reached: the one with
// the fewest edges and then the smallest nodes, read from the source on. before
// appends the nodes that come just before a node on its best paths.
func (p pathEnds) trace(ctx context.Context, scratch *mem.Arena, before func(nodes []uint32, node uint32) []uint32) ([]uint32, error) {
	onward := sparse.NewTable(scratch, p.nodeCount) // Value: edges to the target; Tag: the next node
	onward.Insert(p.target).Value = 0
	var next, earlier []uint32
	level, pace := []uint32{p.target}, pacer{ctx: ctx}
	for hops := uint64(1); len(level) > 0 && onward.Find(p.source) == nil; hops++ {
		for _, node := range level {
			earlier = before(earlier[:0], node)
			for _, from := range earlier {
				if step := onward.Insert(from); step.Value == sparse.Unset {
					step.Value, step.Tag = hops, node
					next = append(next, from)
				} else if step.Value == hops {
					step.Tag = min(step.Tag, node)
				}
			}
			if err := pace.spend(1 + len(earlier)); err != nil {
				return nil, err
			}
		}
		level, next = next, level[:0]
	}
	return followTags(&pace, scratch, &onward, nil, p.source, p.target)
}

// followTags appends the nodes from first to last, each the Tag of the one before.
func followTags(pace *pacer, scratch *mem.Arena, table *sparse.Table, nodes []uint32, first, last uint32) ([]uint32, error) {
	for node := first; ; node = table.Find(node).Tag {
		if nodes = append(mem.Grow(scratch, nodes, 1), node); node == last {
			return nodes, nil
		}
		if err := pace.spend(1); err != nil {
			return nil, err
		}
	}
}
