package subgraph

import (
	"cmp"
	"context"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// View is a graph cut from another, with the numbers that its nodes and edges
// have there. FromNodes is nil if all were kept.
type View struct {
	*Graph
	FromNodes, FromEdges []uint32
}

// Undirected returns the same edges without direction, in O(1) time.
func (g *Graph) Undirected(ctx context.Context) *Graph {
	edges := g.edges
	edges.Undirected = true
	view := assemble(ctx, g.ids, g.out, edges, g.nodeAttributes)
	view.signs = g.signs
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
	view.signs = g.signs
	g.out.Hold(view.arena)
	view.in.Set(g.out)
	return view, nil
}

// KeepEdges returns the graph of the same nodes and the given edges, whose
// numbers must ascend.
func (g *Graph) KeepEdges(ctx context.Context, ascending []uint32) (*Graph, error) {
	if err := g.checkEdges(ctx, ascending); err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	sources, targets, err := g.endsOf(mem.With(ctx, scratch), ascending)
	if err != nil {
		return nil, err
	}
	view, err := g.cut(ctx, nil, ascending, sources, targets)
	return view.Graph, err
}

// Induced returns the given nodes, in any order, with the edges among them. A
// few nodes cost only as much as they have edges.
func (g *Graph) Induced(ctx context.Context, nodes []uint32) (View, error) {
	if err := g.checkNodes(nodes); err != nil {
		return View{}, err
	}
	if g.InducedCost(nodes) < g.Size() {
		nodes = append([]uint32{}, nodes...)
		slices.Sort(nodes)
		return g.inducedByLists(ctx, slices.Compact(nodes))
	}
	return g.inducedByScan(ctx, true, nodes)
}

// Without returns the graph less the given nodes, in any order, and their edges.
func (g *Graph) Without(ctx context.Context, nodes []uint32) (View, error) {
	if err := g.checkNodes(nodes); err != nil {
		return View{}, err
	}
	return g.inducedByScan(ctx, false, nodes)
}

func (g *Graph) checkNodes(nodes []uint32) error {
	if len(nodes) > 0 && int(slices.Max(nodes)) >= g.NodeCount() {
		return fault.New(fault.OutOfRange, "there is no node number %d", slices.Max(nodes))
	}
	return nil
}

func (g *Graph) inducedByScan(ctx context.Context, listed bool, list []uint32) (View, error) {
	nodes, err := g.nodesWhere(ctx, listed, list)
	if err != nil {
		return View{}, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	renumbered := numbering(scratch, nodes, g.NodeCount())
	sources, targets, err := g.EdgeList(ctx)
	if err != nil {
		return View{}, err
	}
	edges, err := selected(ctx, g.EdgeCount(), func(lo, hi int, out []uint32) (count int) {
		targets := targets[lo:hi]
		for i, source := range sources[lo:hi] {
			out[count] = uint32(lo + i)
			count += int(^(renumbered[source] | renumbered[targets[i]]) >> 31)
		}
		return count
	})
	if err != nil {
		return View{}, err
	}
	if sources, targets, err = g.endsOf(mem.With(ctx, scratch), edges); err != nil {
		return View{}, err
	}
	if err := renumber(ctx, renumbered, sources, targets); err != nil {
		return View{}, err
	}
	return g.cut(ctx, nodes, edges, sources, targets)
}

// InducedCost returns the work of Induced, which is Size at most.
func (g *Graph) InducedCost(nodes []uint32) int {
	// Searching and sorting take this many times longer an edge than a scan.
	const searchCost, mostSearched = 16, 1 << 20
	entries := len(nodes)
	for _, node := range nodes[:min(len(nodes), mostSearched)] {
		if int(node) < g.NodeCount() {
			entries += len(edgesOf(g.out, node))
		}
	}
	if entries > mostSearched {
		return g.Size()
	}
	return min(searchCost*entries, g.Size())
}

func (g *Graph) inducedByLists(ctx context.Context, nodes []uint32) (View, error) {
	type found struct{ edge, source, target uint32 }
	var among []found
	for source, node := range nodes {
		// Both lists ascend, so each search starts where the last one ended.
		target := 0
		for at := g.out.Offsets[node]; at < g.out.Offsets[node+1]; at++ {
			skipped, kept := slices.BinarySearch(nodes[target:], g.out.Values[at])
			if target += skipped; kept {
				among = append(among, found{g.out.Rows[at], uint32(source), uint32(target)})
			}
		}
	}
	slices.SortFunc(among, func(a, b found) int { return cmp.Compare(a.edge, b.edge) })
	edges, sources, targets := make([]uint32, len(among)), make([]uint32, len(among)), make([]uint32, len(among))
	for i, f := range among {
		edges[i], sources[i], targets[i] = f.edge, f.source, f.target
	}
	return g.cut(ctx, nodes, edges, sources, targets)
}

// Window returns the edges whose interval overlaps [start, end), and only the
// nodes that they touch.
func (g *Graph) Window(ctx context.Context, start, end int64) (View, error) {
	if g.edges.ValidFrom == nil {
		return View{}, errUntimed()
	}
	if start >= end {
		return View{}, fault.New(fault.InvalidValue, "a window must start before it ends")
	}
	edges, err := selected(ctx, g.EdgeCount(), func(lo, hi int, out []uint32) (count int) {
		to := g.edges.ValidTo[lo:hi]
		for i, from := range g.edges.ValidFrom[lo:hi] {
			out[count] = uint32(lo + i)
			count += oneIf(from < end) & oneIf(to[i] > start)
		}
		return count
	})
	if err != nil {
		return View{}, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	sources, targets, err := g.endsOf(mem.With(ctx, scratch), edges)
	if err != nil {
		return View{}, err
	}
	nodes, err := g.nodesWhere(ctx, true, sources, targets)
	if err != nil {
		return View{}, err
	}
	if err := renumber(ctx, numbering(scratch, nodes, g.NodeCount()), sources, targets); err != nil {
		return View{}, err
	}
	return g.cut(ctx, nodes, edges, sources, targets)
}

// Span returns the least [start, end) that holds the first and the last
// microsecond of every interval, open ends apart. It is empty, with start at
// Forever, if there are none.
func (g *Graph) Span() (start, end int64, err error) {
	if g.edges.ValidFrom == nil {
		return 0, 0, errUntimed()
	}
	start, end = Forever, Always
	for edge, from := range g.edges.ValidFrom {
		if from != Always {
			start, end = min(start, from), max(end, from+1)
		}
		if to := g.edges.ValidTo[edge]; to != Forever {
			start, end = min(start, to-1), max(end, to)
		}
	}
	return start, end, nil
}

func errUntimed() error {
	return fault.New(fault.InvalidValue, "the edges have no times; build the graph with time=, valid_from= or valid_to=")
}
