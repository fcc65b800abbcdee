package ops

import (
	"macrame/internal/fault"
	"macrame/property"
	"macrame/property/document"
)

// part returns the part named "nodes" or "edges".
func (v *Value) part() property.Part {
	if v.borrowedText() == "nodes" {
		return property.Nodes
	}
	return property.Edges
}

func (v *Value) dottedPath() string {
	if v.Kind != KindText {
		panic(fault.New(fault.InvalidType, `a path must be a string such as "address.city", not %s`, v.Kind))
	}
	return v.borrowedText()
}

// bound returns one value in MessagePack, or None, as an end of a range.
func (v *Value) bound(included bool) *property.Bound {
	if v.IsNull() {
		return nil
	}
	value, _, err := document.Read(v.Bytes())
	if err != nil {
		panic(AsFault(err))
	}
	return &property.Bound{Value: value, Excluded: !included}
}

func init() {
	// (graph, part, path)
	registerProperty("index", property.Write, func(c *Call, g *property.Graph) (any, error) {
		return nil, g.Index(c.Context(4*g.Size()), c.Arg(1).part(), c.Arg(2).dottedPath())
	})
	// (graph, part, path) → whether there was one
	registerProperty("drop_index", property.Write, func(c *Call, g *property.Graph) (any, error) {
		return g.DropIndex(c.Arg(1).part(), c.Arg(2).dottedPath()), nil
	})
	// (graph, part) → paths
	registerProperty("indexes", property.Read, func(c *Call, g *property.Graph) (any, error) {
		return g.Indexes(c.Arg(1).part()), nil
	})
	// (graph, part, path, low?, high?, low is included, high is included) → ids or edges
	registerProperty("find", property.Read, func(c *Call, g *property.Graph) (any, error) {
		part := c.Arg(1).part()
		query, err := property.Between(c.Arg(2).dottedPath(), c.Arg(3).bound(c.Arg(5).Bool()), c.Arg(4).bound(c.Arg(6).Bool()))
		if err != nil {
			return nil, err
		}
		ctx := c.Context(g.SearchCost(part, query))
		if part == property.Edges {
			return g.FindEdges(ctx, query)
		}
		nodes, err := g.FindNodes(ctx, query)
		if err != nil {
			return nil, err
		}
		return c.idsResult(g, nodes), nil
	})
}
