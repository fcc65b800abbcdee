package ledger

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/zeebo/xxh3"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// annotationChunk is how many annotations one commit stores.
const annotationChunk = 1 << 15

// annotationKey returns the key of a label's annotations, but for the node in
// C: the 128-bit hash of the label, seeded with the branch, in A, B and From.
func (db *Database) annotationKey(label string) block.Key {
	hash := xxh3.HashString128Seed(label, uint64(db.branch.number))
	return block.Key{A: uint32(hash.Hi >> 32), B: uint32(hash.Hi), From: int64(hash.Lo >> 2)}
}

// Annotate stores one derived value, any bytes, for each of distinct ids under
// a label of this branch, in place of the last. Annotations are outside the
// history. It commits in chunks, between which other writers get their turn,
// and a failure after the first is fault.BulkInterrupted.
func (db *Database) Annotate(ctx context.Context, label string, ids, values *arrow.Chunked) (written int, err error) {
	if err := errors.Join(db.refuseWithin("annotating"), checkColumn("values", values, ids.Len(), binaryTypes...)); err != nil {
		return 0, err
	}
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	nodes, err := db.findDistinct(ctx, ids)
	if err != nil {
		return 0, err
	}
	rows, err := order.ByKey(ctx, nodes)
	if err != nil {
		return 0, err
	}
	texts, err := takeCells(ctx, values, rows)
	if err != nil {
		return 0, err
	}
	record := block.Record{Key: db.annotationKey(label), To: block.Open}
	var run block.Run
	for chunk := range slices.Chunk(rows, annotationChunk) {
		run.Reset()
		for i, row := range chunk {
			record.C = nodes[row]
			run.Add(record, texts.at(written+i))
		}
		if err := db.annotate(ctx, run); err != nil {
			return written, interrupted(err, written, len(rows))
		}
		written += len(chunk)
	}
	return written, nil
}

func interrupted(err error, written, total int) error {
	if written == 0 || errors.Is(err, context.Canceled) {
		return err
	}
	return fault.New(fault.BulkInterrupted, "%d of %d annotations were written, and then: %v; write them all again", written, total, err).With("written", written)
}

// findDistinct returns the node of each row.
func (db *Database) findDistinct(ctx context.Context, ids *arrow.Chunked) (nodes []uint32, err error) {
	list, places, err := internIDs(ctx, []string{"id"}, ids)
	if err != nil {
		return nil, err
	}
	if len(list.ids) < ids.Len() {
		return nil, fault.New(fault.InvalidValue, "an id has more than one value")
	}
	err = db.read(ctx, func(view *store.View) error {
		nodes, err = findNodes(ctx, view, list)
		return err
	})
	if err != nil {
		return nil, err
	}
	if place := slices.Index(nodes, keymap.NoRow); place >= 0 {
		id := keyOf(list.kind, list.ids[place])
		return nil, fault.New(fault.NodeNotFound, "the database has no concept %v to annotate", id).With("node", id.Value())
	}
	return places[0], renumber(ctx, places[0], nodes)
}

func (db *Database) annotate(ctx context.Context, run block.Run) error {
	w, err := db.store.Write(ctx, db.store.Timeout)
	if err != nil {
		return err
	}
	defer w.End()
	return w.Annotate(ctx, run)
}

// Annotations returns a graph without edges of the nodes that have a value
// under a label. The values are its PropertiesAttribute.
func (db *Database) Annotations(ctx context.Context, label string) (*subgraph.Graph, error) {
	key := db.annotationKey(label)
	return db.readGraph(ctx, Query{}, func(scratch context.Context, r *reading) (*subgraph.Graph, error) {
		arena := mem.Of(scratch)
		ids, values, concepts := newIDColumn(arena, r.view), textColumn{arena: arena}, r.cursor(store.Nodes)
		err := r.cursor(store.Annotations).Scan(scratch, block.Start(key.A, key.B, 0), block.End(key.A, key.B, math.MaxUint32), func(run block.Run) error {
			for i, record := range run.Records {
				if record.From != key.From {
					continue
				}
				id, err := concepts.idOf(scratch, r.view, record.C)
				if err != nil {
					return err
				}
				values.set(ids.count, run.Payload(i))
				ids.add(id)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		return newEdgeSet(arena, 0).graph(scratch, mem.Of(ctx), r.view, &ids, values.appendOptional(nil, ids.count))
	})
}
