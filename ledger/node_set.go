package ledger

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/link/gather"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// PropertiesAttribute names the binary attribute that holds the properties of
// a graph's nodes, or edges. It is there only if one of them has any.
const PropertiesAttribute = "\x00properties"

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

// nodeSet collects concepts. A node's place is its position among them.
type nodeSet struct {
	*reading
	arena                             *mem.Arena
	ids                               idColumn
	title, content, model, properties textColumn
	from, to                          []int64
	partial                           map[uint32][]Interval // by place, of those that do not hold throughout
	contents                          *contents
}

func newNodeSet(arena *mem.Arena, r *reading) *nodeSet {
	empty := textColumn{arena: arena}
	return &nodeSet{
		reading: r, arena: arena, ids: newIDColumn(arena, r.view), contents: newContents(r.view),
		title: empty, content: empty, model: empty, properties: empty, partial: map[uint32][]Interval{},
	}
}

// add adds a visible concept, and returns what it adds to the graph's EstimatedBytes.
func (s *nodeSet) add(ctx context.Context, seen *sighting) (cost int, err error) {
	var c concept
	if err := c.read(s.view, seen.payload); err != nil {
		return 0, err
	}
	place := s.ids.count
	cost = subgraph.NodeBytes(0) + subgraph.TextBytes(len(c.title)) + subgraph.TextBytes(len(c.model)) + 2*subgraph.TimeBytes
	if s.ids.kind == textIDs {
		cost += len(c.id)
	}
	if s.reading.content {
		text, err := s.contents.at(ctx, seen.content)
		if err != nil {
			return 0, err
		}
		s.content.set(place, text)
		cost += subgraph.TextBytes(len(text))
	}
	cost += s.properties.setOptional(place, c.properties)
	s.ids.add(c.id)
	s.title.set(place, c.title)
	s.model.set(place, c.model)
	s.from, s.to = mem.Append(s.arena, s.from, seen.valid.From), mem.Append(s.arena, s.to, seen.valid.To)
	if intervals := seen.partly(s.reading); intervals != nil {
		s.partial[uint32(place)] = slices.Clone(intervals)
	}
	return cost, nil
}

// coexist reports whether an edge holds at an instant at which both its ends do.
func (s *nodeSet) coexist(edge *block.Record, one, other uint32) bool {
	return len(s.partial) == 0 || s.reading.coexist(edge, s.partial[one], s.partial[other])
}

// setOptional is set for a column that a graph has only once a row needs it.
// It returns the cost of the row, and for the first value of the rows before.
func (t *textColumn) setOptional(row int, value []byte) (cost int) {
	if len(value) > 0 {
		if t.isEmpty() {
			cost = row * subgraph.TextBytes(0)
		}
		t.set(row, value)
	}
	if t.isEmpty() {
		return 0
	}
	return cost + subgraph.TextBytes(len(value))
}

func (t *textColumn) appendOptional(attributes []subgraph.Attribute, n int) []subgraph.Attribute {
	if t.isEmpty() {
		return attributes
	}
	return append(attributes, subgraph.Attribute{Name: PropertiesAttribute, Values: t.array(arrow.BinaryTypes.Binary, n)})
}

// attributes returns the columns, by place.
func (s *nodeSet) attributes(ctx context.Context) []subgraph.Attribute {
	n, text := s.ids.count, arrow.BinaryTypes.String
	var content arrow.Array = array.NewNull(n)
	if s.reading.content {
		content = s.content.array(text, n)
	}
	return s.properties.appendOptional([]subgraph.Attribute{
		{Name: "title", Values: s.title.array(text, n)},
		{Name: "content", Values: content},
		{Name: "embedding_model", Values: s.model.array(text, n)},
		{Name: "valid_from", Values: subgraph.TimeColumn(ctx, s.from)},
		{Name: "valid_to", Values: subgraph.TimeColumn(ctx, s.to)},
	}, n)
}
