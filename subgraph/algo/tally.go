package algo

import (
	"context"
	"math/bits"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
)

// Tally is what some sources contribute to a centrality: a 128-bit integer for
// each node. Integers add up to the same bits in any order, so the sources may
// be shared out among threads or machines in any way.
type Tally []Sum

// Sum is an unsigned 128-bit integer.
type Sum struct{ Low, High uint64 }

func (s *Sum) add(low, high uint64) {
	var carry uint64
	s.Low, carry = bits.Add64(s.Low, low, 0)
	s.High, _ = bits.Add64(s.High, high, carry)
}

// Add adds to t the tally of other sources in the same graph.
func (t Tally) Add(other Tally) error {
	if err := other.check(len(t)); err != nil {
		return err
	}
	for node, sum := range other {
		t[node].add(sum.Low, sum.High)
	}
	return nil
}

func (t Tally) check(nodes int) error {
	if len(t) != nodes {
		return fault.New(fault.InvalidValue, "a tally of %d nodes does not fit a graph of %d", len(t), nodes)
	}
	return nil
}

// tallySources shares sources out among the workers, grain at a time. start
// makes a worker's function, which adds sources to the worker's own tally.
func tallySources(ctx context.Context, nodes int, sources []uint32, grain int, start func(Tally) func(sources []uint32) error) (Tally, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx, workers := par.Fix(ctx)
	tallies, adders := make([]Tally, workers), make([]func([]uint32) error, workers)
	total := Tally(mem.Make[Sum](mem.Of(ctx), nodes))
	meter := progress.Start(ctx, len(sources))
	err := par.Try(ctx, len(sources), grain, func(worker, lo, hi int) error {
		if adders[worker] == nil {
			if tallies[worker] = total; worker > 0 {
				tallies[worker] = mem.Make[Sum](scratch, nodes)
			}
			adders[worker] = start(tallies[worker])
		}
		defer meter.Add(hi - lo)
		return adders[worker](sources[lo:hi])
	})
	for _, tally := range tallies[1:] {
		if err == nil && tally != nil {
			err = total.Add(tally)
		}
	}
	return total, err
}

// AllNodes returns the numbers of n nodes, in order.
func AllNodes(ctx context.Context, n int) []uint32 {
	nodes := mem.Raw[uint32](mem.Of(ctx), n)
	for node := range nodes {
		nodes[node] = uint32(node)
	}
	return nodes
}
