package algo

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/link/gather"
	"macrame/link/group"
	"macrame/subgraph"
)

// MaxPairs is the most distances that one call returns.
const MaxPairs = math.MaxInt32

// Distances returns the cost of the cheapest path from each source to each
// target, a row of targets for each source, with +Inf where there is no path.
//
// The sources are searched in parallel, each until it has found all targets. So
// for many sources and few targets, swap them, travel the other way, and read
// the result in the order of Transposition.
func Distances(ctx context.Context, g *subgraph.Graph, sources, targets []uint32, travel Travel) ([]float64, error) {
	if err := checkPairs(g, sources, targets, false); err != nil {
		return nil, err
	}
	if len(targets) == 1 {
		return PairedDistances(ctx, g, sources, slices.Repeat(targets, len(sources)), travel)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx, workers := par.Fix(ctx)
	s, err := newSurvey(ctx, scratch, g, travel, workers)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	costs, meter := mem.Raw[float64](mem.Of(ctx), len(sources)*len(targets)), progress.Start(ctx, len(sources))
	return costs, par.Try(ctx, len(sources), 1, func(worker, i, _ int) error {
		defer meter.Add(1)
		return s.costsTo(ctx, worker, sources[i], targets, costs[i*len(targets):][:len(targets)])
	})
}

// Transposition returns the positions in a table of rows by columns, column by column.
func Transposition(ctx context.Context, rows, columns int) ([]uint32, error) {
	if rows < 0 || columns < 0 || float64(rows)*float64(columns) > MaxPairs {
		return nil, fault.New(fault.Limit, "a table of %d by %d distances is past the limit of %d", rows, columns, MaxPairs)
	}
	positions := mem.Raw[uint32](mem.Of(ctx), rows*columns)
	return positions, par.For(ctx, columns, stride/(rows+1)+1, func(_, lo, hi int) {
		for column := lo; column < hi; column++ {
			for row := range rows {
				positions[column*rows+row] = uint32(row*columns + column)
			}
		}
	})
}

// PairedDistances is Distances from each source to the target at the same position.
// A pair is searched from both ends, but many pairs of one source together cost
// no more than a few searches of the whole graph.
func PairedDistances(ctx context.Context, g *subgraph.Graph, sources, targets []uint32, travel Travel) ([]float64, error) {
	if err := checkPairs(g, sources, targets, true); err != nil {
		return nil, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx, workers := par.Fix(ctx)
	inner := mem.With(ctx, scratch)
	s, err := newSurvey(ctx, scratch, g, travel, workers)
	if err == nil && len(sources) > 1 {
		err = s.prepareBackward(ctx)
	}
	if err != nil {
		return nil, err
	}
	offsets, order, err := pairsBySource(inner, sources, g.NodeCount())
	if err != nil {
		return nil, err
	}
	ends, err := gather.Slice(inner, targets, order)
	if err != nil {
		return nil, err
	}
	costs, found := mem.Raw[float64](mem.Of(ctx), len(order)), mem.Raw[float64](scratch, len(order))
	meter := progress.Start(ctx, len(order))
	// A block is one pair, and the first of a run does the work of all.
	return costs, par.Try(ctx, len(order), 1, func(worker, first, _ int) error {
		source, end := sources[order[first]], first+1
		if offsets != nil {
			if end = int(offsets[source+1]); first != int(offsets[source]) {
				return nil
			}
		}
		defer meter.Add(end - first)
		err := s.routeAll(ctx, worker, source, ends[first:end], found[first:end])
		for at := first; at < end; at++ {
			costs[order[at]] = found[at]
		}
		return err
	})
}

// pairsBySource returns the run of positions that each node is the source of.
// A few pairs stay in order and get no offsets, which take time for every node.
func pairsBySource(ctx context.Context, sources []uint32, nodes int) (offsets, order []uint32, err error) {
	if len(sources) <= 32 {
		return nil, AllNodes(ctx, len(sources)), nil
	}
	return group.ByKey(ctx, sources, nodes)
}

// Pairs returns the source and the target of each value of Distances, or of
// PairedDistances.
func Pairs(ctx context.Context, g *subgraph.Graph, sources, targets []uint32, paired bool) (from, to []uint32, err error) {
	if err := checkPairs(g, sources, targets, paired); err != nil || paired {
		return sources, targets, err
	}
	width := len(targets)
	from, to = mem.Raw[uint32](mem.Of(ctx), len(sources)*width), mem.Raw[uint32](mem.Of(ctx), len(sources)*width)
	return from, to, par.For(ctx, len(sources), stride/(width+1)+1, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			fillWith(from[i*width:][:width], sources[i])
			copy(to[i*width:], targets)
		}
	})
}

func checkPairs(g *subgraph.Graph, sources, targets []uint32, paired bool) error {
	if paired && len(sources) != len(targets) {
		return fault.New(fault.InvalidValue, "%d sources cannot be paired with %d targets", len(sources), len(targets))
	}
	pairs := float64(len(sources))
	if !paired {
		pairs *= float64(len(targets))
	}
	if pairs > MaxPairs {
		return fault.New(fault.Limit, "%.0f distances are more than the %d that one call returns; ask for fewer at a time", pairs, MaxPairs)
	}
	if err := checkNodes(g, sources...); err != nil {
		return err
	}
	return checkNodes(g, targets...)
}
