package property

import (
	"context"
	"math"
	"slices"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/property/document"
)

// Part names the nodes or the edges of a graph.
type Part uint8

// The parts.
const (
	Nodes Part = iota
	Edges
)

func (g *Graph) store(part Part) *store {
	if part == Nodes {
		return &g.nodeDocs
	}
	return &g.edgeDocs
}

// Index makes searches by a dotted path fast, from now on and through every
// change. Indexing a path again does nothing.
func (g *Graph) Index(ctx context.Context, part Part, path string) error {
	s := g.store(part)
	if err := checkName("a path", path); err != nil || s.indexAt(path) >= 0 {
		return err
	}
	if len(s.indexes) == MaxIndexes {
		return fault.New(fault.Limit, "at most %d paths can be indexed; drop an index first", MaxIndexes)
	}
	draft := draftFor(g.arena)
	defer draft.Release()
	x, err := buildIndex(mem.With(ctx, draft), &s.blobs, []byte(path))
	if err != nil {
		return err
	}
	g.arena.Adopt(draft)
	s.indexes = append(s.indexes, x)
	return nil
}

// DropIndex removes an index, and reports whether there was one.
func (g *Graph) DropIndex(part Part, path string) bool {
	s := g.store(part)
	i := s.indexAt(path)
	if i >= 0 {
		s.indexes[i].free()
		s.indexes = slices.Delete(s.indexes, i, i+1)
	}
	return i >= 0
}

// Indexes returns the indexed paths, oldest first.
func (g *Graph) Indexes(part Part) []string {
	var paths []string
	for _, x := range g.store(part).indexes {
		paths = append(paths, string(x.path))
	}
	return paths
}

// Bound is one end of a range of values.
type Bound struct {
	Value    document.Value
	Excluded bool
}

// Query selects the documents whose value at a dotted path lies in a range. The
// zero Query selects none.
type Query struct {
	path      []byte
	low, high document.Key
	// Among equal keys, the range is [lowSlot at low, highSlot at high).
	lowSlot, highSlot uint32
}

// Equal selects the documents that hold a value at a path. Numbers compare by
// value; other kinds, booleans included, match only themselves.
func Equal(path string, value document.Value) (Query, error) {
	return Between(path, &Bound{Value: value}, &Bound{Value: value})
}

// Between selects the values between two bounds of one kind. Without one of
// them, the range is open to the end of that kind.
func Between(path string, low, high *Bound) (Query, error) {
	if low == nil && high == nil {
		return Query{}, fault.New(fault.InvalidValue, "a search needs a value, or low or high")
	}
	q := Query{path: []byte(path), highSlot: math.MaxUint32}
	var err error
	lowOK, highOK := true, true
	if low != nil {
		if q.low, lowOK, err = low.key(); low.Excluded {
			q.lowSlot = math.MaxUint32
		}
	}
	if high != nil && err == nil {
		if q.high, highOK, err = high.key(); high.Excluded {
			q.highSlot = 0
		}
	}
	switch {
	case err != nil || !lowOK || !highOK:
		return Query{}, err
	case low == nil:
		q.low = document.Key{Class: q.high.Class}
	case high == nil:
		q.high, q.highSlot = document.Key{Class: q.low.Class + 1}, 0
	case q.low.Class != q.high.Class:
		return Query{}, fault.New(fault.InvalidType, "low is %s but high is %s; they must be of one kind", low.Value.Kind, high.Value.Kind)
	}
	return q, nil
}

// key reports false for NaN, which nothing equals.
func (b *Bound) key() (document.Key, bool, error) {
	if kind := b.Value.Kind; kind == document.List || kind == document.Map {
		return document.Key{}, false, fault.New(fault.InvalidType, "cannot search for %s; search by the path of a value inside it", kind)
	}
	key, ok := b.Value.Key()
	return key, ok, nil
}

func (q *Query) holds(key *document.Key) bool {
	low, high := key.Compare(&q.low), key.Compare(&q.high)
	return (low > 0 || low == 0 && q.lowSlot == 0) && (high < 0 || high == 0 && q.highSlot != 0)
}

// stretch is the entries of an index from one place up to another.
type stretch struct {
	index                    *index
	first, from, last, until int // positions in order, each with one in that leaf
}

// stretch returns the index entries that a query selects, if its path is indexed.
func (s *store) stretch(q *Query) (found stretch, indexed bool) {
	i := s.indexAt(string(q.path))
	if i < 0 {
		return stretch{}, false
	}
	if found = (stretch{index: s.indexes[i], last: -1}); len(found.index.order) > 0 {
		found.first, found.from = found.index.seek(q.low, q.lowSlot)
		found.last, found.until = found.index.seek(q.high, q.highSlot)
	}
	return found, true
}

// SearchCost returns about how many documents or entries a search reads.
func (g *Graph) SearchCost(part Part, q Query) int {
	s := g.store(part)
	if found, indexed := s.stretch(&q); indexed {
		return max(found.last-found.first+1, 0) * leafCapacity
	}
	return len(s.places) + len(s.heap)/16
}

// FindNodes returns the nodes that a query selects, ascending by number, in the
// context's arena. Without an index it reads every document.
func (g *Graph) FindNodes(ctx context.Context, q Query) ([]Node, error) {
	return g.nodeDocs.find(ctx, &q)
}

// FindEdges is FindNodes for edges, which come in the order of their slots.
func (g *Graph) FindEdges(ctx context.Context, q Query) ([]Edge, error) {
	slots, err := g.edgeDocs.find(ctx, &q)
	if err != nil {
		return nil, err
	}
	defer mem.Free(mem.Of(ctx), slots)
	return g.edgeIDs(ctx, slots)
}

func (s *store) find(ctx context.Context, q *Query) ([]uint32, error) {
	found, indexed := s.stretch(q)
	if !indexed {
		return collect(ctx, mem.Of(ctx), len(s.places), func(slot uint32) (uint32, bool) {
			key, ok := keyAt(&s.blobs, q.path, slot)
			return slot, ok && q.holds(&key)
		})
	}
	leaves, words := found.last-found.first+1, len(s.places)/64+1
	if leaves <= 2 || leaves*leafCapacity < min(words/16, grain) {
		var slots []uint32
		for i := range leaves {
			for _, e := range found.entries(i) {
				slots = append(slots, e.slot)
			}
		}
		slices.Sort(slots)
		return slots, nil
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	selected := mem.Make[uint64](scratch, words)
	err := par.Serial(ctx, leaves, 1, func(i, _ int) {
		for _, e := range found.entries(i) {
			selected[e.slot/64] |= 1 << (e.slot % 64)
		}
	})
	return members(mem.Of(ctx), selected), err
}

// entries returns what the stretch has of its leaf number i.
func (s stretch) entries(i int) []entry {
	l := &s.index.leaves[s.index.order[s.first+i]]
	from, until := 0, l.size
	if i == 0 {
		from = s.from
	}
	if s.first+i == s.last {
		until = s.until
	}
	return l.entries[from:max(from, until)]
}
