package property

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/property/document"
	"macrame/property/internal/record"
)

// store is the documents of the nodes or of the edges, with their indexes.
type store struct {
	blobs
	indexes []*index
}

// reserve makes room for the same call of put.
func (s *store) reserve(slot uint32, doc document.Document) {
	if len(doc) > 0 {
		s.blobs.reserve(int(slot)+1, len(doc))
		for _, x := range s.indexes {
			x.reserve(1)
		}
	}
}

// put replaces a document. Putting the empty one needs no reserve.
func (s *store) put(slot uint32, doc document.Document) {
	for _, x := range s.indexes {
		x.remove(slot)
	}
	s.set(slot, doc.Trimmed())
	for _, x := range s.indexes {
		x.insert(slot)
	}
}

// putMany gives distinct slots below end the records of the pieces, one each.
// It changes everything or nothing.
func (s *store) putMany(ctx context.Context, slots []uint32, end int, pieces [][]byte) error {
	bytes := 0
	for _, piece := range pieces {
		bytes += len(piece)
	}
	s.blobs.reserve(end, bytes)
	if len(s.indexes) == 0 || len(slots) > len(s.places)/32 {
		return s.putAndReindex(ctx, slots, pieces)
	}
	for _, x := range s.indexes {
		x.reserve(len(slots))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, piece := range pieces {
		for doc := range record.All(piece) {
			s.put(slots[0], doc)
			slots = slots[1:]
		}
	}
	return nil
}

// putAndReindex is putMany for a batch so large that indexes are best built anew.
func (s *store) putAndReindex(ctx context.Context, slots []uint32, pieces [][]byte) (err error) {
	scratch, draft := mem.NewArena(), draftFor(s.arena)
	defer scratch.Release()
	defer draft.Release()
	old, heapEnd, garbage, done := mem.Raw[place](scratch, len(slots)), len(s.heap), s.garbage, false
	for i, slot := range slots {
		old[i] = s.places[slot]
	}
	defer func() {
		if !done {
			for i, slot := range slots {
				s.places[slot] = old[i]
			}
			s.heap, s.garbage = s.heap[:heapEnd], garbage
		}
	}()
	left := slots
	if err := par.Serial(ctx, len(pieces), 1, func(i, _ int) { left = s.adopt(pieces[i], left) }); err != nil {
		return err
	}
	rebuilt := make([]*index, len(s.indexes))
	for i, x := range s.indexes {
		if rebuilt[i], err = buildIndex(mem.With(ctx, draft), &s.blobs, x.path); err != nil {
			return err
		}
	}
	for _, x := range s.indexes {
		x.free()
	}
	s.arena.Adopt(draft)
	s.indexes, done = rebuilt, true
	return nil
}

// draftFor returns an arena for what owner adopts only if all goes well.
func draftFor(owner *mem.Arena) *mem.Arena {
	if owner == nil {
		return nil
	}
	return mem.NewArena()
}

func (s *store) indexAt(path string) int {
	return slices.IndexFunc(s.indexes, func(x *index) bool { return string(x.path) == path })
}

func (s *store) bytes() int {
	bytes := s.blobs.bytes()
	for _, x := range s.indexes {
		bytes += x.bytes()
	}
	return bytes
}
