package ops

import (
	"macrame/internal/fault"
	"macrame/ledger"
	"macrame/link/gather"
	"macrame/subgraph"
)

// query reads [recorded?, valid?, [from, to]?, edge types?, least weight?, content].
func (v *Value) query() (q ledger.Query) {
	items := v.List()
	if len(items) != 6 {
		panic(fault.New(fault.InvalidType, "a query has 6 items, not %d", len(items)))
	}
	if !items[0].IsNull() {
		q.Recorded = new(int64(items[0].Int()))
	}
	if !items[1].IsNull() {
		q.Valid = new(int64(items[1].Int()))
	}
	if !items[2].IsNull() {
		ends := items[2].List()
		q.During = &ledger.Interval{From: ends[0].timeOr(ledger.Always), To: ends[1].timeOr(ledger.Forever)}
	}
	if !items[4].IsNull() {
		q.MinWeight = new(items[4].Float())
	}
	q.EdgeTypes, q.Content = items[3].textsOrNil(), items[5].Bool()
	return q
}

// ledgerGraph returns [graph, properties of its nodes?, properties of its edges?].
func ledgerGraph(g *subgraph.Graph, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	result := []any{Object{g}, nil, nil}
	for i, attributes := range [][]subgraph.Attribute{g.NodeAttributes(), g.Edges().Attributes} {
		for _, a := range attributes {
			if a.Name == ledger.PropertiesAttribute {
				result[1+i] = a.Values
			}
		}
	}
	return result, nil
}

// All but the last take a database and a transaction or None first.
func init() {
	// (query, start, hops, direction, budget, fringe, signed) → as ledgerGraph
	register("ledger.load_subgraph", func(c *Call) (any, error) {
		ctx := c.Context(Unbounded)
		walk := ledger.Walk{
			Start: c.Arg(3).Key(), MaxHops: c.Arg(4).Int(), Direction: c.Arg(5).Direction(),
			ByteBudget: c.Arg(6).Int(), Fringe: c.Arg(7).Bool(), Signed: c.Arg(8).Bool(),
		}
		return ledgerGraph(c.database().LoadSubgraph(ctx, walk, c.Arg(2).query()))
	})
	// (query) → as ledgerGraph
	register("ledger.snapshot", func(c *Call) (any, error) {
		return ledgerGraph(c.database().Snapshot(c.Context(Unbounded), c.Arg(2).query()))
	})
	// (query) → as ledgerGraph
	register("ledger.concepts", func(c *Call) (any, error) {
		return ledgerGraph(c.database().Concepts(c.Context(Unbounded), c.Arg(2).query()))
	})
	// (source, target?) → as ledgerGraph
	register("ledger.history", func(c *Call) (any, error) {
		return ledgerGraph(c.database().History(c.Context(Unbounded), c.Arg(2).Key(), c.Arg(3).Key()))
	})
	// (label) → as ledgerGraph
	register("ledger.annotations", func(c *Call) (any, error) {
		return ledgerGraph(c.database().Annotations(c.Context(Unbounded), c.Arg(2).Text()))
	})
	// (label, ids, values) → how many were written
	register("ledger.annotate", func(c *Call) (any, error) {
		return c.database().Annotate(c.Context(Unbounded), c.Arg(2).Text(), c.Arg(3).Column(), c.Arg(4).Column())
	})

	// (graph, graph, by weight, by start, by end, further?) → [sources, targets, types?, edges before, edges after]
	register("ledger.diff", func(c *Call) (any, error) {
		before, after := c.Arg(0).Graph(), c.Arg(1).Graph()
		ctx := c.Context(4 * (before.Size() + after.Size()))
		options := ledger.DiffOptions{Weight: c.Arg(2).Bool(), ValidFrom: c.Arg(3).Bool(), ValidTo: c.Arg(4).Bool(), Further: c.Arg(5).columnOrNil()}
		d, err := ledger.Diff(ctx, before, after, options)
		if err != nil {
			return nil, err
		}
		result := []any{d.Sources, d.Targets, d.Types}
		for _, edges := range [][]uint32{d.Before, d.After} {
			numbers, err := gather.Numbers(ctx, gather.List(edges))
			if err != nil {
				return nil, err
			}
			result = append(result, numbers)
		}
		return result, nil
	})
}
