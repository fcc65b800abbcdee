package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
)

// edgeGrain is how many rows a worker takes at a time; as records they fit its cache.
const edgeGrain = 4096

// edgeBatch is checked rows of edges. A nil column is absent.
type edgeBatch struct {
	ends      idList
	typeNames [][]byte
	// Places in ends and typeNames (keymap.NoRow for no type), which apply turns
	// into the file's numbers.
	sources, targets, types []uint32

	weights           []float64
	from, to          []int64
	forever, anyStart bool
	properties        *arrow.Chunked
	conflict          Conflict

	nodes   []uint32        // the number of each of ends
	retired map[uint32]bool // those of them that are
	sorted  order.Pairs
	texts   cells // properties, in sorted order
}

func (b *edgeBatch) end(row uint32) int64 {
	switch {
	case b.forever:
		return Forever
	case b.to == nil:
		return UntilNextChange
	}
	return endOrForever(b.to[row])
}

func (b *edgeBatch) apply(ctx context.Context, w *writing) (err error) {
	if err := b.numberEnds(ctx, w); err != nil {
		return err
	}
	if err := b.numberTypes(ctx, w); err != nil {
		return err
	}
	b.sorted, err = order.ByPair(ctx, b.sources, b.targets, func(i, j uint32) int {
		if b.types != nil && b.types[i] != b.types[j] {
			return cmp.Compare(b.types[i], b.types[j])
		}
		return cmp.Compare(b.from[i], b.from[j])
	})
	if err != nil {
		return err
	}
	mem.Free(mem.Of(ctx), b.sources)
	mem.Free(mem.Of(ctx), b.targets)
	if b.texts, err = takeCells(ctx, b.properties, b.sorted.Rows); err != nil {
		return err
	}
	return b.resolve(ctx, w)
}

func (b *edgeBatch) numberEnds(ctx context.Context, w *writing) (err error) {
	if b.nodes, err = w.numberNodes(ctx, b.ends); err != nil {
		return err
	}
	if b.retired, err = w.createMissing(ctx, b.ends, b.nodes); err != nil || w.view.Head.Nodes == 0 {
		return err // the first ids of a file are numbered by their places
	}
	return order.Fill(ctx, len(b.sources), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			b.sources[i], b.targets[i] = b.nodes[b.sources[i]], b.nodes[b.targets[i]]
		}
	})
}

func (b *edgeBatch) numberTypes(ctx context.Context, w *writing) error {
	if b.types == nil {
		return nil
	}
	// The empty name sorts first, and is no type.
	names, numbers := b.typeNames, []uint32(nil)
	if len(names) > 0 && len(names[0]) == 0 {
		names, numbers = names[1:], []uint32{0}
	}
	named, fresh, err := w.number(ctx, typeNames, names)
	if err != nil {
		return err
	}
	for _, i := range fresh {
		w.addLabel(typeNames, label{number: named[i], name: string(names[i])})
	}
	numbers = append(numbers, named...)
	return order.Fill(ctx, len(b.types), func(lo, hi int) {
		for i, place := range b.types[lo:hi] {
			if b.types[lo+i] = 0; place != keymap.NoRow {
				b.types[lo+i] = numbers[place]
			}
		}
	})
}

// resolve records how the sorted rows change what is believed.
func (b *edgeBatch) resolve(ctx context.Context, w *writing) error {
	n := len(b.sorted.Rows)
	// Each part writes where its rows stand, and usually fills just that.
	records := mem.Raw[block.Record](w.arena, n)
	parts := make([]recorder, par.Blocks(n, edgeGrain))
	ctx, workers := par.Fix(ctx)
	resolvers := make([]*edgeResolver, min(workers, len(parts)))
	meter := progress.Start(ctx, n)
	err := par.Try(ctx, n, edgeGrain, func(worker, lo, hi int) error {
		if resolvers[worker] == nil {
			resolvers[worker] = &edgeResolver{edgeBatch: b, w: w, cursor: w.cursor(store.BySource)}
		}
		out := &parts[lo/edgeGrain]
		lo, hi = b.sorted.Boundary(lo), b.sorted.Boundary(hi)
		*out = *w.recorder(store.BySource)
		out.run.Records = records[lo:lo:hi]
		defer meter.Add(hi - lo)
		return resolvers[worker].resolve(ctx, lo, hi, out)
	})
	if err != nil {
		return err
	}
	runs := make([]block.Run, len(parts))
	for i := range parts {
		runs[i] = parts[i].run
		w.receipt.add(parts[i].Receipt)
	}
	w.add(store.BySource, block.Join(w.arena, records, runs))
	return ctx.Err()
}

// edgeResolver is one worker's state.
type edgeResolver struct {
	*edgeBatch
	w        *writing
	cursor   *cursor
	editor   propertyEditor
	claims   block.Run // the rows at hand
	rows     []uint32  // and their numbers
	before   []version
	timeline timeline
}

func (r *edgeResolver) resolve(ctx context.Context, lo, hi int, out *recorder) error {
	if err := r.gather(lo, hi); err != nil {
		return err
	}
	claims := r.claims.Records
	for lo, hi := 0, 0; lo < len(claims); lo = hi {
		first := &claims[lo]
		for hi++; hi < len(claims) && claims[hi].SameSubject(&first.Key); {
			hi++
		}
		isNew := r.w.view.Head.Edges == 0 || r.w.isNew(first.A) || r.w.isNew(first.B)
		if isNew && hi-lo == 1 && r.retired == nil {
			if first.To == UntilNextChange {
				first.To = Forever
			}
			out.run.Add(*first, r.claims.Payload(lo))
			out.Written++
		} else if err := r.resolveEdge(ctx, lo, hi, isNew, out); err != nil {
			return err
		}
	}
	return nil
}

// gather reads the sorted rows [lo, hi) a column at a time, which keeps many
// cache misses in flight.
func (r *edgeResolver) gather(lo, hi int) error {
	r.rows = r.sorted.Rows[lo:hi]
	r.claims.Reset()
	claims := slices.Grow(r.claims.Records, hi-lo)[:hi-lo]
	blank := block.Record{Branch: r.w.branch.number, Stamp: r.w.stamp, Value: math.Float64bits(1)}
	for i, pair := range r.sorted.Keys[lo:hi] {
		claims[i] = blank
		claims[i].A, claims[i].B = uint32(pair>>32), uint32(pair)
	}
	for i, row := range r.rows {
		claims[i].From, claims[i].To = r.from[row], r.end(row)
	}
	for i := 0; r.weights != nil && i < len(claims); i++ {
		claims[i].Value = math.Float64bits(r.weights[r.rows[i]] + 0) // adding zero clears the sign of -0
	}
	for i := 0; r.types != nil && i < len(claims); i++ {
		claims[i].C = r.types[r.rows[i]]
	}
	if r.claims.Records = claims; r.properties == nil {
		return nil
	}
	r.claims.Offsets = append(r.claims.Offsets, 0)
	for i, row := range r.rows {
		var err error
		if r.claims.Heap, err = r.editor.appendChecked(r.claims.Heap, r.texts.at(lo+i)); err != nil {
			return fmt.Errorf("the properties in row %d: %w", row, err)
		}
		r.claims.Offsets = append(r.claims.Offsets, uint64(len(r.claims.Heap)))
	}
	return nil
}

// resolveEdge applies the claims [lo, hi), which are all about one edge.
func (r *edgeResolver) resolveEdge(ctx context.Context, lo, hi int, isNew bool, out *recorder) (err error) {
	claims := r.claims.Records
	edge := &claims[lo].Key
	if r.before = r.before[:0]; !isNew {
		until := claims[hi-1].From + 1
		for _, c := range claims[lo:hi] {
			until = max(until, c.To)
		}
		if r.before, err = r.cursor.load(ctx, edge, edge.From, until, r.before); err != nil {
			return err
		}
	}
	r.timeline.reset(r.before)
	var said values
	c := claim{revise: func(*values) values { return said }, anyStart: r.anyStart, conflict: r.conflict}
	unchanged := 0
	for i := lo; i < hi; i++ {
		previous, previousEnd := said, c.to
		said, c.from, c.to = values{claims[i].Value, r.claims.Payload(i)}, claims[i].From, claims[i].To
		switch repeats := i > lo && claims[i-1].From == c.from; {
		case repeats && (previousEnd != c.to || !previous.equal(&said)):
			return contradiction(fmt.Sprintf("the edge from %v to %v", r.key(edge.A), r.key(edge.B)), c.from, r.rows[i-1], r.rows[i])
		case repeats || !r.timeline.assert(&c):
			unchanged++
		}
		if i%rowGrain == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if !out.record(edge, r.before, r.timeline.versions()) {
		out.Unchanged += hi - lo
		return nil
	}
	out.Unchanged += unchanged
	for _, node := range [...]uint32{edge.A, edge.B} {
		if r.retired[node] {
			return errRetired(r.key(node))
		}
	}
	return nil
}

// key returns the id of a node of the batch, for an error.
func (b *edgeBatch) key(node uint32) keymap.Key {
	return keyOf(b.ends.kind, b.ends.ids[slices.Index(b.nodes, node)])
}
