package property

import (
	"context"
	"maps"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Clone returns a graph in the context's arena that shares nothing with g and
// behaves exactly as it does.
func (g *Graph) Clone(ctx context.Context) (*Graph, error) {
	c := *g
	c.arena, c.nodes.arena = mem.Of(ctx), mem.Of(ctx)
	own(ctx, &c.nodes.slots.free)
	own(ctx, &c.nodes.lookup.cells)
	own(ctx, &c.nodes.live)
	own(ctx, &c.nodes.numbers)
	c.nodes.texts.own(ctx)
	c.nodeDocs.own(ctx)
	own(ctx, &c.edges)
	own(ctx, &c.edgeSlots.free)
	c.edgeDocs.own(ctx)
	c.labels = labels{maps.Clone(g.labels.byName), slices.Clone(g.labels.names), slices.Clone(g.labels.edges), slices.Clone(g.labels.free)}
	c.planes = slices.Clone(g.planes)
	for i := range c.planes {
		p := &c.planes[i]
		p.arena = c.arena
		own(ctx, &p.pool.words)
		own(ctx, &p.heads)
		own(ctx, &p.extras)
		own(ctx, &p.lookup.cells)
		own(ctx, &p.low)
		own(ctx, &p.high)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &c, nil
}

// own replaces values by a copy, which is incomplete if the context has ended.
func own[T any](ctx context.Context, values *[]T) {
	if from := *values; from != nil {
		to := mem.Raw[T](mem.Of(ctx), len(from))
		_ = par.For(ctx, len(from), 16*grain, func(_, lo, hi int) { copy(to[lo:hi], from[lo:hi]) })
		*values = to
	}
}

func (b *blobs) own(ctx context.Context) {
	b.arena = mem.Of(ctx)
	own(ctx, &b.places)
	own(ctx, &b.heap)
}

func (s *store) own(ctx context.Context) {
	s.blobs.own(ctx)
	s.indexes = slices.Clone(s.indexes)
	for i, x := range s.indexes {
		s.indexes[i] = &index{docs: &s.blobs, path: x.path, leaves: x.leaves, order: slices.Clone(x.order), unused: slices.Clone(x.unused)}
		own(ctx, &s.indexes[i].leaves)
	}
}
