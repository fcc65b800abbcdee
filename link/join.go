package link

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link/gather"
	"macrame/link/keymap"
)

// FromKeys links each row of the children's key columns to the parent row that
// has its key. A child with a null or unknown key is an orphan.
func FromKeys(ctx context.Context, children []*arrow.Chunked, parents *keymap.KeyMap) (*Link, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	rows, nullKeys, err := parents.Lookup(mem.With(ctx, scratch), children)
	if err != nil {
		return nil, err
	}
	l, err := Build(ctx, rows, parents.Rows())
	if err != nil {
		return nil, err
	}
	l.nullKeys = nullKeys
	return l, nil
}

// Take returns columns of the parent table aligned to the children, with null
// for an orphan. It decodes the link once, a block at a time, for all of them.
func (l *Link) Take(ctx context.Context, columns ...*arrow.Chunked) ([]arrow.Array, error) {
	for _, values := range columns {
		if values != nil && values.Len() != l.parents {
			return nil, fault.New(fault.InvalidValue, "the data has %d rows, but the link has %d parents", values.Len(), l.parents)
		}
	}
	return gather.Columns(ctx, columns, l.rowsFrom(0, l.children))
}

// rowsFrom returns the parents of a run of children, which exist.
func (l *Link) rowsFrom(first, count int) gather.Rows {
	return gather.Rows{Len: count, Rereadable: l.Form() == Packed, Read: func(out []uint32, lo int) error {
		l.body.run(first+lo, out)
		return nil
	}}
}

// ForwardRunArray is ForwardRun into an int64 array that is null for an orphan.
func (l *Link) ForwardRunArray(ctx context.Context, first, count int) (arrow.Array, error) {
	if err := l.checkRun(first, count); err != nil {
		return nil, err
	}
	return gather.Numbers(ctx, l.rowsFrom(first, count))
}
