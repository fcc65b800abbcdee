package ops

import (
	"cmp"
	"context"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/property"
)

// Reading a document into columns costs about as much as this many plain rows.
const decodeWork = 4

func init() {
	// (graph, ids, fields)
	registerProperty("add_nodes", property.Write, func(c *Call, g *property.Graph) (any, error) {
		ids := c.Arg(1).Column()
		fields, work := c.Arg(2).fields()
		return nil, g.AddNodes(c.Context(batchWork(g, property.Nodes, work+columnWork(ids))), ids, fields)
	})
	// (graph, sources, targets, one label or a column of them, fields) → array of edges
	registerProperty("add_edges", property.Write, func(c *Call, g *property.Graph) (any, error) {
		table := property.EdgeColumns{Sources: c.Arg(1).Column(), Targets: c.Arg(2).Column()}
		if c.Arg(3).Kind == KindColumn {
			table.Labels = c.Arg(3).Column()
		} else {
			table.Label = c.Arg(3).label()
		}
		fields, work := c.Arg(4).fields()
		table.Fields = fields
		edges, err := g.AddEdges(c.Context(batchWork(g, property.Edges, work+columnWork(table.Sources, table.Targets))), table)
		return column.Of(edges), err
	})
	// (graph, names?) → [ids, fields]
	registerProperty("nodes", property.Read, func(c *Call, g *property.Graph) (any, error) {
		ctx := c.Context(decodeWork * g.Size())
		nodes, err := g.AllNodes(ctx)
		if err != nil {
			return nil, err
		}
		ids, idsErr := g.IDs(ctx, nodes)
		fields, err := g.NodeFields(ctx, nodes, c.Arg(1).textsOrNil())
		if err := cmp.Or(idsErr, err); err != nil {
			return nil, err
		}
		return []any{ids, fieldsResult(nil, fields)}, nil
	})
	// (graph, labels?, names?) → [edges, sources, targets, label numbers, labels, fields]
	registerProperty("edges", property.Read, func(c *Call, g *property.Graph) (any, error) {
		ctx := c.Context(decodeWork * g.Size())
		list, err := g.ListEdges(ctx, c.Arg(1).textsOrNil())
		if err != nil {
			return nil, err
		}
		sources, sourcesErr := g.IDs(ctx, list.Sources)
		targets, targetsErr := g.IDs(ctx, list.Targets)
		fields, err := g.EdgeFields(ctx, list.IDs, c.Arg(2).textsOrNil())
		if err := cmp.Or(sourcesErr, targetsErr, err); err != nil {
			return nil, err
		}
		return []any{column.Of(list.IDs), sources, targets, column.Of(mem.Cast[int32](list.Labels)), list.LabelNames, fieldsResult(nil, fields)}, nil
	})
	// (graph, count) → [edge, source, target, label, document] for the first edges
	registerProperty("first_edges", property.Read, func(c *Call, g *property.Graph) (any, error) {
		var rows []any
		for _, e := range g.FirstEdges(c.Arg(1).Int()) {
			source, target, label, _ := g.Ends(e)
			doc, _ := g.EdgeDocument(e)
			rows = append(rows, []any{e, g.ID(source).Value(), g.ID(target).Value(), label, append([]byte(nil), doc...)})
		}
		return rows, nil
	})
	// (graph, labels?, weight path?, with documents) → [subgraph, node fields, edge fields]
	registerProperty("snapshot", property.Read, func(c *Call, g *property.Graph) (any, error) {
		options := property.SnapshotOptions{Labels: c.Arg(1).textsOrNil()}
		if !c.Arg(2).IsNull() {
			options.Weight = new(c.Arg(2).dottedPath())
		}
		return snapshotResult(c.Context(decodeWork*g.Size()), g, options, c.Arg(3).Bool())
	})
}

// batchWork allows for the indexes that a batch has to keep up.
func batchWork(g *property.Graph, part property.Part, work int) int {
	return work * (1 + 16*len(g.Indexes(part)))
}

func snapshotResult(ctx context.Context, g *property.Graph, options property.SnapshotOptions, withDocuments bool) (any, error) {
	snapshot, err := g.Snapshot(ctx, options)
	if err != nil {
		return nil, err
	}
	defer mem.Free(mem.Of(ctx), snapshot.Nodes)
	var names []string
	if !withDocuments {
		names = []string{}
	}
	nodeFields, nodesErr := g.NodeFields(ctx, snapshot.Nodes, names)
	edgeFields, err := g.EdgeFields(ctx, snapshot.Edges, names)
	if err := cmp.Or(nodesErr, err); err != nil {
		return nil, err
	}
	return []any{Object{snapshot.Graph}, fieldsResult(nil, nodeFields), fieldsResult(nil, edgeFields)}, nil
}
