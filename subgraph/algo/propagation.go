package algo

import (
	"context"

	"macrame/subgraph"
	"macrame/subgraph/algo/internal/community"
)

// UntilStable is the number of iterations that leaves the end to the algorithm.
const UntilStable = -1

// propagationLimit bounds the rounds of UntilStable, since a label can take a
// round for each node to travel along a chain.
const propagationLimit = 100

// PropagationOptions steer LabelPropagation.
type PropagationOptions struct {
	// Iterations is the most rounds to run. UntilStable runs until the labels
	// stay or alternate, but no more than 100 rounds.
	Iterations int
	// Synchronous changes all labels at once, with ties to the smallest, as
	// LDBC Graphalytics' CDLP does. Otherwise nodes take turns in random order.
	Synchronous bool
	// Seed picks that order and settles its ties.
	Seed      uint64
	Weighting subgraph.Weighting
}

// LabelPropagation lets each node take the label that weighs most among its
// neighbours, round after round (Raghavan, Albert and Kumara, 2007). Edges
// count as undirected, and loops not at all. A round takes O(nodes + edges) at most.
func LabelPropagation(ctx context.Context, g *subgraph.Graph, options PropagationOptions) (Partition, error) {
	rules := community.Propagation{Rounds: options.Iterations, Synchronous: options.Synchronous, Seed: options.Seed}
	if options.Iterations < 0 {
		rules.Rounds, rules.StopOnRepeat = propagationLimit, true
	}
	return findCommunities(ctx, g, options.Weighting, func(lists community.Graph) ([]uint32, error) {
		return community.Propagate(ctx, lists, rules)
	})
}
