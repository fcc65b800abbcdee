package aggregate

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
	"macrame/link"
)

// FirstRows returns each parent's first child that has a value, or
// keymap.NoRow. gather.Take turns such rows into the values.
func FirstRows(ctx context.Context, l *link.Link, values *arrow.Chunked) ([]uint32, error) {
	return endRows(ctx, l, values, ^uint32(0))
}

// LastRows is FirstRows for the last child.
func LastRows(ctx context.Context, l *link.Link, values *arrow.Chunked) ([]uint32, error) {
	return endRows(ctx, l, values, 1)
}

// endRows keeps the greatest (row+1)*sign, modulo 2³², where sign is 1 or -1.
// That is never 0, which is left to stand for no row.
func endRows(ctx context.Context, l *link.Link, values *arrow.Chunked, sign uint32) ([]uint32, error) {
	rows := mem.Raw[uint32](mem.Of(ctx), l.Parents())
	return rows, fold(ctx, l, values, reducer[uint32]{
		add: func(best []uint32, b *batch) error {
			base, mark := b.base, uint32(b.first)*sign
			for _, parent := range b.parents {
				mark += sign
				if slot := int(parent - base); slot < len(best) {
					best[slot] = max(best[slot], mark)
				}
			}
			return nil
		},
		merge: func(into, from []uint32) error {
			for i, mark := range from {
				into[i] = max(into[i], mark)
			}
			return nil
		},
		finish: func(first int, best []uint32) error {
			for i, mark := range best {
				rows[first+i] = mark*sign - 1
			}
			return nil
		},
	})
}

// MinRows returns a child with each parent's least value, or keymap.NoRow. It
// takes numbers, booleans, times, text and bytes; the last two compare by byte.
func MinRows(ctx context.Context, l *link.Link, values *arrow.Chunked) ([]uint32, error) {
	return extremeRows(ctx, l, values, ^uint64(0))
}

// MaxRows is MinRows for the greatest value.
func MaxRows(ctx context.Context, l *link.Link, values *arrow.Chunked) ([]uint32, error) {
	return extremeRows(ctx, l, values, 0)
}

// leader is the child with the greatest key so far.
type leader struct {
	key  uint64
	mark uint32 // its row plus one
}

// contest finds leaders. flip inverts the keys, so that the least value leads.
type contest struct {
	order  order
	source source
	flip   uint64
}

func extremeRows(ctx context.Context, l *link.Link, values *arrow.Chunked, flip uint64) ([]uint32, error) {
	source, err := newSource(l, values)
	if err != nil {
		return nil, err
	}
	order, err := orderOf(values.DataType())
	if err != nil {
		return nil, err
	}
	c, rows := &contest{order, source, flip}, mem.Raw[uint32](mem.Of(ctx), l.Parents())
	return rows, fold(ctx, l, values, reducer[leader]{add: c.add, merge: c.merge, finish: func(first int, leaders []leader) error {
		for i, best := range leaders {
			rows[first+i] = best.mark - 1
		}
		return nil
	}})
}

func (c *contest) add(leaders []leader, b *batch) error {
	base, first, flip, keys := b.base, uint32(b.first), c.flip, c.order.keys(b)[:len(b.parents)]
	if c.order.less == nil {
		for i, parent := range b.parents {
			if slot := int(parent - base); slot < len(leaders) {
				best := leaders[slot]
				if key, mark := keys[i]^flip, first+uint32(i)+1; key >= best.key {
					best = leader{key, mark}
				}
				leaders[slot] = best
			}
		}
		return nil
	}
	for i, parent := range b.parents {
		if slot := int(parent - base); slot < len(leaders) {
			c.challenge(&leaders[slot], leader{keys[i] ^ flip, first + uint32(i) + 1})
		}
	}
	return nil
}

func (c *contest) merge(into, from []leader) error {
	for i, later := range from {
		if later.mark != 0 {
			c.challenge(&into[i], later)
		}
	}
	return nil
}

// challenge lets a later child take the lead unless its value is worse.
func (c *contest) challenge(best *leader, later leader) {
	if later.key < best.key {
		return
	}
	if later.key == best.key && best.mark != 0 && c.order.less != nil {
		low, high := later.mark, best.mark
		if c.flip != 0 {
			low, high = high, low
		}
		if c.order.less(c.source.cell(int(low-1)), c.source.cell(int(high-1))) {
			return
		}
	}
	*best = later
}
