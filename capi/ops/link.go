package ops

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/link"
	"macrame/link/gather"
	"macrame/link/keymap"
)

func init() {
	registerStored(link.StoredKind, link.FromParts)
	registerLinkConstructors()
	registerLinkLookups()
	registerLinkSelections()
}

// bitWork is the work of reading a bit for each of so many rows.
func bitWork(rows int) int { return rows / 16 }

func registerLinkConstructors() {
	// (parent row of each child, parents)
	register("link.build", func(c *Call) (any, error) {
		numbers, parents := c.Arg(0).Column(), c.Arg(1).Int()
		ctx, scratch := c.Context(numbers.Len()+bitWork(parents)), mem.NewArena()
		defer scratch.Release()
		rows, err := link.RowNumbers(mem.With(ctx, scratch), numbers, parents)
		if err != nil {
			return nil, err
		}
		return object(link.Build(ctx, rows, parents))
	})
	// (key columns of the children, map of the parents)
	register("link.from_keys", func(c *Call) (any, error) {
		children, parents := Each(c.Arg(0), (*Value).Column), ObjectOf[*keymap.KeyMap](c.Arg(1))
		ctx := c.Context(columnWork(children...) + parents.Unbuilt() + bitWork(parents.Rows()))
		return object(link.FromKeys(ctx, children, parents))
	})
	// (link, the next link)
	register("link.then", func(c *Call) (any, error) {
		l, next := linkOf(c), ObjectOf[*link.Link](c.Arg(1))
		return object(l.Then(c.Context(l.Children()+bitWork(next.Parents())), next))
	})
	// (payload as a uint8 column)
	register("link.from_bytes", func(c *Call) (any, error) {
		payload := c.Arg(0).blob()
		return object(link.FromPayload(c.Context(len(payload)), payload))
	})
	// (link) → payload as a uint8 array
	register("link.to_bytes", func(c *Call) (any, error) {
		l := linkOf(c)
		return column.Of(l.Payload(c.Context(l.BodySize()))), nil
	})
	// (header as bytes) → [children, parents, linked, form]
	register("link.read_counts", func(c *Call) (any, error) {
		counts, err := link.ReadCounts(c.Arg(0).Bytes())
		return []any{counts.Children, counts.Parents, counts.Linked, counts.Form.String()}, err
	})
}

func registerLinkLookups() {
	// (link) → [children, parents, linked, form, bytes of the payload's body]
	register("link.counts", func(c *Call) (any, error) {
		l := linkOf(c)
		return []any{l.Children(), l.Parents(), l.Linked(), l.Form().String(), l.BodySize()}, nil
	})
	// (link, child) → parent or None
	register("link.forward", func(c *Call) (any, error) {
		if parent, ok := linkOf(c).Forward(c.Arg(1).Int()); ok {
			return parent, nil
		}
		return nil, nil
	})
	// (link, first, count) → int64 parents
	register("link.forward_run", func(c *Call) (any, error) {
		count := c.Arg(2).Int()
		return linkOf(c).ForwardRunArray(c.Context(count), c.Arg(1).Int(), count)
	})
	// (link, children) → int64 parents
	register("link.forward_each", func(c *Call) (any, error) {
		numbers := c.Arg(1).Column()
		ctx, scratch := c.Context(numbers.Len()), mem.NewArena()
		defer scratch.Release()
		rows, err := link.RowNumbers(mem.With(ctx, scratch), numbers, gather.AnySize)
		if err != nil {
			return nil, err
		}
		if err := linkOf(c).ForwardEach(ctx, rows, rows); err != nil {
			return nil, err
		}
		return gather.Numbers(ctx, gather.List(rows))
	})
	// (link, parent) → [first, end] of a monotone link's children, [the children] of a packed one's, or None
	register("link.backward", func(c *Call) (any, error) {
		l, parent, work := linkOf(c), c.Arg(1).Int(), 0
		if parent >= l.Parents() {
			return nil, nil
		}
		if !l.BackwardReady() {
			work = l.Children() + l.Parents()
		}
		siblings, err := l.Backward(c.Context(work), parent)
		if l.Form() == link.Monotone {
			return []int{siblings.First, siblings.End}, err
		}
		children := make([]int, len(siblings.Rows))
		for i, child := range siblings.Rows {
			children[i] = int(child)
		}
		return []any{children}, err
	})
	// (link, part) → [min, max] or None
	register("link.part_bounds", func(c *Call) (any, error) {
		bounds, err := linkOf(c).PartBounds(c.Arg(1).Int())
		if bounds.Empty() {
			return nil, err
		}
		return []any{bounds.Min, bounds.Max}, err
	})
	// (link, payload) → the payload's arrays, aligned with the children
	register("link.take", func(c *Call) (any, error) {
		l, payload := linkOf(c), c.Arg(1).Payload()
		return arrayList(l.Take(c.Context(gatherWork(payload, l.Children())), payload...))
	})
}

// Each of these returns ascending int64 rows.
func registerLinkSelections() {
	// (link, mask or rows of the parents)
	register("link.children_of", func(c *Call) (any, error) {
		l := linkOf(c)
		return semiJoin(c, l.Parents(), l.ChildrenOf)
	})
	// (link, mask or rows of the children)
	register("link.parents_of", func(c *Call) (any, error) {
		l := linkOf(c)
		return semiJoin(c, l.Children(), l.ParentsOf)
	})
	// (link)
	register("link.orphans", func(c *Call) (any, error) {
		return selected(c, 0, linkOf(c).Orphans)
	})
}

// semiJoin applies join to what argument 1 picks from a table with size rows.
func semiJoin(c *Call, size int, join func(context.Context, link.RowSet) (link.RowSet, error)) (any, error) {
	picks := c.Arg(1).Column()
	return selected(c, picks.Len(), func(ctx context.Context) (link.RowSet, error) {
		picked, err := link.Select(ctx, picks, size)
		if err != nil {
			return picked, err
		}
		return join(ctx, picked)
	})
}

// selected returns the rows of the set that find makes, beside other work.
func selected(c *Call, work int, find func(context.Context) (link.RowSet, error)) (arrow.Array, error) {
	l := linkOf(c)
	ctx, scratch := c.Context(work+l.Children()+bitWork(l.Parents())), mem.NewArena()
	defer scratch.Release()
	set, err := find(mem.With(ctx, scratch))
	if err != nil {
		return nil, err
	}
	rows, err := set.Rows(ctx)
	return column.Of(rows), err
}

func linkOf(c *Call) *link.Link { return ObjectOf[*link.Link](c.Arg(0)) }
