package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/walk"
)

// PageRankOptions steer PageRank.
type PageRankOptions struct {
	// Damping is the chance that a walker follows an edge rather than jumps.
	Damping float64
	// Personalization holds, by node, the odds that a jump lands there. Nil is even odds.
	Personalization []float64
	// Iterations is the number of power steps, or UntilStable.
	Iterations int
	// Tolerance ends UntilStable: it bounds the last step's L1 change.
	Tolerance float64
	// Textbook starts from even ranks, never extrapolates and reads Iterations as
	// a limit. It is slower, and stops at the same ranks as other programs do.
	Textbook  bool
	Weighting subgraph.Weighting
}

// DefaultPageRank returns the usual options.
func DefaultPageRank() PageRankOptions {
	return PageRankOptions{Damping: 0.85, Iterations: UntilStable, Tolerance: 1e-9}
}

// PageRank returns the share of its time that a random walker spends at each
// node (Brin and Page, 1998). It follows edges in proportion to their weights,
// and jumps from a node that has none of any weight. Steps start from the odds
// of a jump and take O(nodes + edges) each. Not reaching the tolerance is a
// fault.Convergence error.
func PageRank(ctx context.Context, g *subgraph.Graph, options PageRankOptions) ([]float64, error) {
	if !(options.Damping >= 0 && options.Damping <= 1) {
		return nil, fault.New(fault.InvalidValue, "damping must be between 0 and 1, not %v", options.Damping).With("value", options.Damping)
	}
	if options.Iterations < 0 && !(options.Tolerance > 0) {
		return nil, fault.New(fault.InvalidValue, "the tolerance must be above 0, not %v", options.Tolerance).With("value", options.Tolerance)
	}
	ranks, scratch := mem.Raw[float64](mem.Of(ctx), g.NodeCount()), mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	landing, err := pageRankLanding(ctx, g, options.Personalization)
	if err != nil || len(ranks) == 0 {
		return nil, err
	}
	w, err := walk.New(ctx, g, options.Weighting, options.Damping, landing)
	if err != nil {
		return nil, err
	}
	if options.Textbook {
		return ranks, w.Repeat(ranks, options.Iterations, options.Tolerance)
	}
	if options.Iterations >= 0 {
		return ranks, w.Steps(ranks, options.Iterations)
	}
	return ranks, w.Converge(ranks, options.Tolerance)
}

// pageRankLanding returns odds scaled to sum to 1, or nil for nil.
func pageRankLanding(ctx context.Context, g *subgraph.Graph, odds []float64) ([]float64, error) {
	if odds == nil {
		return nil, nil
	}
	if len(odds) != g.NodeCount() {
		return nil, fault.New(fault.InvalidValue, "the personalization has %d values for %d nodes", len(odds), g.NodeCount())
	}
	highest := 0.0
	for node, value := range odds {
		if !(value >= 0 && value <= math.MaxFloat64) {
			id := g.IDs().Key(uint32(node))
			return nil, fault.New(fault.InvalidValue, "the personalization of node %v is %v, but must be finite and not negative", id, value).
				With("node", id.Value()).With("value", value)
		}
		if value > highest {
			highest = value
		}
	}
	if highest == 0 {
		return nil, fault.New(fault.InvalidValue, "the personalization must give some node a value above 0")
	}
	landing, total := mem.Raw[float64](mem.Of(ctx), len(odds)), 0.0
	err := par.Serial(ctx, len(odds), 1<<12, func(lo, hi int) {
		sum := 0.0
		for node := lo; node < hi; node++ {
			landing[node] = odds[node] / highest // so that the sum cannot overflow
			sum += landing[node]
		}
		total += sum
	})
	for node := range landing {
		landing[node] /= total
	}
	return landing, err
}
