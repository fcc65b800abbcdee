package subgraph

import (
	"context"
	"sort"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

// merger interleaves each node's lists in a and b by far end, then edge number.
type merger struct{ a, b, into group.Runs }

// mergeLists works in blocks of entries, so that a hub is shared and can be cancelled.
func mergeLists(ctx context.Context, a, b group.Runs) (group.Runs, error) {
	arena, entries := mem.Of(ctx), len(a.Values)+len(b.Values)
	m := merger{a, b, group.Runs{Offsets: mem.Raw[uint32](arena, len(a.Offsets)), Values: mem.Raw[uint32](arena, entries), Rows: mem.Raw[uint32](arena, entries)}}
	err := par.For(ctx, len(a.Offsets), edgeGrain, func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			m.into.Offsets[node] = a.Offsets[node] + b.Offsets[node]
		}
	})
	if err != nil {
		return group.Runs{}, err
	}
	return m.into, par.For(ctx, entries, edgeGrain, func(_, lo, hi int) { m.block(lo, hi) })
}

// entry orders a list. Its top bit is clear, since node numbers have 31 bits.
func entry(far, edge uint32) uint64 { return uint64(far)<<32 | uint64(edge) }

// split returns how many entries of a and of b come before a position of the result.
func (m *merger) split(position int) (i, j int) {
	if position == len(m.into.Values) {
		return len(m.a.Values), len(m.b.Values)
	}
	a, b, node := &m.a, &m.b, m.into.Owner(position)
	least := max(int(a.Offsets[node]), position-int(b.Offsets[node+1]))
	most := min(int(a.Offsets[node+1]), position-int(b.Offsets[node]))
	i = least + sort.Search(most-least, func(more int) bool {
		i, j := least+more, position-least-more-1
		return entry(a.Values[i], a.Rows[i]) >= entry(b.Values[j], b.Rows[j])
	})
	return i, position - i
}

// block writes the positions [lo, hi).
func (m *merger) block(lo, hi int) {
	i, j := m.split(lo)
	iLast, jLast := m.split(hi)
	for next := m.into.Owner(lo) + 1; i+j < hi; next++ {
		iEnd, jEnd := min(int(m.a.Offsets[next]), iLast), min(int(m.b.Offsets[next]), jLast)
		m.lists(i, iEnd, j, jEnd)
		i, j = iEnd, jEnd
	}
}

// lists merges a stretch of one node's two lists. Which comes next is a coin
// toss, so the choice is made without a branch.
func (m *merger) lists(i, iEnd, j, jEnd int) {
	a, b, into, at := &m.a, &m.b, &m.into, i+j
	for ; i < iEnd && j < jEnd; at++ {
		x, y := entry(a.Values[i], a.Rows[i]), entry(b.Values[j], b.Rows[j])
		fromA := (x - y) >> 63
		least := y ^ (x^y)&-fromA
		into.Values[at], into.Rows[at] = uint32(least>>32), uint32(least)
		i += int(fromA)
		j += 1 - int(fromA)
	}
	for ; i < iEnd; i, at = i+1, at+1 {
		into.Values[at], into.Rows[at] = a.Values[i], a.Rows[i]
	}
	for ; j < jEnd; j, at = j+1, at+1 {
		into.Values[at], into.Rows[at] = b.Values[j], b.Rows[j]
	}
}
