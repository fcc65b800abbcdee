package link

import (
	"context"

	"macrame/bits"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// lookupCost is about how many children a scan gets through in the time of one
// random lookup: a select, or a child from the adjacency.
const lookupCost = 16

// ChildrenOf returns the children whose parent is in the set.
//
// For few parents it reads their runs of a monotone link, or their lists if
// Backward has built a packed link's adjacency. Otherwise it scans the parts
// whose bounds take in one of the parents.
func (l *Link) ChildrenOf(ctx context.Context, parents RowSet) (RowSet, error) {
	if err := expectSize(parents, l.parents, "parents"); err != nil {
		return RowSet{}, err
	}
	children, count := emptyRowSet(ctx, l.children), parents.Count()
	if runs, ok := l.body.(monotoneBody); ok && count*lookupCost <= l.children {
		return children, parents.batches(ctx, func(batch []uint32) { runs.addChildren(children, batch) })
	}
	if lists, ok := l.adjacency.Peek(); ok && lists.shift == 0 && count*lookupCost <= l.parents {
		return children, lists.addChildren(ctx, children, parents, count*(l.linked/max(l.parents, 1)+1))
	}
	return children, l.scanFor(ctx, parents, children)
}

// scanFor adds to children those whose parent is in the set.
func (l *Link) scanFor(ctx context.Context, parents, children RowSet) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	wanted, err := bits.NewVector(mem.With(ctx, scratch), parents.words, parents.size)
	if err != nil {
		return err
	}
	return l.scan(ctx, children, func(bounds Bounds) bool {
		return !bounds.Empty() && wanted.Rank(int(bounds.Max)+1) > wanted.Rank(int(bounds.Min))
	}, wanted.TestEach)
}

// scan fills children part by part. Where wanted accepts a part's bounds, test
// gets its parent rows and sets the bits of those to keep.
func (l *Link) scan(ctx context.Context, children RowSet, wanted func(Bounds) bool, test func(rows []uint32, keep []uint64)) error {
	return par.For(ctx, l.children, grain, func(_, lo, hi int) {
		buffer := make([]uint32, min(PartRows, hi-lo))
		for first := lo; first < hi; first += PartRows {
			if part := first / PartRows; wanted(l.body.bounds(part, part+1)) {
				rows := buffer[:min(PartRows, hi-first)]
				l.body.run(first, rows)
				test(rows, children.words[first/64:])
			}
		}
	})
}

// Orphans returns the children that have no parent.
func (l *Link) Orphans(ctx context.Context) (RowSet, error) {
	orphans := emptyRowSet(ctx, l.children)
	if l.linked == l.children {
		return orphans, nil
	}
	return orphans, l.scan(ctx, orphans, func(Bounds) bool { return true }, func(rows []uint32, keep []uint64) {
		for i, row := range rows {
			keep[i>>6] |= (uint64(row) + 1) >> 32 << (i & 63)
		}
	})
}

// ParentsOf returns the parents that have a child in the set.
func (l *Link) ParentsOf(ctx context.Context, children RowSet) (RowSet, error) {
	if err := expectSize(children, l.children, "children"); err != nil {
		return RowSet{}, err
	}
	parents := emptyRowSet(ctx, l.parents)
	return parents, children.batches(ctx, func(batch []uint32) {
		l.body.each(batch, batch)
		parents.addAll(batch)
	})
}

func expectSize(set RowSet, size int, side string) error {
	if set.size != size {
		return fault.New(fault.InvalidValue, "the selection covers %d rows, but the link has %d %s", set.size, size, side)
	}
	return nil
}
