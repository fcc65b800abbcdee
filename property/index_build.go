package property

import (
	"cmp"
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/group"
	"macrame/property/document"
)

const (
	// leafFill leaves room in a new index, so that the first changes split nothing.
	leafFill = leafCapacity * 7 / 8
	// Fewer entries than this are sorted by comparison.
	radixEntries = 1 << 12
	digitBits    = 16
)

// buildIndex returns an index of docs, whose leaves are in the context's arena.
func buildIndex(ctx context.Context, docs *blobs, path []byte) (*index, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	x := &index{docs: docs, path: path}
	entries, err := collect(ctx, scratch, len(docs.places), func(slot uint32) (entry, bool) {
		key, ok := keyAt(docs, path, slot)
		return entryOf(key, slot), ok
	})
	if err == nil {
		err = x.sort(ctx, entries)
	}
	if err != nil {
		return nil, err
	}
	x.leaves = mem.Raw[leaf](mem.Of(ctx), par.Blocks(len(entries), leafFill))[:0]
	return x, par.Serial(ctx, len(entries), leafFill, func(lo, hi int) {
		l := x.openLeaf(len(x.order))
		l.size = copy(l.entries[:], entries[lo:hi])
	})
}

// sort orders entries that ascend by slot. Strings that tie are sorted again by
// their next eight bytes, so a document is read once for each eight bytes that
// it shares, and not once for each comparison.
func (x *index) sort(ctx context.Context, entries []entry) error {
	type tie struct {
		entries []entry
		skip    int
	}
	if err := sortHeads(ctx, entries); err != nil {
		return err
	}
	for head := range ties(entries) {
		shared := head[0]
		for pending := []tie{{head, 0}}; len(pending) > 0; {
			t := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			err := par.For(ctx, len(t.entries), grain/8, func(_, lo, hi int) {
				for i := lo; i < hi; i++ {
					key, _ := keyAt(x.docs, x.path, t.entries[i].slot)
					t.entries[i] = entryOf(document.TextKey(key.Class, key.Tail[t.skip:]), t.entries[i].slot)
				}
			})
			if err == nil {
				err = sortHeads(ctx, t.entries)
			}
			if err != nil {
				return err
			}
			for tied := range ties(t.entries) {
				pending = append(pending, tie{tied, t.skip + 8})
			}
		}
		for i := range head {
			head[i].high, head[i].low = shared.high, shared.low
		}
	}
	return nil
}

// ties yields the stretches of sorted entries that only their tails can order.
func ties(entries []entry) func(yield func([]entry) bool) {
	return func(yield func([]entry) bool) {
		for lo, hi := 0, 1; lo < len(entries); lo, hi = hi, hi+1 {
			for hi < len(entries) && compareHeads(entries[lo], entries[hi]) == 0 {
				hi++
			}
			if hi-lo > 1 && entries[lo].hasTail() && !yield(entries[lo:hi]) {
				return
			}
		}
	}
}

// sortHeads orders entries that ascend by slot by their heads, keeping ties as they are.
func sortHeads(ctx context.Context, entries []entry) error {
	if len(entries) < radixEntries {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(compareHeads(a, b), cmp.Compare(a.slot, b.slot)) })
		return ctx.Err()
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	sorted, digits := entries, mem.Raw[uint32](scratch, len(entries))
	for place := range 2 + 64/digitBits {
		var differing uint32
		for i, e := range sorted {
			digits[i] = e.digit(place)
			differing |= digits[i] ^ digits[0]
		}
		if differing == 0 {
			continue
		}
		_, rows, err := group.ByKey(ctx, digits, 1<<digitBits)
		if err != nil {
			return err
		}
		previous := sorted
		if sorted, err = gather.Slice(ctx, previous, rows); err != nil {
			return err
		}
		mem.Free(scratch, rows)
		mem.Free(scratch, previous)
	}
	copy(entries, sorted)
	return nil
}

// digit returns a sixteen-bit digit of the head, the least significant first.
func (e entry) digit(place int) uint32 {
	switch {
	case place == 0:
		return uint32(e.low)
	case place <= 64/digitBits:
		return uint32(uint16(e.high >> (digitBits * (place - 1))))
	}
	return uint32(e.class)
}
