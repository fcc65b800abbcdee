package property

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/keymap"
	"macrame/property/document"
)

const noNode = keymap.NoRow

// AddNodes is PutNode for each row of a table whose ids are distinct. It
// borrows nothing from the columns.
func (g *Graph) AddNodes(ctx context.Context, ids *arrow.Chunked, fields []document.Column) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	distinct, ranks, err := g.internIDs(ctx, ids)
	if err != nil || ids.Len() == 0 {
		return err
	}
	rank := ranks[0]
	if err := checkNoNull("id", rank); err != nil {
		return err
	}
	if distinct.Len() < len(rank) {
		return firstRepeat(scratch, distinct, rank)
	}
	encoder, err := document.NewEncoder(scratch, fields, len(rank))
	if err != nil {
		return err
	}
	added := nodeBatch{graph: g}
	defer added.undoUnlessKept()
	nodes, err := added.findOrAdd(ctx, len(rank), func(row int) ID { return distinct.at(int(rank[row])) })
	if err == nil && (len(fields) > 0 || g.nodeDocs.live() > 0) {
		err = g.nodeDocs.putMany(ctx, nodes, g.nodes.slots.end, encoder.Stream)
	}
	if added.kept = err == nil; added.kept {
		g.tidy()
	}
	return err
}

// Resolve returns the distinct nodes that a column of ids names, in the
// context's arena. Nulls and unknown ids are left out.
func (g *Graph) Resolve(ctx context.Context, ids *arrow.Chunked) ([]Node, error) {
	scratch := mem.NewArena()
	defer scratch.Release()
	distinct, _, err := g.internIDs(mem.With(ctx, scratch), ids)
	if err != nil {
		return nil, err
	}
	return collect(ctx, mem.Of(ctx), distinct.Len(), func(i uint32) (Node, bool) { return g.nodes.find(distinct.at(int(i))) })
}

// distinctIDs reads a domain of integers or strings without copying.
type distinctIDs struct {
	*keymap.Domain
	texts column.ByteStrings
}

func (d *distinctIDs) at(i int) ID {
	if d.Kind() == keymap.KindText {
		text := d.texts.At(i)
		return Text(unsafe.String(unsafe.SliceData(text), len(text)))
	}
	return Int(d.Key(uint32(i)).Number)
}

// internIDs is keymap.Intern for ids that could be this graph's.
func (g *Graph) internIDs(ctx context.Context, columns ...*arrow.Chunked) (*distinctIDs, [][]uint32, error) {
	domain, ranks, err := keymap.Intern(ctx, columns...)
	distinct := &distinctIDs{Domain: domain}
	if err != nil || domain.Len() == 0 {
		return distinct, ranks, err
	}
	switch largest := domain.Key(uint32(domain.Len() - 1)); {
	case largest.Unsigned:
		return nil, nil, fault.New(fault.Overflow, "the id %s passes the largest of a property graph, %d", largest, math.MaxInt64)
	case largest.Kind == keymap.KindText:
		distinct.texts = column.ByteStringsOf(domain.Array())
	case largest.Kind != keymap.KindInteger:
		return nil, nil, fault.New(fault.InvalidType, "the ids of a property graph are integers or strings, not %s", domain.Array().DataType())
	}
	return distinct, ranks, g.nodes.checkKind(distinct.at(0))
}

func checkNoNull(role string, ranks []uint32) error {
	if row := slices.Index(ranks, keymap.NoRow); row >= 0 {
		return fault.New(fault.InvalidValue, "the %s of row %d is null; drop or fill such rows", role, row).With("row", row)
	}
	return nil
}

func firstRepeat(scratch *mem.Arena, distinct *distinctIDs, ranks []uint32) error {
	seen, row := mem.Make[bool](scratch, distinct.Len()), 0
	for ; !seen[ranks[row]]; row++ {
		seen[ranks[row]] = true
	}
	key, first := distinct.Key(ranks[row]), slices.Index(ranks, ranks[row])
	return fault.New(fault.DuplicateKey, "the id %s is in rows %d and %d; keep one of them", key, first, row).
		With("key", key.Value()).With("rows", []int{first, row})
}

// nodeBatch adds nodes so that they can be taken back.
type nodeBatch struct {
	graph  *Graph
	before slots
	added  int
	kept   bool
}

// findOrAdd returns the nodes of n distinct ids of one kind, in the context's arena.
func (b *nodeBatch) findOrAdd(ctx context.Context, n int, idAt func(i int) ID) ([]Node, error) {
	d, nodes := &b.graph.nodes, mem.Raw[Node](mem.Of(ctx), n)
	type lack struct{ nodes, textBytes int }
	lacks := make([]lack, par.Blocks(n, grain))
	err := par.Try(ctx, n, grain, func(_, lo, hi int) error {
		var missing lack
		for i := lo; i < hi; i++ {
			id := idAt(i)
			node, found := d.find(id)
			if nodes[i] = node; !found {
				if err := d.admit(id, 0); err != nil {
					return err
				}
				nodes[i], missing = noNode, lack{missing.nodes + 1, missing.textBytes + len(id.text)}
			}
		}
		lacks[lo/grain] = missing
		return nil
	})
	var total lack
	for _, missing := range lacks {
		total = lack{total.nodes + missing.nodes, total.textBytes + missing.textBytes}
	}
	if err == nil && total.nodes > 0 {
		err = d.admit(idAt(0), total.nodes-1)
	}
	if err != nil || total.nodes == 0 {
		return nodes, err
	}
	b.graph.reserveNodes(total.nodes, idAt(0).isText, total.textBytes)
	b.before = d.slots
	return nodes, par.Serial(ctx, n, grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if nodes[i] == noNode {
				nodes[i] = d.add(idAt(i))
				b.added++
			}
		}
	})
}

func (b *nodeBatch) undoUnlessKept() {
	if b.kept || b.added == 0 {
		return
	}
	for i := range b.added {
		b.graph.nodes.erase(b.before.peek(i))
	}
	b.graph.nodes.slots = b.before
}
