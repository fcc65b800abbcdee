package ledger

import (
	"context"
	"math"

	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/link/keymap"
	"macrame/subgraph"
)

// History returns every version that the branch has ever believed of the edges
// from source to target, or to any node if target is the zero Key. Each is an
// edge of the graph with the attributes recorded_from and recorded_to, in order
// of target, type and recorded time. Hidden concepts make no difference.
func (db *Database) History(ctx context.Context, source, target keymap.Key) (*subgraph.Graph, error) {
	return db.readGraph(ctx, Query{}, func(scratch context.Context, r *reading) (*subgraph.Graph, error) {
		h := &history{reading: r, ids: newIDColumn(mem.Of(scratch), r.view), edges: newEdgeSet(mem.Of(scratch), 0), concepts: r.cursor(store.Nodes)}
		h.edges.recorded, h.places = new([2][]int64), map[uint32]uint32{}
		if err := h.read(scratch, source, target); err != nil {
			return nil, err
		}
		return h.edges.graph(scratch, mem.Of(ctx), r.view, &h.ids, nil)
	})
}

type history struct {
	*reading
	ids      idColumn
	places   map[uint32]uint32
	edges    *edgeSet
	concepts *cursor
}

func (h *history) read(ctx context.Context, source, target keymap.Key) error {
	from, err := findNode(ctx, h.view, source)
	if err != nil || from == keymap.NoRow {
		return err
	}
	low, high := keysOf(from, from)
	if target.Kind != keymap.KindNull {
		to, err := findNode(ctx, h.view, target)
		if err != nil || to == keymap.NoRow {
			return err
		}
		low, high = block.Start(from, to, 0), block.End(from, to, math.MaxUint32)
	}
	newer := block.Last // the record before, in the order of the file
	return h.cursor(store.BySource).Scan(ctx, low, high, func(run block.Run) error {
		for i := range run.Records {
			r, until := &run.Records[i], Forever
			if !h.lens.sees(r) {
				continue
			}
			if r.SameSlot(&newer) {
				until = newer.Stamp
			}
			// A transaction's own versions count only while they stand.
			if newer = r.Key; r.From == r.To || r.Stamp >= provisional && until != Forever {
				continue
			}
			if err := h.add(ctx, r, run.Payload(i), until); err != nil {
				return err
			}
		}
		return nil
	})
}

func (h *history) add(ctx context.Context, r *block.Record, properties []byte, until int64) error {
	for _, node := range [...]uint32{r.A, r.B} {
		if _, known := h.places[node]; !known {
			id, err := h.concepts.idOf(ctx, h.view, node)
			if err != nil {
				return err
			}
			h.places[node] = uint32(h.ids.count)
			h.ids.add(id)
		}
	}
	h.edges.add(h.places[r.A], h.places[r.B], r, properties)
	for i, stamp := range [...]int64{r.Stamp, until} {
		if stamp >= provisional {
			stamp = Forever // not recorded yet
		}
		h.edges.recorded[i] = append(h.edges.recorded[i], stamp)
	}
	return nil
}
