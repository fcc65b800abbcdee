package property

import (
	"cmp"
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/gather"
	"macrame/link/group"
	"macrame/link/keymap"
	"macrame/property/document"
)

// EdgeColumns is a table of edges to add.
type EdgeColumns struct {
	Sources, Targets *arrow.Chunked
	Labels           *arrow.Chunked // strings, or nil to give every edge Label
	Label            string
	Fields           []document.Column
}

// AddEdges is Link for each row of a table, except that missing ends are added
// in the order of their ids. It returns the ids of the edges in the context's
// arena, and borrows nothing from the columns.
func (g *Graph) AddEdges(ctx context.Context, table EdgeColumns) ([]Edge, error) {
	n := table.Sources.Len()
	if table.Targets.Len() != n || table.Labels != nil && table.Labels.Len() != n {
		return nil, fault.New(fault.InvalidValue, "each column of the edges must have %d values", n)
	}
	if err := g.admitEdges(n); err != nil || n == 0 {
		return nil, err
	}
	ids, scratch := mem.Raw[Edge](mem.Of(ctx), n), mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	distinct, ends, err := g.internIDs(ctx, table.Sources, table.Targets)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkNoNull("source", ends[0]), checkNoNull("target", ends[1])); err != nil {
		return nil, err
	}
	var documents stream
	if len(table.Fields) > 0 {
		encoder, err := document.NewEncoder(scratch, table.Fields, n)
		if err != nil {
			return nil, err
		}
		documents = encoder.Stream
	}

	batch := edgeBatch{ends: [2][]uint32(ends), slots: mem.Raw[uint32](scratch, n), slotEnd: g.edgeSlots.endAfter(n)}
	if err := g.foresee(ctx, batch.slots, ids); err != nil {
		return nil, err
	}
	var named []Label
	defer func() {
		for _, label := range named {
			g.labels.dropIfUnused(label)
		}
	}()
	if batch.labels, err = g.nameLabels(ctx, table, &named); err != nil {
		return nil, err
	}
	added := nodeBatch{graph: g}
	defer added.undoUnlessKept()
	if batch.nodes, err = added.findOrAdd(ctx, distinct.Len(), distinct.at); err != nil {
		return nil, err
	}
	if err := g.connect(ctx, batch, documents); err != nil {
		return nil, err
	}
	added.kept = true
	g.edgeSlots.skip(n)
	g.tidy()
	return ids, nil
}

// foresee fills in the slots and ids that the next edges will get.
func (g *Graph) foresee(ctx context.Context, slots []uint32, ids []Edge) error {
	if err := extendInSteps(ctx, g.arena, &g.edges, g.edgeSlots.endAfter(len(slots))); err != nil {
		return err
	}
	return par.For(ctx, len(slots), grain, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			slots[row] = g.edgeSlots.peek(row)
			ids[row] = g.edgeID(slots[row])
		}
	})
}

// nameLabels returns the label of each row, or one for all. It adds the labels
// that are new, and lists them in named.
func (g *Graph) nameLabels(ctx context.Context, table EdgeColumns, named *[]Label) ([]Label, error) {
	names, ranks, err := labelNames(ctx, table)
	if err != nil {
		return nil, err
	}
	numbers := make([]Label, len(names))
	for i, name := range names {
		if numbers[i] = g.labels.byName[name]; numbers[i] != AnyLabel {
			continue
		}
		if numbers[i], err = g.labels.next(name); err != nil {
			return nil, err
		}
		g.labels.add(name, numbers[i])
		*named = append(*named, numbers[i])
	}
	if len(names) == 1 {
		return numbers, nil
	}
	return gather.Slice(ctx, numbers, ranks)
}

func labelNames(ctx context.Context, table EdgeColumns) (names []string, ranks []uint32, err error) {
	if table.Labels == nil {
		return []string{table.Label}, nil, nil
	}
	domain, codes, err := keymap.Intern(ctx, table.Labels)
	if err == nil {
		err = checkNoNull("label", codes[0])
	}
	if err != nil {
		return nil, nil, err
	}
	if domain.Kind() != keymap.KindText {
		return nil, nil, fault.New(fault.InvalidType, "labels must be strings, not %s", table.Labels.DataType())
	}
	// One name past the limit is enough for the refusal.
	for i := range min(domain.Len(), MaxLabels+1) {
		names = append(names, domain.Key(uint32(i)).Data)
	}
	return names, codes[0], nil
}

// connect fills the batch's empty slots with its edges and their documents, if
// there are any. It changes everything or nothing.
func (g *Graph) connect(ctx context.Context, batch edgeBatch, documents stream) error {
	sorted, err := batch.byLabel(ctx, len(g.labels.names))
	if err != nil {
		return err
	}
	extend(g.arena, &g.edges, batch.slotEnd)
	stagings, done := make([]staging, len(g.planes)), false
	for i := range stagings {
		stagings[i].plane = &g.planes[i]
		defer func() { stagings[i].finish(done) }()
		if err := stagings[i].stage(ctx, &sorted, Direction(i)); err != nil {
			return err
		}
	}
	if documents != nil {
		if err := g.edgeDocs.putMany(ctx, batch.slots, batch.slotEnd, documents); err != nil {
			return err
		}
	}
	done = true
	for _, added := range stagings[Out].growths {
		g.labels.edges[added.label] += int(added.count)
	}
	g.edgeCount += len(batch.slots)
	return par.For(context.WithoutCancel(ctx), len(batch.slots), grain, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			edge := &g.edges[batch.slots[row]]
			edge.source, edge.label = batch.nodes[batch.ends[Out][row]], batch.labels[min(row, len(batch.labels)-1)]
		}
	})
}

// byLabel returns the batch with the edges of each label next to each other.
func (b edgeBatch) byLabel(ctx context.Context, labelEnd int) (edgeBatch, error) {
	if len(b.labels) == 1 {
		return b, nil
	}
	arena, n := mem.Of(ctx), len(b.slots)
	keys := mem.Raw[uint32](arena, n)
	for row, label := range b.labels {
		keys[row] = uint32(label)
	}
	_, rows, err := group.ByKey(ctx, keys, labelEnd)
	if err != nil {
		return b, err
	}
	defer mem.Free(arena, rows)
	mem.Free(arena, keys)
	return b, cmp.Or(reorder(ctx, &b.ends[Out], rows), reorder(ctx, &b.ends[In], rows), reorder(ctx, &b.slots, rows), reorder(ctx, &b.labels, rows))
}

// reorder points values at a copy in the order of rows.
func reorder[T any](ctx context.Context, values *[]T, rows []uint32) (err error) {
	*values, err = gather.Slice(ctx, *values, rows)
	return err
}
