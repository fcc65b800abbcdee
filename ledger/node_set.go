package ledger

import (
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/subgraph"
)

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
