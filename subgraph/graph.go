// Package subgraph is the immutable multigraph that every algorithm runs on.
//
// Nodes are numbered in ascending order of their ids and edges in the order
// they were given, so every end of an edge is a node. A graph stores one
// adjacency, by source; the others are derived on first use and then kept.
// All methods are safe for concurrent use, and the slices they return belong
// to the graph and must not be changed.
package subgraph

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/lazy"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
	"macrame/link/keymap"
)

// MaxNodes and MaxEdges keep every position in an adjacency within 32 bits.
const MaxNodes, MaxEdges = math.MaxInt32, math.MaxInt32

// The sizes of a block in loops over edges and over nodes.
const edgeGrain, nodeGrain = 1 << 16, 1 << 11

// Graph is a multigraph over ids of one kind, directed or not.
type Graph struct {
	arena          *mem.Arena
	ids            *keymap.Domain
	nodeAttributes []Attribute
	edges          Edges // without Sources and Targets, which out implies
	weights        weights

	out      group.Runs // targets and edge numbers by source
	in, both lazy.Value[group.Runs]
	simple   lazy.Value[Adjacency]
	ends     lazy.Value[edgeList]
	eras     lazy.Value[[]era]
}

type edgeList struct{ sources, targets []uint32 }

// NodeCount returns the number of nodes.
func (g *Graph) NodeCount() int { return len(g.out.Offsets) - 1 }

// EdgeCount returns the number of edges; an undirected one counts once.
func (g *Graph) EdgeCount() int { return len(g.out.Values) }

// Size returns nodes plus edges, the work of one pass over the graph.
func (g *Graph) Size() int { return g.NodeCount() + g.EdgeCount() }

// Directed reports whether edges have a direction.
func (g *Graph) Directed() bool { return !g.edges.Undirected }

// Weighted reports whether the edges were given weights.
func (g *Graph) Weighted() bool { return g.edges.Weights != nil }

// IDs returns the ids of the nodes; a node's number is the rank of its id.
func (g *Graph) IDs() *keymap.Domain { return g.ids }

// NodeNumber returns the number of the node, or a fault.NodeNotFound error.
func (g *Graph) NodeNumber(id keymap.Key) (uint32, error) {
	if node, ok := g.ids.Find(id); ok {
		return node, nil
	}
	return 0, fault.New(fault.NodeNotFound, "the graph has no node %v", id).With("node", id.Value())
}

// NodeAttributes returns the columns that describe the nodes.
func (g *Graph) NodeAttributes() []Attribute { return g.nodeAttributes }

// Edges returns the columns that describe the edges, less Sources and Targets,
// which EdgeList gives.
func (g *Graph) Edges() Edges { return g.edges }

// Row returns the position of an edge in the input of the graph that all views
// descend from.
func (g *Graph) Row(edge uint32) uint32 {
	if g.edges.Rows == nil {
		return edge
	}
	return g.edges.Rows[edge]
}

// Ends returns the nodes of an edge. The first call builds the EdgeList.
func (g *Graph) Ends(edge uint32) (source, target uint32) {
	sources, targets, _ := g.EdgeList(context.Background()) // only cancellation fails it
	return sources[edge], targets[edge]
}

// EdgeList returns the nodes of every edge, by edge number. It is built on
// first use.
func (g *Graph) EdgeList(ctx context.Context) (sources, targets []uint32, err error) {
	list, err := g.ends.Get(ctx, g.arena, func(ctx context.Context) (edgeList, error) {
		sources, targets := mem.Raw[uint32](mem.Of(ctx), g.EdgeCount()), mem.Raw[uint32](mem.Of(ctx), g.EdgeCount())
		return edgeList{sources, targets}, par.For(ctx, g.EdgeCount(), edgeGrain, func(_, lo, hi int) {
			for source := g.out.Owner(lo); lo < hi; source++ {
				end := min(int(g.out.Offsets[source+1]), hi)
				far := g.out.Values[lo:end]
				for i, edge := range g.out.Rows[lo:end] {
					sources[edge], targets[edge] = source, far[i]
				}
				lo = end
			}
		})
	})
	return list.sources, list.targets, err
}

// EdgeListCost is Cost for EdgeList and Ends.
func (g *Graph) EdgeListCost() int {
	if _, built := g.ends.Peek(); built {
		return 0
	}
	return g.Size()
}

// IsClosed reports whether every end of an edge is a node, which each way of
// making a graph ensures. It looks at all of them.
func (g *Graph) IsClosed(ctx context.Context) (bool, error) {
	if g.ids.Len() != g.NodeCount() {
		return false, nil
	}
	stray, err := firstWhere(ctx, g.EdgeCount(), func(lo, hi int) int {
		if largest := slices.Max(g.out.Values[lo:hi]); int(largest) >= g.NodeCount() {
			return slices.Index(g.out.Values[lo:hi], largest)
		}
		return -1
	})
	return stray < 0, err
}

// firstWhere returns the first position below n that search finds, or -1.
// search looks in a block and answers relative to lo, or with -1.
func firstWhere(ctx context.Context, n int, search func(lo, hi int) int) (int, error) {
	found := make([]int, par.Blocks(n, edgeGrain))
	if err := par.For(ctx, n, edgeGrain, func(_, lo, hi int) { found[lo/edgeGrain] = search(lo, hi) }); err != nil {
		return -1, err
	}
	for block, at := range found {
		if at >= 0 {
			return block*edgeGrain + at, nil
		}
	}
	return -1, nil
}
