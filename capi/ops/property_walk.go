package ops

import (
	"slices"

	"macrame/internal/mem"
	"macrame/property"
)

// walkOf returns the walk that a label, or None, and a direction describe.
func walkOf(g *property.Graph, label *Value, direction property.Direction) property.Walk {
	walk, err := g.Walk(direction)
	if err != nil {
		panic(err)
	}
	if label.IsNull() {
		return walk
	}
	return walk.Only(label.label())
}

func init() {
	// (graph, id, label?, direction) → ids
	registerProperty("neighbors", property.Read, func(c *Call, g *property.Graph) (any, error) {
		walk := walkOf(g, c.Arg(2), c.Arg(3).Direction())
		var far, spare []property.Node
		if node, found := findNode(g, c.Arg(1)); found {
			far = walk.Neighbors(node, &spare)
		}
		c.expect(len(far))
		return c.idsResult(g, far), nil
	})
	// (graph, id, label?, direction) → edges
	registerProperty("edges_of", property.Read, func(c *Call, g *property.Graph) (any, error) {
		walk := walkOf(g, c.Arg(2), c.Arg(3).Direction())
		node, found := findNode(g, c.Arg(1))
		if !found {
			return &c.Ints, nil
		}
		degree := walk.Degree(node)
		c.expect(degree)
		c.Ints = walk.AppendEdges(slices.Grow(c.Ints, degree), node)
		return &c.Ints, nil
	})
	// (graph, id, label?, direction)
	registerProperty("degree", property.Read, func(c *Call, g *property.Graph) (any, error) {
		walk := walkOf(g, c.Arg(2), c.Arg(3).Direction())
		if node, found := findNode(g, c.Arg(1)); found {
			return walk.Degree(node), nil
		}
		return 0, nil
	})
	// (graph, source, target, label?) → edges
	registerProperty("edges_between", property.Read, func(c *Call, g *property.Graph) (any, error) {
		walk := walkOf(g, c.Arg(3), property.Out)
		source, hasSource := findNode(g, c.Arg(1))
		target, hasTarget := findNode(g, c.Arg(2))
		if !hasSource || !hasTarget {
			return &c.Ints, nil
		}
		c.expect(walk.Degree(source) / 32)
		c.Ints = walk.AppendBetween(c.Ints, source, target)
		return &c.Ints, nil
	})
	// (graph, ids, label?, direction, hops) → array of ids
	registerProperty("hop", property.Read, func(c *Call, g *property.Graph) (any, error) {
		ids, walk, hops := c.Arg(1).Column(), walkOf(g, c.Arg(2), c.Arg(3).Direction()), c.Arg(4).Int()
		work := columnWork(ids)
		ctx := c.Context(work)
		frontier, err := g.Resolve(ctx, ids)
		for ; err == nil && hops > 0 && len(frontier) > 0; hops-- {
			for i := 0; i < len(frontier) && work <= inlineWork; i++ {
				work += 1 + walk.Degree(frontier[i])/8
			}
			c.expect(work)
			previous := frontier
			frontier, err = walk.Hop(ctx, previous)
			mem.Free(mem.Of(ctx), previous)
		}
		if err != nil {
			return nil, err
		}
		return g.IDs(ctx, frontier)
	})
}
