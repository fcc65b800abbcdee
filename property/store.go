package property

import (
	"context"
	"slices"

	"macrame/internal/mem"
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

// stream lends emit pieces of records, in order.
type stream func(ctx context.Context, emit func(piece []byte)) error

// putMany gives distinct slots below end the documents of a stream, one each.
// It changes everything or nothing.
func (s *store) putMany(ctx context.Context, slots []uint32, end int, documents stream) error {
	if err := extendInSteps(ctx, s.arena, &s.places, end); err != nil {
		return err
	}
	if len(s.indexes) == 0 || len(slots) > end/32 {
		return s.putAndReindex(ctx, slots, documents)
	}
	var all []byte
	if err := documents(ctx, func(piece []byte) { all = mem.Append(mem.Of(ctx), all, piece...) }); err != nil {
		return err
	}
	s.blobs.reserve(end, len(all))
	for _, x := range s.indexes {
		x.reserve(len(slots))
	}
	for doc := range record.All(all) {
		s.put(slots[0], doc)
		slots = slots[1:]
	}
	return nil
}

// putAndReindex is putMany for a batch so large that indexes are best built anew.
func (s *store) putAndReindex(ctx context.Context, slots []uint32, documents stream) error {
	draft := draftFor(s.arena)
	defer draft.Release()
	undo, done := s.checkpoint(mem.Of(ctx), slots), false
	defer func() {
		if !done {
			undo()
		}
	}()
	left, seen := slots, 0
	err := documents(ctx, func(piece []byte) {
		if cap(s.heap)-len(s.heap) < len(piece) {
			// Expect the rest to be like those so far, within reason.
			expected := min(seen/max(len(slots)-len(left), 1)+1, 256) * len(left)
			reserve(s.arena, &s.heap, max(len(piece), expected))
		}
		left, seen = s.adopt(piece, left), seen+len(piece)
	})
	if err != nil {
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
