package subgraph

import (
	"context"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/keymap"
)

// EdgeTable returns the edges in order, as the columns source, target,
// edge_type, weight, valid_from, valid_to and row, less those that the graph
// lacks. Its attributes are in Edges.
func (g *Graph) EdgeTable(ctx context.Context) (_ []Attribute, err error) {
	edges := g.edges
	if edges.Sources, edges.Targets, err = g.EdgeList(ctx); err != nil {
		return nil, err
	}
	return g.tabulate(ctx, edges)
}

// EdgeTableOf is EdgeTable for the numbered edges, in the order given.
func (g *Graph) EdgeTableOf(ctx context.Context, numbers []uint32) (_ []Attribute, err error) {
	if err := checkBelow(numbers, g.EdgeCount(), "edge"); err != nil {
		return nil, err
	}
	edges := g.edges
	edges.Attributes = nil
	if edges.Sources, edges.Targets, err = g.EdgeList(ctx); err != nil {
		return nil, err
	}
	if edges, err = edges.take(ctx, numbers); err != nil {
		return nil, err
	}
	return g.tabulate(ctx, edges)
}

func (g *Graph) tabulate(ctx context.Context, edges Edges) (table []Attribute, err error) {
	for _, coded := range []struct {
		name   string
		domain *keymap.Domain
		codes  []uint32
	}{{"source", g.ids, edges.Sources}, {"target", g.ids, edges.Targets}, {"edge_type", edges.Types, edges.TypeCodes}} {
		if coded.domain == nil {
			continue
		}
		values, err := gather.Take(ctx, column.Chunked(coded.domain.Array()), coded.codes)
		if err != nil {
			return nil, err
		}
		table = append(table, Attribute{coded.name, values})
	}
	if edges.Weights != nil {
		table = append(table, Attribute{"weight", column.Of(edges.Weights)})
	}
	if edges.ValidFrom != nil {
		table = append(table, Attribute{"valid_from", TimeColumn(ctx, edges.ValidFrom)}, Attribute{"valid_to", TimeColumn(ctx, edges.ValidTo)})
	}
	rows := mem.Raw[int64](mem.Of(ctx), len(edges.Sources))
	err = par.For(ctx, len(rows), edgeGrain, func(_, lo, hi int) {
		if edges.Rows == nil {
			for edge := lo; edge < hi; edge++ {
				rows[edge] = int64(edge)
			}
			return
		}
		for i, row := range edges.Rows[lo:hi] {
			rows[lo+i] = int64(row)
		}
	})
	return append(table, Attribute{"row", column.Of(rows)}), err
}
