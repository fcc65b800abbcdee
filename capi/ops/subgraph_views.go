package ops

import (
	"slices"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/subgraph"
)

var merges = []string{subgraph.Sum: "sum", subgraph.Min: "min", subgraph.Max: "max", subgraph.Mean: "mean", subgraph.Count: "count"}

// registerView adds an operation (graph, traced, …) → [view, nodes, edges], the
// last two being the numbers they had before, or None unless traced.
func registerView(name string, cut func(*Call, *subgraph.Graph) (subgraph.View, error)) {
	register(name, func(c *Call) (any, error) {
		view, err := cut(c, c.Arg(0).Graph())
		if err != nil {
			return nil, err
		}
		if c.Arg(1).Bool() {
			return []any{Object{view.Graph}, arrayOrNil(view.FromNodes), column.Of(view.FromEdges)}, nil
		}
		arena := mem.Of(c.Context(0))
		mem.Free(arena, view.FromNodes)
		mem.Free(arena, view.FromEdges)
		return []any{Object{view.Graph}, nil, nil}, nil
	})
}

func init() {
	// (…, node numbers in any order)
	registerView("subgraph.induced", func(c *Call, g *subgraph.Graph) (subgraph.View, error) {
		nodes := valuesOf[uint32](c.Arg(2))
		return g.Induced(c.Context(g.InducedCost(nodes)), nodes)
	})
	registerView("subgraph.without", func(c *Call, g *subgraph.Graph) (subgraph.View, error) {
		nodes := valuesOf[uint32](c.Arg(2))
		return g.Without(c.Context(g.Size()+len(nodes)), nodes)
	})
	// (…, a boolean for each edge)
	registerView("subgraph.filter_edges", func(c *Call, g *subgraph.Graph) (subgraph.View, error) {
		return g.FilterEdges(c.Context(g.Size()), c.Arg(2).Column())
	})
	// (…, start, end)
	registerView("subgraph.window", func(c *Call, g *subgraph.Graph) (subgraph.View, error) {
		return g.Window(c.Context(g.Size()), int64(c.Arg(2).Int()), int64(c.Arg(3).Int()))
	})
	// (graph) → [start, end]
	register("subgraph.span", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		start, end, err := g.Span(c.Context(g.EdgeCount() / 8))
		return []int64{start, end}, err
	})
	// (graph, ascending edge numbers)
	register("subgraph.keep_edges", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return object(g.KeepEdges(c.Context(g.Size()), valuesOf[uint32](c.Arg(1))))
	})
	register("subgraph.reverse", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return object(g.Reverse(c.Context(g.Size())))
	})
	register("subgraph.undirected", func(c *Call) (any, error) {
		return Object{c.Arg(0).Graph().Undirected(c.Context(0))}, nil
	})
	// (…, the name of a merge or "")
	registerView("subgraph.simplify", func(c *Call, g *subgraph.Graph) (subgraph.View, error) {
		return g.Simplify(c.Context(g.Size()), subgraph.Merge(slices.Index(merges, c.Arg(2).Text())))
	})
}
