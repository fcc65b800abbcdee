package ops

import (
	"context"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// How many passes over a graph the algorithms make, roughly.
const (
	communityPasses = 16
	pageRankPasses  = 3 // without damping, and more as that nears 1
	trianglePasses  = 8
)

func init() {
	registerCommunities("structure.louvain", algo.Louvain)
	registerCommunities("structure.leiden", algo.Leiden)
	// (graph, weighting, iterations or None, synchronous, seed) → labels
	register("structure.label_propagation", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		options := algo.PropagationOptions{
			Weighting: c.Arg(1).Weighting(), Iterations: c.Arg(2).iterations(), Synchronous: c.Arg(3).Bool(), Seed: uint64(c.Arg(4).Int()),
		}
		p, err := algo.LabelPropagation(c.Context(iteratedWork(g, max(options.Iterations, communityPasses))), g, options)
		return column.Of(p.Labels), err
	})
	// (graph, weighting, resolution, node numbers or None for all, their labels) → modularity
	register("structure.modularity", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		ctx := c.Context(2 * g.Size())
		labels, err := labelsByNode(ctx, g, c.Arg(3), valuesOf[uint32](c.Arg(4)))
		if err != nil {
			return nil, err
		}
		return algo.Modularity(ctx, g, labels, c.Arg(2).Float(), c.Arg(1).Weighting())
	})
	// (graph, distinct) → core numbers
	register("structure.core_number", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		cores, err := algo.CoreNumbers(c.Context(g.Size()), g, c.Arg(1).Bool())
		return column.Of(cores), err
	})
	// (graph, k, distinct) → node numbers
	register("structure.k_core", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		nodes, err := algo.KCore(c.Context(g.Size()), g, c.Arg(1).Int(), c.Arg(2).Bool())
		return column.Of(nodes), err
	})
	registerPageRank("structure.pagerank", false)
	registerPageRank("structure.textbook_pagerank", true)
	register("structure.triangles", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		counts, err := algo.Triangles(c.Context(trianglePasses*g.Size()), g)
		return column.Of(counts), err
	})
	// (graph, directed) → coefficients
	register("structure.clustering", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		shares, err := algo.Clustering(c.Context(trianglePasses*g.Size()), g, c.Arg(1).Bool())
		return column.Of(shares), err
	})
}

// registerPageRank adds (graph, weighting, damping, tolerance, iterations or None, node numbers or None, their odds or None for 1) → ranks.
func registerPageRank(name string, textbook bool) {
	register(name, func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		options := algo.PageRankOptions{
			Weighting: c.Arg(1).Weighting(), Damping: c.Arg(2).Float(), Tolerance: c.Arg(3).Float(), Iterations: c.Arg(4).iterations(),
			Textbook: textbook,
		}
		passes := options.Iterations
		if passes == algo.UntilStable {
			passes = int(min(pageRankPasses/(1-options.Damping), inlineWork))
		}
		ctx := c.Context(iteratedWork(g, max(passes, 2)))
		if !c.Arg(5).IsNull() {
			odds := func(int) float64 { return 1 }
			if !c.Arg(6).IsNull() {
				given := valuesOf[float64](c.Arg(6))
				odds = func(i int) float64 { return given[i] }
			}
			scratch := mem.NewArena()
			defer scratch.Release()
			options.Personalization = mem.Make[float64](scratch, g.NodeCount())
			for i, node := range valuesOf[uint32](c.Arg(5)) {
				options.Personalization[node] = odds(i)
			}
		}
		ranks, err := algo.PageRank(ctx, g, options)
		return column.Of(ranks), err
	})
}

// registerCommunities adds (graph, weighting, resolution, seed) → labels.
func registerCommunities(name string, find func(context.Context, *subgraph.Graph, algo.CommunityOptions) (algo.Partition, error)) {
	register(name, func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		options := algo.CommunityOptions{Weighting: c.Arg(1).Weighting(), Resolution: c.Arg(2).Float(), Seed: uint64(c.Arg(3).Int())}
		p, err := find(c.Context(communityPasses*g.Size()), g, options)
		return column.Of(p.Labels), err
	})
}

func (v *Value) iterations() int {
	if v.IsNull() {
		return algo.UntilStable
	}
	return v.Int()
}

func iteratedWork(g *subgraph.Graph, passes int) int {
	return min(passes, inlineWork+1) * (g.Size() + 1)
}

// labelsByNode puts the labels of the listed nodes in node order. Each node must be listed once.
func labelsByNode(ctx context.Context, g *subgraph.Graph, nodes *Value, labels []uint32) ([]uint32, error) {
	if nodes.IsNull() {
		return labels, nil
	}
	ordered, listed := mem.Raw[uint32](mem.Of(ctx), g.NodeCount()), mem.Make[bool](mem.Of(ctx), g.NodeCount())
	refuse := func(node uint32, format string) error {
		id := g.IDs().Key(node)
		return fault.New(fault.InvalidValue, format, id).With("node", id.Value())
	}
	for i, node := range valuesOf[uint32](nodes) {
		if listed[node] {
			return nil, refuse(node, "the partition lists node %v twice")
		}
		ordered[node], listed[node] = labels[i], true
	}
	for node, isListed := range listed {
		if !isListed {
			return nil, refuse(uint32(node), "the partition has no label for node %v; every node needs one")
		}
	}
	return ordered, nil
}
