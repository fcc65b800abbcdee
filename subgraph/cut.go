package subgraph

import (
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/group"
)

// View is a graph cut from another, with the numbers that its nodes and edges
// have there. FromNodes is nil if it keeps all nodes.
type View struct {
	*Graph
	FromNodes, FromEdges []uint32
}

// cut returns the view of some nodes (nil for all) and edges, given its lists.
func (g *Graph) cut(ctx context.Context, nodes, edges []uint32, out group.Runs) (view View, err error) {
	ids, nodeAttributes := g.ids, g.nodeAttributes
	if nodes != nil {
		if ids, err = g.ids.Subset(ctx, nodes); err != nil {
			return view, err
		}
		if nodeAttributes, err = takeAttributes(ctx, nodeAttributes, nodes); err != nil {
			return view, err
		}
	}
	kept, err := g.edges.take(ctx, edges)
	if err != nil {
		return view, err
	}
	view = View{assemble(ctx, ids, out, kept, nodeAttributes), nodes, edges}
	return view, view.weigh(ctx)
}

// sift returns the lists by source of some nodes (nil for all), less the
// entries that kept lacks, in their order and with their old numbers. kept is a
// set of targets if nodes are given, else of edges.
func (g *Graph) sift(ctx context.Context, nodes []uint32, kept set) (group.Runs, error) {
	n := g.NodeCount()
	if nodes != nil {
		n = len(nodes)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	// Each block first packs its entries at the start of its own stretch.
	stretches := make([]uint32, par.Blocks(n, nodeGrain)+1)
	for block := range stretches {
		if nodes == nil {
			stretches[block] = g.out.Offsets[min(block*nodeGrain, n)]
		} else if block > 0 {
			stretches[block] = stretches[block-1] + uint32(g.outDegrees(nodes[(block-1)*nodeGrain:min(block*nodeGrain, n)]))
		}
	}
	entries := mem.Raw[uint64](scratch, int(stretches[len(stretches)-1]))
	offsets, starts := mem.Raw[uint32](mem.Of(ctx), n+1), make([]uint32, len(stretches))
	offsets[0] = 0
	err := par.For(ctx, n, nodeGrain, func(_, lo, hi int) {
		if into := entries[stretches[lo/nodeGrain]:]; nodes == nil {
			siftByEdge(&g.out, lo, kept, into, offsets[lo+1:hi+1])
		} else {
			siftByTarget(&g.out, nodes[lo:hi], kept, into, offsets[lo+1:hi+1])
		}
		starts[lo/nodeGrain+1] = offsets[hi]
	})
	if err != nil {
		return group.Runs{}, err
	}
	for block := 1; block < len(starts); block++ {
		starts[block] += starts[block-1]
	}
	total := int(starts[len(starts)-1])
	sifted := group.Runs{Offsets: offsets, Values: mem.Raw[uint32](mem.Of(ctx), total), Rows: mem.Raw[uint32](mem.Of(ctx), total)}
	return sifted, par.For(ctx, n, nodeGrain, func(_, lo, hi int) {
		start, end := starts[lo/nodeGrain], starts[lo/nodeGrain+1]
		for node := lo + 1; node <= hi; node++ {
			offsets[node] += start
		}
		targets, edges := sifted.Values[start:end], sifted.Rows[start:end]
		for i, entry := range entries[stretches[lo/nodeGrain]:][:len(targets)] {
			targets[i], edges[i] = uint32(entry>>32), uint32(entry)
		}
	})
}

// siftByEdge packs the kept entries of consecutive nodes, and notes where each node's end.
func siftByEdge(lists *group.Runs, first int, kept set, into []uint64, ends []uint32) {
	count, at, targets, edges := 0, int(lists.Offsets[first]), lists.Values, lists.Rows[:len(lists.Values)]
	for i, end := range lists.Offsets[first+1:][:len(ends)] {
		for ; at < int(end); at++ {
			into[count] = uint64(targets[at])<<32 | uint64(edges[at])
			count += kept.has(edges[at])
		}
		ends[i] = uint32(count)
	}
}

func siftByTarget(lists *group.Runs, nodes []uint32, kept set, into []uint64, ends []uint32) {
	count := 0
	for i, node := range nodes {
		start, end := lists.Offsets[node], lists.Offsets[node+1]
		edges := lists.Rows[start:end]
		for at, target := range lists.Values[start:end] {
			into[count] = uint64(target)<<32 | uint64(edges[at])
			count += kept.has(target)
		}
		ends[i] = uint32(count)
	}
}

func (g *Graph) outDegrees(nodes []uint32) (total int) {
	for _, node := range nodes {
		total += int(g.out.Offsets[node+1] - g.out.Offsets[node])
	}
	return total
}

// take returns the columns of the numbered edges. Rows is never nil in them.
func (e Edges) take(ctx context.Context, edges []uint32) (_ Edges, err error) {
	if e.Rows == nil {
		e.Rows = mem.Clone(mem.Of(ctx), edges)
	} else {
		pick(ctx, &e.Rows, edges, &err)
	}
	pick(ctx, &e.Sources, edges, &err)
	pick(ctx, &e.Targets, edges, &err)
	pick(ctx, &e.Weights, edges, &err)
	pick(ctx, &e.TypeCodes, edges, &err)
	pick(ctx, &e.ValidFrom, edges, &err)
	pick(ctx, &e.ValidTo, edges, &err)
	if err == nil {
		e.Attributes, err = takeAttributes(ctx, e.Attributes, edges)
	}
	return e, err
}

// pick replaces a column by some of its rows, unless it is absent or an
// earlier pick failed.
func pick[T uint32 | int64 | float64](ctx context.Context, values *[]T, rows []uint32, err *error) {
	if *values != nil && *err == nil {
		*values, *err = gather.Slice(ctx, *values, rows)
	}
}

// oneIf compiles to a flag, not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
