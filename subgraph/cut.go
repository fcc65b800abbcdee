package subgraph

import (
	"context"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/keymap"
)

// cut returns the graph of some nodes (nil for all) and edges, whose ends are
// already numbered for it.
func (g *Graph) cut(ctx context.Context, nodes, edges, sources, targets []uint32) (view View, err error) {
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
	kept.Sources, kept.Targets = sources, targets
	graph, err := FromCodes(ctx, ids, kept, nodeAttributes...)
	return View{graph, nodes, edges}, err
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
	switch {
	case *values == nil || *err != nil:
	case len(rows) == 0:
		*values = []T{}
	default:
		*values, *err = gather.Slice(ctx, *values, rows)
	}
}

// endsOf returns a copy of the ends of the numbered edges.
func (g *Graph) endsOf(ctx context.Context, edges []uint32) (sources, targets []uint32, err error) {
	sources, targets, err = g.EdgeList(ctx)
	pick(ctx, &sources, edges, &err)
	pick(ctx, &targets, edges, &err)
	return sources, targets, err
}

// selected returns the numbers below n that choose keeps, ascending and never
// nil. choose writes those of a block to out and returns their count.
func selected(ctx context.Context, n int, choose func(lo, hi int, out []uint32) int) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	chosen, starts := mem.Raw[uint32](scratch, n), make([]int, par.Blocks(n, edgeGrain)+1)
	err := par.For(ctx, n, edgeGrain, func(_, lo, hi int) { starts[lo/edgeGrain+1] = choose(lo, hi, chosen[lo:hi]) })
	if err != nil {
		return nil, err
	}
	for block := 1; block < len(starts); block++ {
		starts[block] += starts[block-1]
	}
	packed := mem.Raw[uint32](mem.Of(ctx), starts[len(starts)-1])
	return packed, par.For(ctx, n, edgeGrain, func(_, lo, _ int) {
		copy(packed[starts[lo/edgeGrain]:starts[lo/edgeGrain+1]], chosen[lo:])
	})
}

// oneIf compiles to a flag, not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// nodesWhere returns the nodes that are in one of the lists, or else in none.
func (g *Graph) nodesWhere(ctx context.Context, listed bool, lists ...[]uint32) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	marks := mem.Make[bool](scratch, g.NodeCount())
	for _, list := range lists {
		err := par.Serial(ctx, len(list), edgeGrain, func(lo, hi int) {
			for _, node := range list[lo:hi] {
				marks[node] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return selected(ctx, len(marks), func(lo, hi int, out []uint32) (count int) {
		for i, mark := range marks[lo:hi] {
			out[count] = uint32(lo + i)
			count += oneIf(mark == listed)
		}
		return count
	})
}

// numbering returns the rank of each of n nodes among those kept, or keymap.NoRow.
func numbering(arena *mem.Arena, kept []uint32, n int) []uint32 {
	ranks := mem.Raw[uint32](arena, n)
	for node := range ranks {
		ranks[node] = keymap.NoRow
	}
	for rank, node := range kept {
		ranks[node] = uint32(rank)
	}
	return ranks
}

func renumber(ctx context.Context, ranks, sources, targets []uint32) error {
	return par.For(ctx, len(sources), edgeGrain, func(_, lo, hi int) {
		sources, targets := sources[lo:hi], targets[lo:hi]
		for i, source := range sources {
			sources[i], targets[i] = ranks[source], ranks[targets[i]]
		}
	})
}

func (g *Graph) checkEdges(ctx context.Context, numbers []uint32) error {
	count := g.EdgeCount()
	at, err := firstWhere(ctx, len(numbers), func(lo, hi int) int {
		for i := lo; i < hi; i++ {
			if int(numbers[i]) >= count || i > 0 && numbers[i] <= numbers[i-1] {
				return i - lo
			}
		}
		return -1
	})
	if at >= 0 {
		return fault.New(fault.OutOfRange, "edge numbers must ascend and stay below %d, unlike %d", count, numbers[at])
	}
	return err
}
