package algo

import (
	"context"
	"math"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo/internal/community"
)

// CommunityOptions steer Louvain and Leiden.
type CommunityOptions struct {
	// Resolution is 1 for plain modularity; more gives smaller communities.
	Resolution float64
	// Seed picks the order in which nodes are visited.
	Seed uint64
	// Weighting gives each edge's strength.
	Weighting subgraph.Weighting
}

// Louvain returns connected communities of high Modularity, by the method of
// Blondel, Guillaume, Lambiotte and Lefebvre (2008): nodes move between
// communities, communities become nodes, and so on until nothing moves.
//
// Beyond the paper, nodes move again on each level on the way back down, and a
// community that has come apart is split. A sweep over the nodes takes
// O(nodes + edges), and there are a few on each of a few levels.
func Louvain(ctx context.Context, g *subgraph.Graph, options CommunityOptions) (Partition, error) {
	return optimizeModularity(ctx, g, options, false)
}

// Leiden is Louvain with the refinement of Traag, Waltman and van Eck (2019):
// what becomes a node is a connected part of a community, so that parts can
// still change sides. Parts grow greedily rather than at random.
func Leiden(ctx context.Context, g *subgraph.Graph, options CommunityOptions) (Partition, error) {
	return optimizeModularity(ctx, g, options, true)
}

func optimizeModularity(ctx context.Context, g *subgraph.Graph, options CommunityOptions, refine bool) (Partition, error) {
	if err := checkResolution(options.Resolution); err != nil {
		return Partition{}, err
	}
	return findCommunities(ctx, g, options.Weighting, func(lists community.Graph) ([]uint32, error) {
		return community.Optimize(ctx, lists, community.Options{Resolution: options.Resolution, Seed: options.Seed, Refine: refine})
	})
}

func findCommunities(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting, find func(community.Graph) ([]uint32, error)) (Partition, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	lists, err := communityLists(mem.With(ctx, scratch), g, weighting)
	if err != nil {
		return Partition{}, err
	}
	labels, err := find(lists)
	if err != nil {
		return Partition{}, err
	}
	return partitionOf(ctx, labels)
}

func communityLists(ctx context.Context, g *subgraph.Graph, weighting subgraph.Weighting) (community.Graph, error) {
	weights, err := g.Weights(ctx, subgraph.Both, weighting)
	if err != nil {
		return community.Graph{}, err
	}
	both, err := g.Adjacency(ctx, subgraph.Both)
	return community.Graph{Offsets: both.Offsets, Nodes: both.Nodes, Weights: weights}, err
}

func checkResolution(resolution float64) error {
	if resolution >= 0 && resolution <= math.MaxFloat64 {
		return nil
	}
	return fault.New(fault.InvalidValue, "the resolution must be finite and not negative, not %v", resolution).With("value", resolution)
}
