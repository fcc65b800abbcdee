package community

import (
	"math/bits"

	"macrame/internal/mem"
)

// refine is Leiden's second phase. It cuts each community into connected
// parts, by letting each node that is still alone join the part of its own
// community where modularity gains most. It returns a label for each part.
func (s *search[W]) refine(g *network[W], labels []uint32, count int) ([]uint32, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	p, err := s.groupBy(scratch, labels, count)
	if err != nil {
		return nil, err
	}
	parts, err := s.singletons(s.arena, g.size())
	if err != nil {
		return nil, err
	}
	totals, err := g.totals(mem.With(s.ctx, scratch), parts)
	if err != nil {
		return nil, err
	}
	drafts := make([]draft[W], s.Workers())
	return parts, s.eachBlock(g, p, func(worker int, first, end uint32) {
		t, inside := &s.tallies[worker], drafts[worker]
		members := p.members[p.offsets[first]:p.offsets[end]]
		for i, node := range members {
			if !s.pace(g, members, i) {
				return
			}
			v := &g.vertices[node]
			if totals[node] != v.strength {
				continue
			}
			inside.keepWithin(scratch, g, v, labels, labels[node])
			nearby := t.gather(inside.nodes, parts)
			t.begin(v.strength)
			t.add(nearby, inside.weights)
			t.take(node)
			if part := t.best(nearby, totals, s.penalty*float64(v.strength), 0); part != none {
				parts[node] = part
				totals[part] += v.strength
			}
		}
		drafts[worker] = inside
	})
}

// keepWithin sets the draft to the entries of a list whose nodes have the label.
func (d *draft[W]) keepWithin(arena *mem.Arena, g *network[W], v *vertex[W], labels []uint32, label uint32) {
	neighbors, weights := g.list(v)
	nodes, kept := mem.Grow(arena, d.nodes[:0], len(neighbors)), mem.Grow(arena, d.weights[:0], len(weights))
	for at := 0; at < len(neighbors); at += runLength {
		for mask := holding(label, neighbors[at:], labels); mask != 0; mask &= mask - 1 {
			i := at + bits.TrailingZeros64(mask)
			if nodes = append(nodes, neighbors[i]); weights != nil {
				kept = append(kept, weights[i])
			}
		}
	}
	d.nodes, d.weights = nodes, kept
}
