package layout

import (
	"context"
	"math"
	"math/rand/v2"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
)

const (
	tiny = 1e-18 // keeps divisions finite where points coincide

	// A level gets about nodeRounds/size rounds, within these bounds.
	nodeRounds = 1_000_000
	minRounds  = 30
	maxRounds  = 200
)

// forces are the strengths that all levels of a component share.
type forces struct {
	// repulsion lets edges settle at a mean square length of about 1. At rest,
	// the sum of those squares equals that of all pairs' repulsions times their
	// distances, less what gravity takes.
	repulsion float64
	// gravity is the share of the repulsion that a pull to the centre cancels.
	// Without it, loosely tied groups fly far apart and each shrinks to a dot.
	// Small components get little, since it would only crumple them.
	gravity float64
}

func forcesFor(finest *level) forces {
	nodes, ends := float64(finest.size()), float64(len(finest.springs))
	gravity := 0.75 * max(0, nodes-10) / (nodes + 20)
	return forces{ends / ((ends + nodes) * (ends + nodes) * (1 - gravity)), gravity}
}

// simulation moves the nodes of one level. Each follows its force with a stride
// of its own, which grows while it keeps its heading and shrinks when it turns.
type simulation struct {
	*level
	forces
	pull        float64 // to the centre, for each unit of distance
	at, heading []point
	stride      []float64
	tree        tree
}

func newSimulation(arena *mem.Arena, l *level, f forces) *simulation {
	return &simulation{
		level:   l,
		forces:  f,
		at:      mem.Make[point](arena, l.size()),
		heading: mem.Make[point](arena, l.size()),
		stride:  mem.Make[float64](arena, l.size()),
		tree:    newTree(arena, l.mass),
	}
}

// scatter starts each node near its group in the coarser level, if any.
func (s *simulation) scatter(coarser []point, random *rand.Rand) {
	for u := range s.at {
		if coarser != nil {
			s.at[u] = coarser[s.parent[u]]
		}
		s.at[u].x += 0.2 * (random.Float64() - 0.5)
		s.at[u].y += 0.2 * (random.Float64() - 0.5)
		s.stride[u] = 0.2
	}
}

// run lets the level settle, and reports that as the given number of steps.
func (s *simulation) run(ctx context.Context, meter *progress.Meter, steps int) error {
	rounds := min(maxRounds, 20*s.size(), max(minRounds, nodeRounds/s.size()))
	turn := func(_, lo, hi int) {
		for _, b := range s.tree.bodies[lo:hi] {
			s.turn(b)
		}
	}
	for round := range rounds {
		if err := s.tree.build(ctx, s.at); err != nil {
			return err
		}
		s.pull = s.gravity * s.tree.balancingPull()
		if err := par.For(ctx, s.size(), 256, turn); err != nil {
			return err
		}
		// The last rounds only calm down, so that no node stops in mid-swing.
		left := float64(rounds-round) / float64(rounds)
		longest := math.Sqrt(s.tree.cells[0].reach) * left * left / 10
		for u, h := range s.heading {
			s.stride[u] = min(s.stride[u], longest)
			s.at[u].x += h.x * s.stride[u]
			s.at[u].y += h.y * s.stride[u]
		}
		meter.Add(steps*(round+1)/rounds - steps*round/rounds)
	}
	return nil
}

// turn sets a node's heading and stride from the forces on it.
func (s *simulation) turn(b body) {
	push, centre := s.tree.push(b.at), s.tree.cells[0].centre
	push.x += (centre.x - b.at.x) * s.pull
	push.y += (centre.y - b.at.y) * s.pull
	force := point{push.x * s.repulsion * b.mass, push.y * s.repulsion * b.mass}
	for _, spring := range s.springsOf(b.node) {
		force.x += (s.at[spring.to].x - b.at.x) * float64(spring.stiffness)
		force.y += (s.at[spring.to].y - b.at.y) * float64(spring.stiffness)
	}
	length := math.Sqrt(force.x*force.x+force.y*force.y) + tiny
	was, now := s.heading[b.node], point{force.x / length, force.y / length}
	agreement := was.x*now.x + was.y*now.y
	s.stride[b.node] *= 1 + agreement*(0.35-0.05*agreement)
	s.heading[b.node] = now
}
