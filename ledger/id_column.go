package ledger

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/ledger/internal/store"
	"macrame/link/gather"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// idColumn collects the ids of a graph's nodes.
type idColumn struct {
	kind     uint32
	count    int
	integers []int64
	texts    textColumn
}

func newIDColumn(arena *mem.Arena, view *store.View) idColumn {
	return idColumn{kind: view.Head.IDKind, texts: textColumn{arena: arena}}
}

func (c *idColumn) add(id []byte) {
	if c.kind == integerIDs {
		c.integers = mem.Append(c.texts.arena, c.integers, integerOf(id))
	} else {
		c.texts.set(c.count, id)
	}
	c.count++
}

func (c *idColumn) key(place uint32) keymap.Key {
	if c.kind == integerIDs {
		return keymap.Int(c.integers[place])
	}
	return keymap.Text(string(c.texts.at(int(place))))
}

// intern returns the ids in order and the node number of each. It puts the
// attributes in node order.
func (c *idColumn) intern(ctx context.Context, attributes []subgraph.Attribute) (*keymap.Domain, []uint32, error) {
	ids := column.Of(c.integers)
	if c.kind != integerIDs {
		ids = c.texts.array(arrow.BinaryTypes.String, c.count)
	}
	domain, codes, err := keymap.Intern(ctx, column.Chunked(ids))
	if err != nil {
		return nil, nil, err
	}
	if slices.IsSorted(codes[0]) {
		return domain, codes[0], nil
	}
	places := mem.Raw[uint32](mem.Of(ctx), c.count)
	for place, node := range codes[0] {
		places[node] = uint32(place)
	}
	return domain, codes[0], takeAttributes(ctx, attributes, places)
}

func takeAttributes(ctx context.Context, attributes []subgraph.Attribute, rows []uint32) (err error) {
	for i := 0; i < len(attributes) && err == nil; i++ {
		attributes[i].Values, err = gather.Take(ctx, column.Chunked(attributes[i].Values), rows)
	}
	return err
}
