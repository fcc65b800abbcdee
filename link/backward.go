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

// addChildren adds about so many children of the parents to set; shift must be 0.
// Each worker has a range of the children to itself, since workers that write
// all over one set spend their time handing its cache lines back and forth.
func (a adjacency) addChildren(ctx context.Context, set, parents RowSet, expected int) error {
	share := 64 * par.Blocks(len(set.words), min(par.Workers(ctx), expected/(4*grain)+1))
	return par.For(ctx, set.size, max(share, 1), func(_, lo, hi int) {
		var starts, ends [prefetchedLists]int
		_ = par.Serial(ctx, len(parents.words), grain/64, func(from, to int) { // For reports a cancellation
			parents.list(from, to, func(batch []uint32) {
				for some := range slices.Chunk(batch, prefetchedLists) {
					for i, parent := range some {
						starts[i], ends[i] = 4*int(a.offsets[parent]), 4*int(a.offsets[parent+1])-1
					}
					mem.Prefetch(mem.Bytes(a.children), starts[:len(some)])
					mem.Prefetch(mem.Bytes(a.children), ends[:len(some)])
					for _, parent := range some {
						set.addAlone(within(a.children[a.offsets[parent]:a.offsets[parent+1]], lo, hi))
					}
				}
			})
		})
	})
}

// prefetchedLists is how many lists are asked into the cache at once.
const prefetchedLists = 64

// within returns those of the ascending rows that lie in [lo, hi).
func within(rows []uint32, lo, hi int) []uint32 {
	if len(rows) == 0 || int(rows[0]) >= lo && int(rows[len(rows)-1]) < hi {
		return rows
	}
	first, _ := slices.BinarySearch(rows, uint32(lo))
	end, _ := slices.BinarySearch(rows, uint32(hi))
	return rows[first:end]
}

func (a adjacency) childrenOf(rows body, parent uint32) []uint32 {
	list := parent >> a.shift
	children := slices.Clip(a.children[a.offsets[list]:a.offsets[list+1]])
	if a.shift == 0 {
		return children
	}
	return slices.DeleteFunc(slices.Clone(children), func(child uint32) bool { return rows.parent(int(child)) != parent })
}
