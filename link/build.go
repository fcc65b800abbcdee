package link

import (
	"context"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// Build returns the link in which child i has the parent rows[i], which is
// NoParent or below parents. It does not keep rows.
func Build(ctx context.Context, rows []uint32, parents int) (*Link, error) {
	if err := checkSize(len(rows), parents); err != nil {
		return nil, err
	}
	monotone, err := isMonotone(ctx, rows, parents)
	if err != nil {
		return nil, err
	}
	if monotone {
		return buildMonotone(ctx, rows, parents)
	}
	return buildPacked(ctx, rows, parents)
}

// checkSize returns an error unless a link can have so many rows.
func checkSize(children, parents int) error {
	if uint(children) > uint(MaxRows) || uint(parents) > uint(MaxRows) {
		return fault.New(fault.Limit, "a link has at most %d children and as many parents, not %d and %d", MaxRows, children, parents)
	}
	return nil
}

// checkParents refuses the first of rows, which start at child first, that is
// neither NoParent nor below parents.
func checkParents(rows []uint32, first, parents int) error {
	at := slices.IndexFunc(rows, func(row uint32) bool { return row != NoParent && int(row) >= parents })
	if at < 0 {
		return nil
	}
	return fault.New(fault.OutOfRange, "child row %d points at parent %d of a table with %d rows", first+at, rows[at], parents).
		With("row", first+at).With("value", rows[at])
}

// Then returns the link from l's children to the parents of next, whose
// children must be l's parents.
func (l *Link) Then(ctx context.Context, next *Link) (*Link, error) {
	if l.parents != next.children {
		return nil, fault.New(fault.InvalidValue, "the links do not meet: the first has %d parents, but the second has %d children", l.parents, next.children)
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	rows, err := l.Rows(mem.With(ctx, scratch))
	if err != nil {
		return nil, err
	}
	if l.Form() == Packed && next.Form() == Monotone && next.children < lookupCost*l.children {
		err = next.forwardByTable(mem.With(ctx, scratch), rows)
	} else {
		err = next.ForwardEach(ctx, rows, rows)
	}
	if err != nil {
		return nil, err
	}
	return Build(ctx, rows, next.parents)
}

// forwardByTable is ForwardEach in place for many scattered rows, for which
// decoding the whole link once beats a select for each.
func (l *Link) forwardByTable(ctx context.Context, rows []uint32) error {
	table, err := l.Rows(ctx)
	if err != nil {
		return err
	}
	return par.For(ctx, len(rows), grain, func(_, lo, hi int) {
		for i, row := range rows[lo:hi] {
			if row != NoParent {
				rows[lo+i] = table[row]
			}
		}
	})
}
