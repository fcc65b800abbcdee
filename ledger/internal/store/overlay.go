package store

import (
	"context"
	"slices"

	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/order"
)

// overlay is records that no block holds yet. Each space is a stack of sorted
// runs, each at most a quarter of the last, so adding a record costs O(log n) copies.
// A copy of an overlay is not disturbed by what is added to the original.
type overlay [spaces][]block.Run

// add keeps the runs of changes, and puts what it merges in arena.
func (o *overlay) add(ctx context.Context, arena *mem.Arena, changes *Changes) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	edges := changes[BySource]
	byTarget, err := transpose(mem.With(ctx, scratch), edges)
	if err != nil {
		return err
	}
	turned := block.Reserve(arena, edges.Len(), edges.PayloadBytes())
	o[ByTarget] = push(arena, o[ByTarget], byTarget.slice(0, edges.Len(), &turned))
	for space, run := range changes {
		o[space] = push(arena, o[space], run)
	}
	return nil
}

func push(arena *mem.Arena, stack []block.Run, run block.Run) []block.Run {
	if run.Len() == 0 {
		return stack
	}
	for len(stack) > 0 && stack[len(stack)-1].Len() < 4*run.Len() {
		stack, run = stack[:len(stack)-1], block.Merged(arena, stack[len(stack)-1], run)
	}
	return append(slices.Clip(stack), run)
}

// flatten returns a stack as one run.
func flatten(arena *mem.Arena, stack []block.Run) (all block.Run) {
	for _, run := range slices.Backward(stack) {
		all = block.Merged(arena, run, all)
	}
	return all
}

// Combine returns the records of several sets of changes as one. Of equal keys
// the later stays.
func Combine(arena *mem.Arena, parts []*Changes) (all Changes) {
	for space := range all {
		var stack []block.Run
		for _, part := range parts {
			stack = push(arena, stack, part[space])
		}
		all[space] = flatten(arena, stack)
	}
	return all
}

// sequence is a run in key order, or its edges seen from their targets.
type sequence struct {
	run block.Run
	// byTarget, if set, lists the records in their order once A and B are exchanged.
	byTarget []uint32
}

func transpose(ctx context.Context, edges block.Run) (sequence, error) {
	targets := mem.Raw[uint32](mem.Of(ctx), edges.Len())
	defer mem.Free(mem.Of(ctx), targets)
	err := order.Fill(ctx, len(targets), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			targets[i] = edges.Records[i].B
		}
	})
	if err != nil {
		return sequence{}, err
	}
	rows, err := order.ByKey(ctx, targets)
	return sequence{edges, rows}, err
}

func (s *sequence) key(i int) block.Key {
	if s.byTarget == nil {
		return s.run.Records[i].Key
	}
	key := s.run.Records[s.byTarget[i]].Key
	key.A, key.B = key.B, key.A
	return key
}

// slice returns the records [lo, hi), using buffer if it has to copy them.
func (s *sequence) slice(lo, hi int, buffer *block.Run) block.Run {
	if s.byTarget == nil {
		return s.run.Slice(lo, hi)
	}
	buffer.Reset()
	if rows := s.byTarget[lo:hi]; s.run.PayloadBytes() > 0 {
		for _, row := range rows {
			buffer.Add(s.run.Records[row], s.run.Payload(int(row)))
		}
	} else { // a bare loop keeps many cache misses in flight
		records := slices.Grow(buffer.Records, len(rows))[:len(rows)]
		for i, row := range rows {
			records[i] = s.run.Records[row]
		}
		buffer.Records = records
	}
	for i := range buffer.Records {
		r := &buffer.Records[i]
		r.A, r.B = r.B, r.A
	}
	return *buffer
}
