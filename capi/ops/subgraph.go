package ops

import (
	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// Graph returns the graph behind a handle.
func (v *Value) Graph() *subgraph.Graph { return ObjectOf[*subgraph.Graph](v) }

// Direction returns the direction named "out", "in" or "both".
func (v *Value) Direction() subgraph.Direction {
	v.expect(KindText)
	switch string(v.Data) {
	case "out":
		return subgraph.Out
	case "in":
		return subgraph.In
	case "both":
		return subgraph.Both
	}
	panic(fault.New(fault.InvalidValue, `direction must be "out", "in" or "both", not %q`, v.Text()))
}

// Weighting reads None as the graph's own weights, False as none, a float64
// column as one weight an edge, and a graph from subgraph.reweighted as the
// weights that it has.
func (v *Value) Weighting() subgraph.Weighting {
	switch {
	case v.IsNull() || v.Kind == KindBool && v.Bool():
		return subgraph.Weighting{}
	case v.Kind == KindBool:
		return subgraph.Unweighted
	case v.Kind == KindColumn:
		return subgraph.WeightsOf(valuesOf[float64](v))
	}
	return v.Graph().Weighting()
}

// valuesOf returns a column of exactly the type T and without nulls, borrowed.
func valuesOf[T arrow.NumericType](v *Value) []T {
	values, want := v.Column(), arrow.GetDataType[T]()
	if values.DataType().ID() != want.ID() || values.NullN() > 0 {
		panic(fault.New(fault.InvalidType, "expected a column of %s without nulls, got %s", want, values.DataType()))
	}
	return column.Flatten[T](nil, values)
}

func (v *Value) columnOrNil() *arrow.Chunked {
	if v.IsNull() {
		return nil
	}
	return v.Column()
}

// arrayOrNil keeps an absent column apart from an empty one.
func arrayOrNil[T arrow.NumericType](values []T) any {
	if values == nil {
		return nil
	}
	return column.Of(values)
}

// attributeResult returns [name, values, name, values…].
func attributeResult(attributes []subgraph.Attribute) []any {
	result := make([]any, 0, 2*len(attributes))
	for _, a := range attributes {
		result = append(result, a.Name, a.Values)
	}
	return result
}

func init() {
	registerStored(subgraph.Kind, subgraph.FromParts)

	// (sources, targets, weights?, types?, valid_from?, valid_to?, rows?, nodes?, directed)
	// → [graph, each node's row in nodes or None]
	register("subgraph.from_columns", func(c *Call) (any, error) {
		columns := subgraph.Columns{
			Sources: c.Arg(0).Column(), Targets: c.Arg(1).Column(), Weights: c.Arg(2).columnOrNil(), Types: c.Arg(3).columnOrNil(),
			ValidFrom: c.Arg(4).columnOrNil(), ValidTo: c.Arg(5).columnOrNil(), Rows: c.Arg(6).columnOrNil(),
			Nodes: c.Arg(7).columnOrNil(), Undirected: !c.Arg(8).Bool(),
		}
		work := 2 * columns.Sources.Len()
		if columns.Nodes != nil {
			work += columns.Nodes.Len()
		}
		ctx := c.Context(work)
		g, nodeRows, err := subgraph.FromColumns(ctx, columns)
		if err != nil || nodeRows == nil {
			return []any{Object{g}, nil}, err
		}
		return []any{Object{g}, nullWhereNoRow(mem.Of(ctx), nodeRows)}, nil
	})
	// (ids) → [the distinct ones ascending, each one's rank or null]
	register("subgraph.intern", func(c *Call) (any, error) {
		ctx := c.Context(c.Arg(0).Column().Len())
		ids, codes, err := keymap.Intern(ctx, c.Arg(0).Column())
		if err != nil {
			return nil, err
		}
		return []any{ids.Array(), nullWhereNoRow(mem.Of(ctx), codes[0])}, nil
	})
	// (graph) → [nodes, edges, directed, weighted, timed]
	register("subgraph.shape", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return []any{g.NodeCount(), g.EdgeCount(), g.Directed(), g.Weighted(), g.Edges().ValidFrom != nil}, nil
	})
	register("subgraph.ids", func(c *Call) (any, error) { return c.Arg(0).Graph().IDs().Array(), nil })
	// (graph, id) → its node number or None
	register("subgraph.find", func(c *Call) (any, error) {
		if node, ok := c.Arg(0).Graph().IDs().Find(c.Arg(1).Key()); ok {
			return node, nil
		}
		return nil, nil
	})
	// (graph, ids) → their node numbers, null where absent
	register("subgraph.lookup", func(c *Call) (any, error) {
		ids := c.Arg(1).Column()
		ctx := c.Context(16 * ids.Len())
		nodes, err := c.Arg(0).Graph().IDs().Lookup(ctx, ids)
		return nullWhereNoRow(mem.Of(ctx), nodes), err
	})
	register("subgraph.total_weight", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return g.TotalWeight(c.Context(len(g.Edges().Weights) / 16))
	})
	register("subgraph.is_closed", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return g.IsClosed(c.Context(g.EdgeCount() / 16))
	})
	register("subgraph.estimated_bytes", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		c.Context(len(g.Edges().TypeCodes) / 16)
		return g.EstimatedBytes(), nil
	})
	register("subgraph.node_attributes", func(c *Call) (any, error) {
		return attributeResult(c.Arg(0).Graph().NodeAttributes()), nil
	})
	register("subgraph.edge_attributes", func(c *Call) (any, error) {
		return attributeResult(c.Arg(0).Graph().Edges().Attributes), nil
	})
	// (graph) → [sources, targets] as node numbers, by edge
	register("subgraph.edge_ends", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		sources, targets, err := g.EdgeList(c.Context(g.EdgeListCost()))
		return []any{column.Of(sources), column.Of(targets)}, err
	})
	// (graph, float64 weights by edge)
	register("subgraph.reweighted", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		return object(g.Reweighted(c.Context(g.EdgeCount()), valuesOf[float64](c.Arg(1))))
	})
	// (graph) → its own weights by edge, or None
	register("subgraph.edge_weights", func(c *Call) (any, error) {
		return arrayOrNil(c.Arg(0).Graph().Edges().Weights), nil
	})
	// (graph, edge numbers or None for all) → [name, values, name, values…], with ids for node numbers
	register("subgraph.edge_table", func(c *Call) (any, error) {
		g := c.Arg(0).Graph()
		if c.Arg(1).IsNull() {
			table, err := g.EdgeTable(c.Context(g.Size()))
			return attributeResult(table), err
		}
		edges := valuesOf[uint32](c.Arg(1))
		table, err := g.EdgeTableOf(c.Context(len(edges)+g.EdgeListCost()), edges)
		return attributeResult(table), err
	})
	// (graph, direction, weighting) → [offsets, far ends, edge numbers, weights or None]
	register("subgraph.adjacency", func(c *Call) (any, error) {
		g, direction, weighting := c.Arg(0).Graph(), c.Arg(1).Direction(), c.Arg(2).Weighting()
		ctx := c.Context(g.WeightsCost(direction, weighting))
		lists, err := g.Adjacency(ctx, direction)
		if err != nil {
			return nil, err
		}
		edges, err := g.EdgeNumbers(ctx, direction)
		if err != nil {
			return nil, err
		}
		weights, err := g.Weights(ctx, direction, weighting)
		return []any{column.Of(lists.Offsets), column.Of(lists.Nodes), column.Of(edges), arrayOrNil(weights)}, err
	})
}

func nullWhereNoRow(arena *mem.Arena, numbers []uint32) arrow.Array {
	validity := mem.Make[byte](arena, (len(numbers)+7)/8)
	for i, number := range numbers {
		validity[i/8] |= byte(1-(uint64(number)+1)>>32) << (i % 8)
	}
	return column.WithNulls(numbers, validity)
}
