package ledger

import (
	"cmp"
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/order"
	"macrame/link/gather"
	"macrame/link/keymap"
	"macrame/property/document"
	"macrame/subgraph"
)

// DiffOptions say what, beside its ends and type, makes an edge the same.
type DiffOptions struct {
	Weight, ValidFrom, ValidTo bool
	// Further, if set, is a binary column of more to compare: a document for
	// each edge of the first graph, then for each of the second.
	Further *arrow.Chunked
}

// Difference is a table of edges that differ, in (source, target, type) order.
type Difference struct {
	Sources, Targets, Types arrow.Array // Types is nil if neither graph has any
	// The edge's number in each graph. An added edge has keymap.NoRow before,
	// and a removed one after.
	Before, After []uint32
}

// Diff compares the edges of any two graphs as multisets. Among those with the
// same source, target and type, equal ones cancel. The rest are paired, in
// order of time and weight, as changed, and those left over were added or removed.
func Diff(ctx context.Context, before, after *subgraph.Graph, options DiffOptions) (d Difference, err error) {
	if before.Directed() != after.Directed() {
		return d, fault.New(fault.InvalidValue, "one graph is directed and the other is not; call undirected() on it")
	}
	n := before.EdgeCount() + after.EdgeCount()
	if n > keymap.MaxRows {
		return d, fault.New(fault.Limit, "the graphs have more than %d edges together", keymap.MaxRows)
	}
	if err := checkColumn("further", options.Further, n, binaryTypes...); err != nil {
		return d, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	u := &union{DiffOptions: options, edges: [2]subgraph.Edges{before.Edges(), after.Edges()}, split: uint32(before.EdgeCount())}
	if err := u.number(mem.With(ctx, scratch), before, after); err != nil {
		return d, err
	}
	sorted, err := order.ByPair(mem.With(ctx, scratch), u.sources, u.targets, func(i, j uint32) int {
		return cmp.Or(cmp.Compare(u.types[i]+1, u.types[j]+1), u.compare(i, j))
	})
	if err != nil {
		return d, err
	}
	m := matching{union: u, arena: mem.Of(ctx)}
	for lo, hi := 0, 0; lo < n; lo = hi {
		for hi++; hi < n && sorted.Keys[hi] == sorted.Keys[lo] && u.types[sorted.Rows[hi]] == u.types[sorted.Rows[lo]]; {
			hi++
		}
		if m.match(sorted.Rows[lo:hi]); hi/rowGrain > lo/rowGrain && ctx.Err() != nil {
			return d, ctx.Err()
		}
	}
	return m.difference(ctx, scratch)
}

// union is the edges of both graphs, the first's first, numbered alike.
type union struct {
	DiffOptions
	edges                   [2]subgraph.Edges
	split                   uint32
	ids, typeNames          *keymap.Domain
	sources, targets, types []uint32
	further                 cells
}

func (u *union) number(ctx context.Context, graphs ...*subgraph.Graph) (err error) {
	var nodes, ranks [][]uint32
	if u.ids, nodes, err = internDomains(ctx, graphs[0].IDs(), graphs[1].IDs()); err != nil {
		return err
	}
	if u.typeNames, ranks, err = internDomains(ctx, u.edges[0].Types, u.edges[1].Types); err != nil {
		return err
	}
	arena, n := mem.Of(ctx), graphs[0].EdgeCount()+graphs[1].EdgeCount()
	u.sources, u.targets, u.types = mem.Raw[uint32](arena, n), mem.Raw[uint32](arena, n), mem.Raw[uint32](arena, n)
	rows := mem.Raw[uint32](arena, n)
	for side, g := range graphs {
		sources, targets, err := g.EdgeList(ctx)
		if err != nil {
			return err
		}
		first, codes := side*int(u.split), u.edges[side].TypeCodes
		err = order.Fill(ctx, len(sources), func(lo, hi int) {
			for edge := lo; edge < hi; edge++ {
				source, target, row := nodes[side][sources[edge]], nodes[side][targets[edge]], first+edge
				if source > target && !g.Directed() {
					source, target = target, source
				}
				u.sources[row], u.targets[row], u.types[row], rows[row] = source, target, keymap.NoRow, uint32(row)
				if codes != nil && codes[edge] != keymap.NoRow {
					u.types[row] = ranks[side][codes[edge]]
				}
			}
		})
		if err != nil {
			return err
		}
	}
	u.further, err = takeCells(ctx, u.Further, rows)
	return err
}

// internDomains reads a nil or empty domain as one of no kind.
func internDomains(ctx context.Context, domains ...*keymap.Domain) (*keymap.Domain, [][]uint32, error) {
	columns := make([]*arrow.Chunked, len(domains))
	for i, domain := range domains {
		if columns[i] = arrow.NewChunked(arrow.Null, nil); domain != nil && domain.Len() > 0 {
			columns[i] = column.Chunked(domain.Array())
		}
	}
	return keymap.Intern(ctx, columns...)
}

// values returns what is compared of an edge, and defaults for the rest.
func (u *union) values(row uint32) (valid Interval, weight float64) {
	edges := &u.edges[0]
	if row >= u.split {
		edges, row = &u.edges[1], row-u.split
	}
	valid, weight = Interval{Always, Forever}, 1
	if u.ValidFrom && edges.ValidFrom != nil {
		valid.From = edges.ValidFrom[row]
	}
	if u.ValidTo && edges.ValidTo != nil {
		valid.To = edges.ValidTo[row]
	}
	if u.Weight && edges.Weights != nil {
		weight = edges.Weights[row]
	}
	return valid, weight
}

func (u *union) compare(i, j uint32) int {
	a, aWeight := u.values(i)
	b, bWeight := u.values(j)
	if c := cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(aWeight, bWeight)); c != 0 {
		return c
	}
	return document.Compare(u.further.at(int(i)), u.further.at(int(j)))
}

type matching struct {
	*union
	arena               *mem.Arena
	removed, added      []uint32 // of the group at hand
	before, after, rows []uint32
}

// match takes the sorted rows of one source, target and type. Of equal rows the
// first graph's come first, so each of the second's cancels the latest one left.
func (m *matching) match(rows []uint32) {
	m.removed, m.added = m.removed[:0], m.added[:0]
	for _, row := range rows {
		switch last := len(m.removed) - 1; {
		case row < m.split:
			m.removed = append(m.removed, row)
		case last >= 0 && m.compare(m.removed[last], row) == 0:
			m.removed = m.removed[:last]
		default:
			m.added = append(m.added, row-m.split)
		}
	}
	for i := range max(len(m.removed), len(m.added)) {
		m.before, m.after = mem.Append(m.arena, m.before, rowOrNone(m.removed, i)), mem.Append(m.arena, m.after, rowOrNone(m.added, i))
		m.rows = append(m.rows, rows[0])
	}
}

func rowOrNone(rows []uint32, i int) uint32 {
	if i < len(rows) {
		return rows[i]
	}
	return keymap.NoRow
}

func (m *matching) difference(ctx context.Context, scratch *mem.Arena) (d Difference, err error) {
	name := func(domain *keymap.Domain, numbers []uint32) (names arrow.Array) {
		if err == nil {
			numbers, err = gather.Slice(mem.With(ctx, scratch), numbers, m.rows)
		}
		if err == nil {
			names, err = gather.Take(ctx, column.Chunked(domain.Array()), numbers)
		}
		return names
	}
	d = Difference{Sources: name(m.ids, m.sources), Targets: name(m.ids, m.targets), Before: m.before, After: m.after}
	if m.edges[0].Types != nil || m.edges[1].Types != nil {
		d.Types = name(m.typeNames, m.types)
	}
	return d, err
}
