package algo

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
)

// survey finds the costs from one source to several targets, on each of some
// workers. A worker gets its arrays of all nodes when it first needs them.
type survey struct {
	*router
	floods []*flood
	sweeps []*sweep
}

func newSurvey(ctx context.Context, arena *mem.Arena, g *subgraph.Graph, travel Travel, workers int) (*survey, error) {
	r, err := newRouter(ctx, arena, g, travel)
	return &survey{r, make([]*flood, workers), make([]*sweep, workers)}, err
}

// routeAll routes to one target after another until that has cost about as much
// as a search of the whole graph, which then finds the rest. Both give the same bits.
func (s *survey) routeAll(ctx context.Context, worker int, source uint32, targets []uint32, costs []float64) error {
	const (
		dearer   = 8  // an arc of a route, against one of a whole search
		perRoute = 32 // the work of setting a route up
	)
	onHeap, pace := mem.With(ctx, nil), pacer{ctx: ctx}
	for i, target := range targets {
		if dearer*pace.work > s.g.Size() && i+1 < len(targets) {
			return s.costsTo(ctx, worker, source, targets[i:], costs[i:])
		}
		path, err := s.route(onHeap, &pace, source, target)
		if err == nil {
			err = pace.spend(perRoute)
		}
		if err != nil {
			return err
		}
		if costs[i] = math.Inf(1); path != nil {
			costs[i] = path.Cost
		}
	}
	return nil
}

// costsTo searches from source until it has found all targets.
func (s *survey) costsTo(ctx context.Context, worker int, source uint32, targets []uint32, costs []float64) (err error) {
	if s.forward.weights != nil {
		if s.sweeps[worker] == nil {
			s.sweeps[worker] = newSweep(s.arena, s.forward, infinite)
		}
		return s.sweeps[worker].costsTo(ctx, source, targets, costs)
	}
	if s.floods[worker] == nil {
		if s.floods[worker], err = newFlood(par.WithWorkers(ctx, 1), s.arena, s.g, s.travel.Direction); err != nil {
			return err
		}
	}
	return s.floods[worker].costsTo(source, targets, costs)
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
