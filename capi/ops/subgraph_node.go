package ops

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// Each of these takes (graph, id, direction…) and treats an absent node as one without edges.
func init() {
	// → distinct far ends
	register("subgraph.neighbors", func(c *Call) (any, error) {
		g, far, _, err := listOf(c)
		return nodeIDs(g.IDs(), slices.Compact(slices.Clone(far))), err
	})
	// → [far ends, types?, weights?, valid_from?, valid_to?, rows]
	register("subgraph.edges_of", func(c *Call) (any, error) {
		g, far, edges, err := listOf(c)
		columns := g.Edges()
		return []any{
			nodeIDs(g.IDs(), far),
			cellsAt(edges, columns.Types != nil, func(edge uint32) any {
				if code := columns.TypeCodes[edge]; code != keymap.NoRow {
					return keyResult(columns.Types.Key(code))
				}
				return nil
			}),
			cellsAt(edges, columns.Weights != nil, func(edge uint32) any { return columns.Weights[edge] }),
			cellsAt(edges, columns.ValidFrom != nil, func(edge uint32) int64 { return columns.ValidFrom[edge] }),
			cellsAt(edges, columns.ValidTo != nil, func(edge uint32) int64 { return columns.ValidTo[edge] }),
			cellsAt(edges, true, func(edge uint32) int64 { return int64(g.Row(edge)) }),
		}, err
	})
	// (…, distinct)
	register("subgraph.degree", func(c *Call) (any, error) {
		g, direction := c.Arg(0).Graph(), c.Arg(2).Direction()
		node, ok := g.IDs().Find(c.Arg(1).Key())
		switch {
		case !ok:
			return 0, nil
		case c.Arg(3).Bool():
			return g.DistinctDegree(readContext(c, g.Cost(direction)), node, direction)
		}
		return g.Degree(readContext(c, g.DegreeCost(direction)), node, direction)
	})
	register("subgraph.weighted_degree", func(c *Call) (any, error) {
		g, direction := c.Arg(0).Graph(), c.Arg(2).Direction()
		node, ok := g.IDs().Find(c.Arg(1).Key())
		if !ok {
			return 0.0, nil
		}
		return g.WeightedDegree(readContext(c, g.DegreeCost(direction)), node, direction)
	})

	// (graph, direction, distinct) → by node
	register("subgraph.degrees", func(c *Call) (any, error) {
		g, direction := c.Arg(0).Graph(), c.Arg(1).Direction()
		count, work := g.Degrees, g.DegreeCost(direction)+g.NodeCount()/16
		if c.Arg(2).Bool() {
			count, work = g.DistinctDegrees, g.Size()
		}
		degrees, err := count(c.Context(work), direction)
		return column.Of(degrees), err
	})
	// (graph, direction, weighting) → by node
	register("subgraph.weighted_degrees", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		degrees, err := g.WeightedDegrees(c.Context(g.Size()), c.Arg(1).Direction(), c.Arg(2).Weighting())
		return column.Of(degrees), err
	})
}

// readContext spares a read of lists that are built the cost of a context.
func readContext(c *Call, work int) context.Context {
	if work == 0 {
		return context.Background()
	}
	return c.Context(work)
}

// listOf returns the far ends and the numbers of the edges that a call asks about.
func listOf(c *Call) (g *subgraph.Graph, far, edges []uint32, err error) {
	g, direction := c.Arg(0).Graph(), c.Arg(2).Direction()
	node, ok := g.IDs().Find(c.Arg(1).Key())
	if !ok {
		return g, nil, nil, nil
	}
	ctx := readContext(c, g.Cost(direction))
	lists, err := g.Adjacency(ctx, direction)
	if err != nil {
		return g, nil, nil, err
	}
	if edges, err = g.EdgeNumbers(ctx, direction); err != nil {
		return g, nil, nil, err
	}
	return g, lists.Of(node), edges[lists.Offsets[node]:lists.Offsets[node+1]], nil
}

// nodeIDs returns a list of ids; the usual kinds need no box for each.
func nodeIDs(ids *keymap.Domain, nodes []uint32) any {
	switch {
	case ids.Kind() == keymap.KindText:
		return cellsAt(nodes, true, func(node uint32) string { return ids.Key(node).Data })
	case ids.Kind() == keymap.KindInteger && ids.Array().DataType().ID() != arrow.UINT64:
		return cellsAt(nodes, true, func(node uint32) int64 { return ids.Key(node).Number })
	}
	return cellsAt(nodes, true, func(node uint32) any { return keyResult(ids.Key(node)) })
}

// cellsAt returns a list of one cell for each number, or nil for an absent column.
func cellsAt[T any](numbers []uint32, present bool, cell func(uint32) T) any {
	if !present {
		return nil
	}
	cells := make([]T, len(numbers))
	for i, number := range numbers {
		cells[i] = cell(number)
	}
	return cells
}
