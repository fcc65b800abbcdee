package ops

import (
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/link/keymap"
	"macrame/property"
	"macrame/property/document"
)

// nodeID returns the id of a property graph's node, borrowed.
func (v *Value) nodeID() property.ID {
	switch v.Kind {
	case KindInt:
		return property.Int(int64(v.Bits))
	case KindText:
		return property.Text(v.borrowedText())
	case KindUint:
		return property.Int(int64(v.Int()))
	case KindFloat:
		if key := v.Key(); key.Kind == keymap.KindInteger {
			return property.Int(key.Number)
		}
	}
	panic(fault.New(fault.InvalidType, "the id of a node must be an integer or a string, not %s", v.Kind))
}

func (v *Value) label() string {
	if v.Kind != KindText {
		panic(fault.New(fault.InvalidType, "a label must be a string, not %s", v.Kind))
	}
	return v.borrowedText()
}

func (v *Value) edgeID() property.Edge {
	if v.Kind == KindUint && v.Bits > math.MaxInt64 {
		panic(fault.New(fault.EdgeNotFound, "the graph has no edge %d", v.Bits).With("edge", v.Bits))
	}
	return property.Edge(v.Int())
}

// document returns argument i, an encoded document or None, borrowed.
func (c *Call) document(i int) document.Document {
	if c.Arg(i).IsNull() {
		return nil
	}
	doc := c.Arg(i).Bytes()
	c.expect(len(doc) / 4)
	return doc
}

func (c *Call) documentResult(doc document.Document) any {
	c.expect(len(doc) / 64)
	c.Bytes = append(c.Bytes, doc...)
	return &c.Bytes
}

// findNode returns the node that an argument names, if it is there.
func findNode(g *property.Graph, v *Value) (property.Node, bool) {
	id := v.nodeID()
	node, found := g.Find(id)
	if !found {
		if err := g.CheckKind(id); err != nil {
			panic(err)
		}
	}
	return node, found
}

// idsResult returns the ids of nodes as a list.
func (c *Call) idsResult(g *property.Graph, nodes []property.Node) any {
	if !g.TextIDs() {
		c.Ints = slices.Grow(c.Ints, len(nodes))[:len(nodes)]
		for i, node := range nodes {
			c.Ints[i] = g.IntID(node)
		}
		return &c.Ints
	}
	c.Texts.Data, c.Texts.Ends = g.AppendTextIDs(c.Texts.Data, c.Texts.Ends, nodes)
	return &c.Texts
}
