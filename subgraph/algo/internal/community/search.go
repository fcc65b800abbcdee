package community

import (
	"context"
	"math/rand/v2"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
)

const (
	// maxLevels guards against a graph that hardly shrinks; most halve or better on each level.
	maxLevels = 64
	// A further pass of Leiden gains a fifth or less of what the last one gained on
	// its way down, so it pays only after this much.
	worthAnotherPass = 5 * tolerance
)

// Options steer Optimize.
type Options struct {
	Resolution float64
	Seed       uint64
	Refine     bool // Leiden rather than Louvain
}

// Optimize returns labels, each below the node count, of connected communities
// with high modularity.
func Optimize(ctx context.Context, g Graph, options Options) ([]uint32, error) {
	if g.Weights == nil {
		return optimize(ctx, g, counted, options)
	}
	return optimize(ctx, g, scaled, options)
}

// search is one run of the multilevel method.
type search[W weight] struct {
	*team[W]
	penalty float64 // the resolution over the total weight
	entries int     // of the finest network
	random  *rand.PCG
	meter   *progress.Meter
	gained  float64    // the modularity added since the way down began
	finer   []level[W] // the levels below the present one
}

// level is a network with the number that each of its nodes has in the next.
type level[W weight] struct {
	g     *network[W]
	above []uint32
}

func optimize[W weight](ctx context.Context, graph Graph, convert converter[W], options Options) ([]uint32, error) {
	out, scratch := mem.Of(ctx), mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	g, err := convert(ctx, graph)
	if err != nil {
		return nil, err
	}
	s := &search[W]{
		team: newTeam(ctx, g), penalty: options.Resolution / float64(max(g.total, 1)), entries: g.entries,
		random: rand.NewPCG(options.Seed, 0), meter: progress.Start(ctx, 0),
	}
	labels, err := s.singletons(s.arena, g.size())
	if err == nil {
		err = s.move(g, labels, true)
	}
	for again := true; again && err == nil; again = options.Refine && s.gained > worthAnotherPass {
		var coarsest *network[W]
		if coarsest, labels, err = s.coarsen(g, labels, options.Refine); err == nil {
			labels, err = s.uncoarsen(coarsest, labels)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.split(out, g, labels)
}

// coarsen merges nodes and moves them, level by level, until none merge. It
// returns the last network with its labels.
func (s *search[W]) coarsen(g *network[W], labels []uint32, refine bool) (_ *network[W], _ []uint32, err error) {
	for s.finer = nil; err == nil; {
		var above []uint32
		var count int
		above, count, err = s.merging(g, labels, refine)
		if err != nil || count == g.size() || len(s.finer) == maxLevels {
			break
		}
		s.finer = append(s.finer, level[W]{g, above})
		if g, err = s.aggregate(g, above, count); err == nil {
			labels, err = s.lift(labels, above, count)
		}
		if err == nil {
			err = s.move(g, labels, !refine)
		}
	}
	return g, labels, err
}

// merging numbers the groups that become the next level's nodes: the
// communities, or with refine their parts. It leaves labels compact.
func (s *search[W]) merging(g *network[W], labels []uint32, refine bool) (above []uint32, count int, err error) {
	if count, err = s.compact(labels); err != nil || !refine || count == g.size() {
		return labels, count, err
	}
	if above, err = s.refine(g, labels, count); err != nil {
		return nil, 0, err
	}
	count, err = s.compact(above)
	return above, count, err
}

// lift gives each of the next level's count nodes the label of its members.
func (s *search[W]) lift(labels, above []uint32, count int) ([]uint32, error) {
	lifted := mem.Raw[uint32](s.arena, count)
	return lifted, par.Serial(s.ctx, len(labels), nodeGrain, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			lifted[above[node]] = labels[node]
		}
	})
}

// uncoarsen carries labels down to the finest level and lets the nodes of each
// level move again, now that they can see the final communities (Rotta and Noack, 2011).
func (s *search[W]) uncoarsen(g *network[W], labels []uint32) ([]uint32, error) {
	s.gained = 0
	for _, finer := range slices.Backward(s.finer) {
		g.free(s.arena)
		if err := s.relabel(finer.above, labels); err != nil {
			return nil, err
		}
		g, labels = finer.g, finer.above
		if err := s.move(g, labels, false); err != nil {
			return nil, err
		}
	}
	return labels, nil
}
