package subgraph

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
)

// Undirected returns the same edges without direction, in O(1) time.
func (g *Graph) Undirected(ctx context.Context) *Graph {
	edges := g.edges
	edges.Undirected = true
	view := assemble(ctx, g.ids, g.out, edges, g.nodeAttributes)
	view.weights.signs = g.weights.signs
	if both, built := g.both.Peek(); built {
		both.Hold(view.arena)
		view.both.Set(both)
	} else if in, built := g.in.Peek(); built {
		in.Hold(view.arena)
		view.in.Set(in)
	}
	return view
}

// Reverse returns the graph with source and target of each edge exchanged. The
// two share their adjacencies.
func (g *Graph) Reverse(ctx context.Context) (*Graph, error) {
	in, err := g.byTarget(ctx)
	if err != nil {
		return nil, err
	}
	view := assemble(ctx, g.ids, in, g.edges, g.nodeAttributes)
	view.weights.signs = g.weights.signs
	g.out.Hold(view.arena)
	view.in.Set(g.out)
	return view, nil
}

// KeepEdges returns the graph of the same nodes and the numbered edges, which
// keep their order.
func (g *Graph) KeepEdges(ctx context.Context, edges []uint32) (*Graph, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	kept, err := setOf(mem.With(ctx, scratch), edges, g.EdgeCount(), "edge")
	if err != nil {
		return nil, err
	}
	view, err := g.keepEdges(ctx, kept)
	mem.Free(mem.Of(ctx), view.FromEdges)
	return view.Graph, err
}

// FilterEdges is KeepEdges by a boolean for each edge; null counts as false.
func (g *Graph) FilterEdges(ctx context.Context, mask *arrow.Chunked) (View, error) {
	if mask.DataType().ID() != arrow.BOOL {
		return View{}, fault.New(fault.InvalidType, "the mask must hold booleans, not %s", mask.DataType())
	}
	if mask.Len() != g.EdgeCount() {
		return View{}, fault.New(fault.InvalidValue, "the mask has %d values for %d edges; compute it from the graph's own edges", mask.Len(), g.EdgeCount())
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	kept, valid, at := newSet(scratch, mask.Len()), newSet(scratch, mask.Len()), 0
	for _, chunk := range mask.Chunks() {
		flags, validity := column.Buffer(chunk, 1), column.Buffer(chunk, 0)
		if chunk.NullN() == 0 {
			validity = flags
		}
		bitutil.CopyBitmap(flags, chunk.Data().Offset(), chunk.Len(), mem.Bytes(kept.words), at)
		bitutil.CopyBitmap(validity, chunk.Data().Offset(), chunk.Len(), mem.Bytes(valid.words), at)
		at += chunk.Len()
	}
	for i, word := range valid.words {
		kept.words[i] &= word
	}
	return g.keepEdges(ctx, kept)
}

func (g *Graph) keepEdges(ctx context.Context, kept set) (View, error) {
	edges, err := kept.count(ctx)
	if err != nil {
		return View{}, err
	}
	out := g.out
	if len(edges) < g.EdgeCount() {
		if out, err = g.sift(ctx, nil, kept); err != nil {
			return View{}, err
		}
	}
	return g.cut(ctx, nil, edges, out)
}

// Induced returns the given nodes, in any order, with the edges among them. It
// reads only their edges, and a bit for each node of the graph.
func (g *Graph) Induced(ctx context.Context, nodes []uint32) (View, error) {
	return g.keepNodes(ctx, nodes, true)
}

// Without returns the graph less the given nodes, in any order, and their edges.
func (g *Graph) Without(ctx context.Context, nodes []uint32) (View, error) {
	return g.keepNodes(ctx, nodes, false)
}

// InducedCost returns the work of Induced.
func (g *Graph) InducedCost(nodes []uint32) int {
	if len(nodes) > edgeGrain || checkBelow(nodes, g.NodeCount(), "node") != nil {
		return g.Size()
	}
	return len(nodes) + g.outDegrees(nodes) + g.NodeCount()/64
}

func (g *Graph) keepNodes(ctx context.Context, list []uint32, listed bool) (View, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	kept, err := setOf(mem.With(ctx, scratch), list, g.NodeCount(), "node")
	if err != nil {
		return View{}, err
	}
	if !listed {
		kept.invert(g.NodeCount())
	}
	nodes, err := kept.count(ctx)
	if err != nil {
		return View{}, err
	}
	out, err := g.sift(ctx, nodes, kept)
	if err != nil {
		return View{}, err
	}
	edges, err := g.renumberEdges(ctx, out.Rows)
	if err != nil {
		return View{}, err
	}
	return g.cut(ctx, nodes, edges, out)
}

// renumberEdges replaces distinct edge numbers by their ranks, and returns them ascending.
func (g *Graph) renumberEdges(ctx context.Context, numbers []uint32) ([]uint32, error) {
	// Sorting one takes about as long as passing over this many in a set.
	const sortCost = 2048
	if len(numbers) < g.EdgeCount()/sortCost {
		edges := append([]uint32{}, numbers...)
		slices.Sort(edges)
		for i, edge := range numbers {
			rank, _ := slices.BinarySearch(edges, edge)
			numbers[i] = uint32(rank)
		}
		return edges, nil
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	kept := newSet(scratch, g.EdgeCount())
	if err := kept.add(ctx, numbers); err != nil {
		return nil, err
	}
	edges, err := kept.count(ctx)
	return edges, cmp.Or(err, kept.renumber(ctx, numbers))
}
