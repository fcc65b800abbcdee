package ledger

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
	"macrame/link/gather"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// edgeSet collects edges. Their ends are places. Their types are the file's
// numbers less one, which makes none keymap.NoRow.
type edgeSet struct {
	sources, targets, types []uint32
	weights                 []float64
	from, to                []int64
	properties              textColumn
	recorded                *[2][]int64 // from and to, of a history only
	inFileOrder             bool
}

func newEdgeSet(arena *mem.Arena, capacity int) *edgeSet {
	s := &edgeSet{properties: textColumn{arena: arena}}
	s.grow(max(capacity, 1)) // never nil, which a graph reads as absent
	return s
}

func (s *edgeSet) len() int { return len(s.sources) }

func (s *edgeSet) reset() {
	*s = s.slice(0, 0)
	s.properties.reset()
}

func (s *edgeSet) grow(extra int) {
	arena := s.properties.arena
	s.sources, s.targets, s.types = mem.Grow(arena, s.sources, extra), mem.Grow(arena, s.targets, extra), mem.Grow(arena, s.types, extra)
	s.weights, s.from, s.to = mem.Grow(arena, s.weights, extra), mem.Grow(arena, s.from, extra), mem.Grow(arena, s.to, extra)
}

// add returns what the edge adds to the graph's EstimatedBytes, its type apart.
func (s *edgeSet) add(source, target uint32, r *block.Record, properties []byte) (cost int) {
	if s.len() == cap(s.sources) {
		s.grow(1)
	}
	cost = subgraph.EdgeBytes + s.properties.setOptional(s.len(), properties)
	s.sources, s.targets, s.types = append(s.sources, source), append(s.targets, target), append(s.types, r.C-1)
	s.weights, s.from, s.to = append(s.weights, math.Float64frombits(r.Value)), append(s.from, r.From), append(s.to, r.To)
	return cost
}

// addRows is add for many edges, whose ends stay the file's numbers.
func (s *edgeSet) addRows(run block.Run, rows []int32) {
	at, n := s.len(), len(rows)
	s.grow(n)
	*s = s.slice(0, at+n)
	// Two loops, since six columns at once do not fit the registers.
	records, sources, targets, types := run.Records, s.sources[at:][:n], s.targets[at:][:n], s.types[at:][:n]
	for i, row := range rows {
		r := &records[row]
		sources[i], targets[i], types[i] = r.A, r.B, r.C-1
	}
	weights, from, to := s.weights[at:][:n], s.from[at:][:n], s.to[at:][:n]
	for i, row := range rows {
		r := &records[row]
		weights[i], from[i], to[i] = math.Float64frombits(r.Value), r.From, r.To
	}
	for i := 0; i < n && len(run.Offsets) > 0; i++ {
		s.properties.setOptional(at+i, run.Payload(int(rows[i])))
	}
}

// slice returns the edges [lo, hi), which may reach into the room past the end.
func (s *edgeSet) slice(lo, hi int) edgeSet {
	return edgeSet{
		sources: s.sources[lo:hi], targets: s.targets[lo:hi], types: s.types[lo:hi],
		weights: s.weights[lo:hi], from: s.from[lo:hi], to: s.to[lo:hi], properties: s.properties,
	}
}

// claim appends the properties of part, and returns room for its other columns.
func (s *edgeSet) claim(part *edgeSet) edgeSet {
	at := s.len()
	for row := 0; row < len(part.properties.offsets)-1; row++ {
		s.properties.setOptional(at+row, part.properties.at(row))
	}
	*s = s.slice(0, at+part.len())
	return s.slice(at, s.len())
}

func (s *edgeSet) copyFrom(part *edgeSet) {
	copy(s.sources, part.sources)
	copy(s.targets, part.targets)
	copy(s.types, part.types)
	copy(s.weights, part.weights)
	copy(s.from, part.from)
	copy(s.to, part.to)
}

// shrink moves the edges out of room that is far too large.
func (s *edgeSet) shrink() {
	small := newEdgeSet(s.properties.arena, s.len()).slice(0, s.len())
	small.copyFrom(s)
	small.properties = s.properties
	*s = small
}

// graph returns the graph of the edges, in (source, target, type) order. It
// works in the arena of ctx, and the graph holds what it needs in owner.
func (s *edgeSet) graph(ctx context.Context, owner *mem.Arena, view *store.View, ids *idColumn, nodeAttributes []subgraph.Attribute) (*subgraph.Graph, error) {
	domain, nodes, err := ids.intern(ctx, nodeAttributes)
	if err != nil {
		return nil, err
	}
	e := subgraph.Edges{Sources: s.sources, Targets: s.targets, Weights: s.weights, TypeCodes: s.types, ValidFrom: s.from, ValidTo: s.to}
	nodesAscend := slices.IsSorted(nodes)
	if !nodesAscend {
		if err := cmp.Or(renumber(ctx, e.Sources, nodes), renumber(ctx, e.Targets, nodes)); err != nil {
			return nil, err
		}
	}
	var typesAscend bool
	if e.Types, typesAscend, err = internTypes(ctx, view, e.TypeCodes); err != nil {
		return nil, err
	}
	if s.recorded != nil {
		e.Attributes = []subgraph.Attribute{
			{Name: "recorded_from", Values: subgraph.TimeColumn(ctx, s.recorded[0])},
			{Name: "recorded_to", Values: subgraph.TimeColumn(ctx, s.recorded[1])},
		}
	}
	e.Attributes = s.properties.appendOptional(e.Attributes, s.len())
	if !s.inFileOrder || !nodesAscend || !typesAscend {
		if err := s.sort(ctx, &e); err != nil {
			return nil, err
		}
	}
	return subgraph.FromCodes(mem.With(ctx, owner), domain, e, nodeAttributes...)
}

func renumber(ctx context.Context, values, numbers []uint32) error {
	return order.Fill(ctx, len(values), func(lo, hi int) {
		for i, value := range values[lo:hi] {
			values[lo+i] = numbers[value]
		}
	})
}

// internTypes turns an edgeSet's types into ranks among the names in use, and
// reports whether that keeps their order.
func internTypes(ctx context.Context, view *store.View, types []uint32) (_ *keymap.Domain, ascend bool, err error) {
	ranks, names := make([]uint32, view.Head.Types+1), textColumn{} // by the file's number
	for i := 0; i < len(types) && view.Head.Types > 0; i++ {
		if types[i]+1 > view.Head.Types {
			return nil, false, view.Damaged("an edge has an unknown type")
		}
		ranks[types[i]+1] = 1
	}
	var used []uint32
	for number := uint32(1); number <= view.Head.Types; number++ {
		if ranks[number] > 0 {
			l, err := readLabel(ctx, view, typeNames, number)
			if err != nil {
				return nil, false, err
			}
			names.set(len(used), []byte(l.name))
			used = append(used, number)
		}
	}
	domain, codes, err := keymap.Intern(ctx, column.Chunked(names.array(arrow.BinaryTypes.String, len(used))))
	if err != nil || len(used) == 0 {
		return domain, true, err
	}
	ranks[0] = keymap.NoRow
	for i, number := range used {
		ranks[number] = codes[0][i]
	}
	return domain, slices.IsSorted(codes[0]), order.Fill(ctx, len(types), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			types[i] = ranks[types[i]+1]
		}
	})
}

// sort orders edges by source, target, type (none first), recorded time and start.
func (s *edgeSet) sort(ctx context.Context, e *subgraph.Edges) error {
	tie := func(i, j uint32) int {
		byType := cmp.Compare(e.TypeCodes[i]+1, e.TypeCodes[j]+1)
		if byType == 0 && s.recorded != nil {
			byType = cmp.Compare(s.recorded[0][i], s.recorded[0][j])
		}
		return cmp.Or(byType, cmp.Compare(e.ValidFrom[i], e.ValidFrom[j]))
	}
	if sorted, err := order.IsSorted(ctx, e.Sources, e.Targets, tie); sorted || err != nil {
		return err
	}
	pairs, err := order.ByPair(ctx, e.Sources, e.Targets, tie)
	if err != nil {
		return err
	}
	err = order.Fill(ctx, s.len(), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			e.Sources[i], e.Targets[i] = uint32(pairs.Keys[i]>>32), uint32(pairs.Keys[i])
		}
	})
	mem.Free(mem.Of(ctx), pairs.Keys)
	return cmp.Or(err, permute(ctx, &e.TypeCodes, pairs.Rows), permute(ctx, &e.Weights, pairs.Rows),
		permute(ctx, &e.ValidFrom, pairs.Rows), permute(ctx, &e.ValidTo, pairs.Rows), takeAttributes(ctx, e.Attributes, pairs.Rows))
}

func permute[T any](ctx context.Context, values *[]T, rows []uint32) error {
	permuted, err := gather.Slice(ctx, *values, rows)
	mem.Free(mem.Of(ctx), *values)
	*values = permuted
	return err
}
