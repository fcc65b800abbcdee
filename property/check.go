package property

import (
	"context"
	"fmt"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Check reads the whole graph and reports the first place where its parts
// disagree, which would be a bug or damaged memory.
func (g *Graph) Check(ctx context.Context) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	steps := []func() error{
		func() error { return g.checkNodes(ctx) },
		func() error { return g.checkEdges(ctx) },
		func() error { return g.checkPlane(ctx, Out) },
		func() error { return g.nodeDocs.check(ctx, g.nodes.has) },
		func() error { return g.edgeDocs.check(ctx, g.holdsEdge) },
	}
	if g.Incoming() {
		steps = append(steps, func() error { return g.checkPlane(ctx, In) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("the property graph is inconsistent: %w", err)
		}
	}
	return nil
}

// each calls check on the numbers below n in order, until one fails.
func each(ctx context.Context, n int, check func(i uint32) error) error {
	return par.Try(par.WithWorkers(ctx, 1), n, 1024, func(_, lo, hi int) (err error) {
		for i := lo; i < hi && err == nil; i++ {
			err = check(uint32(i))
		}
		return err
	})
}

// freeSet returns which numbers are free, after checking that each is so once.
func (s *slots) freeSet(arena *mem.Arena) ([]bool, error) {
	isFree := mem.Make[bool](arena, s.end)
	for _, slot := range s.free {
		if int(slot) >= s.end || isFree[slot] {
			return nil, contradiction("slot %d is free twice, or past the end", slot)
		}
		isFree[slot] = true
	}
	return isFree, nil
}

func (g *Graph) checkNodes(ctx context.Context) error {
	d := &g.nodes
	isFree, err := d.slots.freeSet(mem.Of(ctx))
	if err != nil {
		return err
	}
	if d.count() != d.slots.end-len(d.slots.free) {
		return contradiction("%d ids belong to %d nodes", d.count(), d.slots.end-len(d.slots.free))
	}
	return each(ctx, d.slots.end, func(node Node) error {
		if isFree[node] == d.live[node] {
			return contradiction("node %d is both free and in use, or neither", node)
		}
		if d.live[node] {
			if found, ok := d.find(d.id(node)); !ok || found != node {
				return contradiction("the id %.60s does not lead to its node", d.id(node))
			}
		}
		return nil
	})
}

func (g *Graph) checkEdges(ctx context.Context) error {
	isFree, err := g.edgeSlots.freeSet(mem.Of(ctx))
	if err != nil {
		return err
	}
	counts, used := make([]int, len(g.labels.names)), 0
	err = each(ctx, g.edgeSlots.end, func(slot uint32) error {
		if counts[g.edges[slot].label]++; !g.edges[slot].fits(isFree[slot]) {
			return contradiction("edge slot %d disagrees with the free list", slot)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for label := 1; label < len(counts); label++ {
		name := g.labels.names[label]
		if counts[label] != g.labels.edges[label] || (counts[label] > 0) != (int(g.labels.byName[name]) == label) {
			return contradiction("the label %.60q is on %d edges, not %d", name, counts[label], g.labels.edges[label])
		}
		used += counts[label]
	}
	if used != g.edgeCount {
		return contradiction("there are %d edges, not %d", used, g.edgeCount)
	}
	return nil
}

// checkPlane checks that the entries of a plane and the edges pair up.
func (g *Graph) checkPlane(ctx context.Context, direction Direction) error {
	p, entries, needed := &g.planes[direction], 0, 0
	err := each(ctx, len(p.heads), func(node Node) error {
		for r := &p.heads[node]; r != nil; r = p.following(r, AnyLabel) {
			if (r.size == 0) != (r.label == AnyLabel) || r.size > r.capacity() || r.size > 0 && (!g.nodes.has(node) || p.find(node, r.label) != r) {
				return contradiction("a run of node %d is out of place", node)
			}
			for at, slot := range p.pool.slots(r) {
				far := p.pool.far(r)[at]
				sound := g.holdsEdge(slot) && g.edges[slot].label == r.label && int(p.position(slot)) == at && g.nodes.has(far)
				if !sound || direction == Out && g.edges[slot].source != node || direction == In && (g.edges[slot].source != far || g.target(slot) != node) {
					return contradiction("node %d and edge slot %d disagree", node, slot)
				}
			}
			entries, needed = entries+int(r.size), needed+fit(r.size)
		}
		return nil
	})
	if err == nil && (entries != g.edgeCount || needed != p.pool.needed) {
		return contradiction("the runs hold %d of %d edges", entries, g.edgeCount)
	}
	return err
}

func (s *store) check(ctx context.Context, inUse func(slot uint32) bool) error {
	live := 0
	err := each(ctx, len(s.places), func(slot uint32) error {
		doc, size := s.record(slot)
		live += size
		return checkDocument(doc, slot, inUse)
	})
	if err == nil && live != s.live() {
		return contradiction("the documents take %d bytes, not %d", live, s.live())
	}
	for i := 0; i < len(s.indexes) && err == nil; i++ {
		err = s.indexes[i].check(ctx)
	}
	return err
}

// check compares the index with one built anew.
func (x *index) check(ctx context.Context) error {
	fresh, err := buildIndex(ctx, x.docs, x.path)
	if err != nil {
		return err
	}
	stale := contradiction("the index of %q disagrees with the documents", x.path)
	var expected []entry
	unread := fresh.leaves
	for _, number := range x.order {
		l := &x.leaves[number]
		for _, e := range l.entries[:l.size] {
			if len(expected) == 0 && len(unread) > 0 {
				expected, unread = unread[0].entries[:unread[0].size], unread[1:]
			}
			if len(expected) == 0 || expected[0] != e {
				return stale
			}
			expected = expected[1:]
		}
	}
	if len(expected)+len(unread) > 0 {
		return stale
	}
	return nil
}
