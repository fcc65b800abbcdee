package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/subgraph"
)

// MaxPairs is the most distances that one call returns.
const MaxPairs = math.MaxInt32

// Distances returns the cost of the cheapest path from each source to each
// target, a row of targets for each source, with +Inf where there is no path.
// The sources are searched in parallel, each until it has found all targets.
func Distances(ctx context.Context, g *subgraph.Graph, sources, targets []uint32, travel Travel) ([]float64, error) {
	if err := checkPairs(g, sources, targets, false); err != nil {
		return nil, err
	}
	if len(targets) == 1 {
		return routeEach(ctx, g, len(sources), travel, func(i int) (uint32, uint32) { return sources[i], targets[0] })
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	a, err := arcsOf(ctx, scratch, g, travel)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	costs := mem.Raw[float64](mem.Of(ctx), len(sources)*len(targets))
	ctx, workers := par.Fix(ctx)
	floods, sweeps := make([]*flood, workers), make([]*sweep, workers)
	alone, meter := par.WithWorkers(ctx, 1), progress.Start(ctx, len(sources))
	return costs, par.Try(ctx, len(sources), 1, func(worker, i, _ int) (err error) {
		defer meter.Add(1)
		row := costs[i*len(targets):][:len(targets)]
		if a.weights != nil {
			if sweeps[worker] == nil {
				sweeps[worker] = newSweep(scratch, a, infinite)
			}
			return sweeps[worker].costsTo(ctx, sources[i], targets, row)
		}
		if floods[worker] == nil {
			if floods[worker], err = newFlood(alone, scratch, g, travel.Direction); err != nil {
				return err
			}
		}
		return floods[worker].costsTo(sources[i], targets, row)
	})
}

// PairedDistances is Distances from each source to the target at the same position.
func PairedDistances(ctx context.Context, g *subgraph.Graph, sources, targets []uint32, travel Travel) ([]float64, error) {
	if err := checkPairs(g, sources, targets, true); err != nil {
		return nil, err
	}
	return routeEach(ctx, g, len(sources), travel, func(i int) (uint32, uint32) { return sources[i], targets[i] })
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
	if pairs := float64(len(sources)) * float64(len(targets)); !paired && pairs > MaxPairs {
		return fault.New(fault.Limit, "%.0f distances are more than the %d that one call returns; ask for fewer at a time", pairs, MaxPairs)
	}
	if err := checkNodes(g, sources...); err != nil {
		return err
	}
	return checkNodes(g, targets...)
}

func routeEach(ctx context.Context, g *subgraph.Graph, count int, travel Travel, pair func(int) (source, target uint32)) ([]float64, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	r, err := newRouter(ctx, scratch, g, travel)
	if err == nil && count > 1 {
		err = r.prepareBackward(ctx)
	}
	if err != nil {
		return nil, err
	}
	costs := mem.Raw[float64](mem.Of(ctx), count)
	onHeap, meter := mem.With(ctx, nil), progress.Start(ctx, count)
	return costs, par.Try(ctx, count, 1, func(_, i, _ int) error {
		defer meter.Add(1)
		source, target := pair(i)
		path, err := r.route(onHeap, source, target)
		if costs[i] = math.Inf(1); path != nil {
			costs[i] = path.Cost
		}
		return err
	})
}

func (s *sweep) costsTo(ctx context.Context, source uint32, targets []uint32, costs []float64) error {
	if err := s.run(ctx, []uint32{source}, targets); err != nil {
		return err
	}
	for i, target := range targets {
		if s.distances[target] == infinite {
			return errDistanceOverflow()
		}
		costs[i] = math.Float64frombits(min(s.distances[target], infinite))
	}
	return nil
}

func (f *flood) costsTo(source uint32, targets []uint32, costs []float64) error {
	if err := f.run([]uint32{source}, noNode-1, targets); err != nil {
		return err
	}
	for i, target := range targets {
		if costs[i] = float64(f.depths[target]); f.depths[target] == noNode {
			costs[i] = math.Inf(1)
		}
	}
	return nil
}
