// Package link maps each row of a child table to its row in a parent table.
//
// A Link is built once, from keys or from parent rows, and then answers in both
// directions without looking at a key again. It takes one of two forms, chosen
// by measuring the rows. Links are immutable and safe for concurrent use.
package link

import (
	"context"

	"macrame/bits"
	"macrame/internal/fault"
	"macrame/internal/lazy"
	"macrame/internal/mem"
	"macrame/internal/par"
)

const (
	// NoParent stands where a child has no parent row.
	NoParent = bits.None
	// MaxRows is the most children, and the most parents, that a link can have.
	MaxRows = int(NoParent)
	// PartRows is how many consecutive children share one Bounds.
	PartRows = 1024

	// grain is the children in one block of parallel work.
	grain = 64 * PartRows
)

// Form is how a link is stored. Its value is its tag in the payload.
type Form uint8

const (
	// Packed stores a bit-packed parent row for each child.
	Packed Form = iota
	// Monotone stores a bit for each child and for each parent. A link takes
	// this form if every child has a parent and the parent rows never decrease.
	Monotone
)

func (f Form) String() string {
	if f == Monotone {
		return "monotone"
	}
	return "packed"
}

// Bounds are the least and the greatest parent row of some children. Both are
// NoParent if none of them is linked.
type Bounds struct{ Min, Max uint32 }

// Empty reports whether no child is linked.
func (b Bounds) Empty() bool { return b.Min == NoParent }

// Union returns the bounds of two sets of children together.
func (b Bounds) Union(other Bounds) Bounds {
	// Adding one wraps NoParent around to below every row.
	return Bounds{min(b.Min, other.Min), max(b.Max+1, other.Max+1) - 1}
}

// body is what differs between the forms. Callers have checked the rows, except
// that each takes any.
type body interface {
	form() Form
	parent(child int) uint32
	run(first int, out []uint32)
	each(children, out []uint32)
	bounds(lo, hi int) Bounds
	// buffer is all that restoring needs beside the counts.
	buffer() []byte
	footprint() int
	appendPayload(payload []byte) []byte
}

// Link holds the parent row of every child row.
type Link struct {
	children, parents, linked int
	nullKeys                  int // unknownNullKeys unless built from keys
	body                      body

	arena     *mem.Arena
	adjacency lazy.Value[adjacency]
}

const unknownNullKeys = -1

func newLink(ctx context.Context, children, parents, linked int, body body) *Link {
	return &Link{children: children, parents: parents, linked: linked, nullKeys: unknownNullKeys, body: body, arena: mem.Of(ctx)}
}

// Form returns how the link is stored.
func (l *Link) Form() Form { return l.body.form() }

// Children returns the number of child rows.
func (l *Link) Children() int { return l.children }

// Parents returns the number of parent rows.
func (l *Link) Parents() int { return l.parents }

// Linked returns how many children have a parent.
func (l *Link) Linked() int { return l.linked }

// NullKeys returns how many children have no parent because their key was null.
// Only a link that was built from keys knows.
func (l *Link) NullKeys() (count int, known bool) {
	return max(l.nullKeys, 0), l.nullKeys != unknownNullKeys
}

// Footprint returns the bytes that the link takes in memory now, with what
// Backward has built.
func (l *Link) Footprint() int {
	built, _ := l.adjacency.Peek()
	return l.body.footprint() + 4*len(built.offsets) + 4*len(built.children)
}

// Forward returns the parent of a child, in constant time. It reports false for
// an orphan and for a row outside the link.
func (l *Link) Forward(child int) (parent uint32, ok bool) {
	if uint(child) >= uint(l.children) {
		return NoParent, false
	}
	parent = l.body.parent(child)
	return parent, parent != NoParent
}

// checkRun returns an error unless count children from first on exist.
func (l *Link) checkRun(first, count int) error {
	if first < 0 || count < 0 || count > l.children-first {
		return fault.New(fault.OutOfRange, "a run of %d children from row %d goes past the %d that the link has", count, first, l.children).
			With("first", first).With("count", count).With("children", l.children)
	}
	return nil
}

// ForwardRun sets out[i] to the parent of child first+i, or to NoParent. A run
// that goes past the last child is an error.
func (l *Link) ForwardRun(ctx context.Context, first int, out []uint32) error {
	if err := l.checkRun(first, len(out)); err != nil {
		return err
	}
	return par.For(ctx, len(out), grain, func(_, lo, hi int) { l.body.run(first+lo, out[lo:hi]) })
}

// ForwardEach sets out[i] to the parent of children[i], or to NoParent for an
// orphan and for a row past the end. out may be children itself.
func (l *Link) ForwardEach(ctx context.Context, children, out []uint32) error {
	if len(out) != len(children) {
		return fault.New(fault.InvalidValue, "there is room for %d parents, but %d children are asked for", len(out), len(children))
	}
	return par.For(ctx, len(out), grain/4, func(_, lo, hi int) { l.body.each(children[lo:hi], out[lo:hi]) })
}

// Rows returns the parent of every child, or NoParent.
func (l *Link) Rows(ctx context.Context) ([]uint32, error) {
	rows := mem.Raw[uint32](mem.Of(ctx), l.children)
	return rows, l.ForwardRun(ctx, 0, rows)
}

// PartCount returns how many parts the children make.
func (l *Link) PartCount() int { return par.Blocks(l.children, PartRows) }

// PartBounds returns the bounds of the PartRows children of a part.
func (l *Link) PartBounds(part int) (Bounds, error) {
	if uint(part) >= uint(l.PartCount()) {
		return Bounds{}, fault.New(fault.OutOfRange, "there is no part %d: the link has %d parts of %d children", part, l.PartCount(), PartRows).
			With("part", part)
	}
	return l.BoundsOfParts(part, part+1), nil
}

// BoundsOfParts returns the bounds of those of the parts [lo, hi) that exist.
func (l *Link) BoundsOfParts(lo, hi int) Bounds {
	if lo, hi = max(lo, 0), min(hi, l.PartCount()); lo >= hi {
		return Bounds{NoParent, NoParent}
	}
	return l.body.bounds(lo, hi)
}
