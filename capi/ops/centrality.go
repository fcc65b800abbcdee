package ops

import (
	"context"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/subgraph"
	"macrame/subgraph/algo"
)

// tally returns a tally, which crosses as two uint64 for each node, borrowed.
func (v *Value) tally() algo.Tally { return mem.Cast[algo.Sum](valuesOf[uint64](v)) }

func tallyResult(tally algo.Tally, err error) (any, error) {
	return column.Of(mem.Cast[uint64](tally)), err
}

// tallyOperation is (graph, weighting, sources) → tally.
func tallyOperation(count func(context.Context, *subgraph.Graph, []uint32, subgraph.Weighting) (algo.Tally, error)) func(*Call) (any, error) {
	return func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		ctx := c.Context(searchWork(g, c.Arg(2).Column().Len()))
		return tallyResult(count(ctx, g, valuesOf[uint32](c.Arg(2)), c.Arg(1).Weighting()))
	}
}

func init() {
	// (graph, count or None for all, seed) → ascending node numbers
	register("centrality.sources", func(c *Call) (any, error) {
		n := c.Arg(0).Graph().NodeCount()
		if c.Arg(1).IsNull() {
			return column.Of(algo.AllNodes(c.Context(n/8), n)), nil
		}
		return column.Of(algo.SampleNodes(c.Context(n), n, c.Arg(1).Int(), uint64(c.Arg(2).Int()))), nil
	})
	// (graph) → all node numbers, in the order that suits closeness
	register("centrality.closeness_sources", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		nodes, err := algo.ClosenessSources(c.Context(g.Size()), g)
		return column.Of(nodes), err
	})
	register("centrality.betweenness", tallyOperation(algo.BetweennessTally))
	register("centrality.closeness", tallyOperation(algo.ClosenessTally))
	// (tally, tally) → their sum
	register("centrality.add", func(c *Call) (any, error) {
		ctx := c.Context(c.Arg(0).Column().Len() / 8)
		sum := algo.Tally(mem.Clone(mem.Of(ctx), c.Arg(0).tally()))
		return tallyResult(sum, sum.Add(c.Arg(1).tally()))
	})
	// (graph, tally, sources, normalized) → scores
	register("centrality.betweenness_scores", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		scores, err := algo.BetweennessOf(c.Context(g.NodeCount()), g, c.Arg(1).tally(), valuesOf[uint32](c.Arg(2)), c.Arg(3).Bool())
		return column.Of(scores), err
	})
	// (tally) → scores
	register("centrality.closeness_scores", func(c *Call) (any, error) {
		scores, err := algo.ClosenessOf(c.Context(c.Arg(0).Column().Len()), c.Arg(0).tally())
		return column.Of(scores), err
	})
}
