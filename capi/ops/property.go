package ops

import (
	"context"

	"macrame/internal/envelope"
	"macrame/internal/mem"
	"macrame/property"
)

// registerProperty adds an operation whose first argument is a property graph,
// which run has under the lock. Only a call that must wait for the lock leaves
// its caller's thread. The result must not point into the graph.
func registerProperty(name string, access property.Access, run func(*Call, *property.Graph) (any, error)) {
	register("property."+name, func(c *Call) (result any, err error) {
		shared := ObjectOf[*property.Shared](c.Arg(0))
		g := shared.TryAcquire(access)
		if g == nil {
			if g, err = shared.Acquire(c.Context(Unbounded), access); err != nil {
				return nil, err
			}
		}
		defer shared.Release(access)
		return run(c, g)
	})
}

func restoreProperty(ctx context.Context, parts envelope.Parts) (*property.Shared, error) {
	if len(parts.Attachment) > 0 {
		return nil, envelope.Damaged("a property graph has no attachment")
	}
	g, err := property.FromParts(ctx, parts)
	if err != nil {
		return nil, err
	}
	mem.Free(mem.Of(ctx), parts.Sections[0]) // and with it the whole file, of which the graph keeps nothing
	return property.Share(g), nil
}

func init() {
	registerStored(property.Kind, restoreProperty)

	// (incoming) → graph
	register("property.new", func(c *Call) (any, error) {
		return Object{property.Share(property.New(c.Context(0), property.Options{OutOnly: !c.Arg(0).Bool()}))}, nil
	})
	registerProperty("copy", property.Read, func(c *Call, g *property.Graph) (any, error) {
		copied, err := g.Clone(c.Context(g.Size() / 4))
		return object(property.Share(copied), err)
	})
	registerProperty("check", property.Read, func(c *Call, g *property.Graph) (any, error) {
		return nil, g.Check(c.Context(4 * g.Size()))
	})
	registerProperty("node_count", property.Read, func(_ *Call, g *property.Graph) (any, error) { return g.NodeCount(), nil })
	registerProperty("labels", property.Read, func(_ *Call, g *property.Graph) (any, error) { return g.Labels(), nil })
	registerProperty("incoming", property.Read, func(_ *Call, g *property.Graph) (any, error) { return g.Incoming(), nil })
	registerProperty("nbytes", property.Read, func(_ *Call, g *property.Graph) (any, error) { return g.Bytes(), nil })
	// (graph, label?)
	registerProperty("edge_count", property.Read, func(c *Call, g *property.Graph) (any, error) {
		if c.Arg(1).IsNull() {
			return g.EdgeCount(), nil
		}
		return g.LabelCount(c.Arg(1).label()), nil
	})

	// (graph, id, document?) → whether the node is new
	registerProperty("put_node", property.Write, func(c *Call, g *property.Graph) (any, error) {
		return g.PutNode(c.Arg(1).nodeID(), c.document(2))
	})
	// (graph, id) → document or None
	registerProperty("node", property.Read, func(c *Call, g *property.Graph) (any, error) {
		if node, found := findNode(g, c.Arg(1)); found {
			return c.documentResult(g.NodeDocument(node)), nil
		}
		return nil, nil
	})
	// (graph, id)
	registerProperty("has_node", property.Read, func(c *Call, g *property.Graph) (any, error) {
		_, found := findNode(g, c.Arg(1))
		return found, nil
	})
	// (graph, id) → whether it was there
	registerProperty("remove_node", property.Write, func(c *Call, g *property.Graph) (any, error) {
		if node, found := findNode(g, c.Arg(1)); found {
			if around, err := g.Walk(property.Both); err == nil {
				c.expect(8 * around.Degree(node))
			}
		}
		return g.RemoveNode(c.Arg(1).nodeID())
	})

	// (graph, source, target, label, document?) → edge
	registerProperty("link", property.Write, func(c *Call, g *property.Graph) (_ any, err error) {
		c.Int, err = g.Link(c.Arg(1).nodeID(), c.Arg(2).nodeID(), c.Arg(3).label(), c.document(4))
		return &c.Int, err
	})
	// (graph, edge)
	registerProperty("unlink", property.Write, func(c *Call, g *property.Graph) (any, error) {
		return nil, g.Unlink(c.Arg(1).edgeID())
	})
	// (graph, edge, document?)
	registerProperty("put_edge", property.Write, func(c *Call, g *property.Graph) (any, error) {
		return nil, g.PutEdge(c.Arg(1).edgeID(), c.document(2))
	})
	// (graph, edge) → document
	registerProperty("edge", property.Read, func(c *Call, g *property.Graph) (any, error) {
		doc, err := g.EdgeDocument(c.Arg(1).edgeID())
		return c.documentResult(doc), err
	})
	// (graph, edge)
	registerProperty("has_edge", property.Read, func(c *Call, g *property.Graph) (any, error) {
		return c.Arg(1).Kind != KindUint && g.HasEdge(c.Arg(1).edgeID()), nil
	})
	// (graph, edge) → [source, target, label]
	registerProperty("ends", property.Read, func(c *Call, g *property.Graph) (any, error) {
		source, target, label, err := g.Ends(c.Arg(1).edgeID())
		if err != nil {
			return nil, err
		}
		return []any{g.ID(source).Value(), g.ID(target).Value(), label}, nil
	})
}
