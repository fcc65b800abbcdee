package link

import (
	"context"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/group"
)

// Siblings are the children of one parent, ascending: in a monotone link the
// rows [First, End), in a packed one Rows. The other of the two is empty.
type Siblings struct {
	First, End int
	Rows       []uint32 // may be the link's own memory, so do not change it
}

// All yields the rows in either case.
func (s Siblings) All(yield func(child uint32) bool) {
	for child := s.First; child < s.End; child++ {
		if !yield(uint32(child)) {
			return
		}
	}
	slices.Values(s.Rows)(yield)
}

// Backward returns the children of a parent. The first call on a packed link
// builds its adjacency, of four bytes for each child and each parent.
func (l *Link) Backward(ctx context.Context, parent int) (Siblings, error) {
	if uint(parent) >= uint(l.parents) {
		return Siblings{}, fault.New(fault.OutOfRange, "there is no parent %d in a table with %d rows", parent, l.parents)
	}
	if runs, ok := l.body.(monotoneBody); ok {
		first, end := runs.childrenOf(parent)
		return Siblings{First: first, End: end}, nil
	}
	built, err := l.adjacency.Get(ctx, l.arena, l.buildAdjacency)
	if err != nil {
		return Siblings{}, err
	}
	return Siblings{Rows: built.childrenOf(l.body, uint32(parent))}, nil
}

// BackwardReady reports whether Backward has nothing left to build.
func (l *Link) BackwardReady() bool {
	_, built := l.adjacency.Peek()
	return built || l.Form() == Monotone
}

// adjacency lists the children of a packed link by parent. Where parents far
// outnumber children, 2^shift of them share a list, which keeps the offsets in
// proportion to the link.
type adjacency struct {
	offsets, children []uint32
	shift             int
}

func (l *Link) buildAdjacency(ctx context.Context) (built adjacency, err error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	for l.parents>>built.shift > 8*l.children+1<<20 {
		built.shift++
	}
	lists, err := l.Rows(mem.With(ctx, scratch))
	if err == nil && built.shift > 0 {
		err = par.For(ctx, len(lists), grain, func(_, lo, hi int) {
			for i, parent := range lists[lo:hi] {
				if parent != NoParent {
					lists[lo+i] = parent >> built.shift
				}
			}
		})
	}
	if err == nil {
		built.offsets, built.children, err = group.ByKey(ctx, lists, par.Blocks(l.parents, 1<<built.shift))
	}
	return built, err
}

func (a adjacency) childrenOf(rows body, parent uint32) []uint32 {
	list := parent >> a.shift
	children := slices.Clip(a.children[a.offsets[list]:a.offsets[list+1]])
	if a.shift == 0 {
		return children
	}
	return slices.DeleteFunc(slices.Clone(children), func(child uint32) bool { return rows.parent(int(child)) != parent })
}
