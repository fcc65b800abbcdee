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
// entries that kept lacks. kept is a counted set of targets if nodes are given,
// else of edges, and those come back as their ranks in it.
func (g *Graph) sift(ctx context.Context, nodes []uint32, kept set) (group.Runs, error) {
	n, tested, carried := g.NodeCount(), g.out.Rows, g.out.Values
	if nodes != nil {
		n, tested, carried = len(nodes), carried, tested
	}
	list := func(node int) (start, end uint32) {
		if nodes != nil {
			node = int(nodes[node])
		}
		return g.out.Offsets[node], g.out.Offsets[node+1]
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	// Looking entries up and packing them are separate passes: where each one
	// goes depends on the last, which would make the cache misses wait in line.
	labels := make([][]uint32, par.Blocks(n, nodeGrain))
	room := mem.Raw[uint32](scratch, g.outDegrees(nodes))
	for block := range labels {
		lo, hi := block*nodeGrain, min((block+1)*nodeGrain, n)
		size := int(g.out.Offsets[hi] - g.out.Offsets[lo])
		if nodes != nil {
			size = g.outDegrees(nodes[lo:hi])
		}
		labels[block], room = room[:size], room[size:]
	}
	offsets, starts := mem.Raw[uint32](mem.Of(ctx), n+1), make([]uint32, len(labels)+1)
	offsets[0] = 0
	err := par.For(ctx, n, nodeGrain, func(_, lo, hi int) {
		labels, count := labels[lo/nodeGrain], uint32(0)
		for node := lo; node < hi; node++ {
			start, end := list(node)
			count += kept.label(tested[start:end], labels)
			labels, offsets[node+1] = labels[end-start:], count
		}
		starts[lo/nodeGrain+1] = count
	})
	if err != nil {
		return group.Runs{}, err
	}
	for block := range labels {
		starts[block+1] += starts[block]
	}
	total := int(starts[len(labels)])
	ranks, others := mem.Raw[uint32](mem.Of(ctx), total), mem.Raw[uint32](mem.Of(ctx), total)
	err = par.For(ctx, n, nodeGrain, func(_, lo, hi int) {
		labels, first, last := labels[lo/nodeGrain], starts[lo/nodeGrain], starts[lo/nodeGrain+1]
		if nodes == nil {
			packMembers(labels, carried[g.out.Offsets[lo]:], ranks[first:last], others[first:last])
		}
		for node, at := lo, first; node < hi; node++ {
			offsets[node+1] += first
			if next := offsets[node+1]; nodes != nil {
				start, end := list(node)
				packMembers(labels, carried[start:], ranks[at:next], others[at:next])
				labels, at = labels[end-start:], next
			}
		}
	})
	if nodes == nil {
		ranks, others = others, ranks
	}
	return group.Runs{Offsets: offsets, Values: ranks, Rows: others}, err
}

// packMembers fills ranks from the labels of members, and others with what
// stands beside those in carried. It reads four at a time before it writes.
//
//go:noinline
func packMembers(labels, carried, ranks, others []uint32) {
	others = others[:len(ranks)]
	i, at := 0, 0
	for ; at+4 <= len(ranks); i += 4 {
		label, other := *(*[4]uint32)(labels[i:]), *(*[4]uint32)(carried[i:])
		second := at + int(label[0]&1)
		third := second + int(label[1]&1)
		fourth := third + int(label[2]&1)
		ranks[at], ranks[second], ranks[third], ranks[fourth] = label[0]>>1, label[1]>>1, label[2]>>1, label[3]>>1
		others[at], others[second], others[third], others[fourth] = other[0], other[1], other[2], other[3]
		at = fourth + int(label[3]&1)
	}
	for ; at < len(ranks); i++ {
		label := labels[i]
		ranks[at], others[at] = label>>1, carried[i]
		at += int(label & 1)
	}
}

// outDegrees returns how many edges leave some nodes; nil is all.
func (g *Graph) outDegrees(nodes []uint32) (total int) {
	if nodes == nil {
		return g.EdgeCount()
	}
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
