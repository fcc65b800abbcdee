package store

import (
	"context"

	"macrame/internal/mem"
	"macrame/ledger/internal/block"
)

// The tail is folded into the blocks when it passes a 64th of the file's edges,
// so that each rewritten block takes in several records, but within these sizes,
// which bound what opening a file that is being written has to read.
const shortestTail, longestTail = 1 << 10, 1 << 14

// Writer is a transaction that keeps all other writers out. It commits at most
// once, through Commit, Annotate or Rebuild.
type Writer struct {
	*View
	store *Store
}

// End rolls back what was not committed and lets the next writer in.
func (w *Writer) End() { w.conn.End() }

// EarliestStamp returns the least that Stamp can return from now on.
func (w *Writer) EarliestStamp() int64 { return max(w.Now(), w.Head.Stamp+1) }

// Stamp picks the instant of the commit, once. From then until End, AwaitFinal
// waits at that instant and any later one.
func (w *Writer) Stamp() (int64, error) {
	earliest := w.EarliestStamp()
	err := w.conn.Announce(earliest)
	return max(earliest, w.Now()), err
}

// Folds reports whether committing changes also rewrites blocks, which takes long.
func (w *Writer) Folds(changes *Changes) bool {
	return w.snapshot.tailSize+changes.size() > int(min(max(w.Head.Edges/64, shortestTail), longestTail))
}

// Commit makes changes durable, with head as the file's new head.
func (w *Writer) Commit(ctx context.Context, head Head, changes *Changes) error {
	last, err := appendLog(ctx, w.conn, w.snapshot.last, head, changes)
	if err == nil && w.Folds(changes) {
		err = w.fold(ctx, last, head, changes)
	}
	if err != nil {
		return err
	}
	w.store.wrote.Store(true)
	return w.conn.Commit(ctx)
}

// fold puts the tail and changes, which end with batch last, into the blocks.
func (w *Writer) fold(ctx context.Context, last int64, head Head, changes *Changes) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	ctx = mem.With(ctx, scratch)
	var tail Changes
	for space := range tail {
		tail[space] = flatten(scratch, w.snapshot.tail[space])
	}
	next := state{head: head, folded: last, generations: w.snapshot.state.generations}
	for _, part := range [...]*Changes{&tail, changes} {
		if err := w.insertAll(ctx, part, &next); err != nil {
			return err
		}
	}
	return next.write(ctx, w.conn)
}

// insertAll puts changes into the blocks of every derived space.
func (w *Writer) insertAll(ctx context.Context, changes *Changes, next *state) error {
	for space, run := range changes {
		if err := w.insert(ctx, Space(space), sequence{run: run}, next); err != nil {
			return err
		}
	}
	byTarget, err := transpose(ctx, changes[BySource])
	if err != nil {
		return err
	}
	return w.insert(ctx, ByTarget, byTarget, next)
}

// Annotate durably stores sorted records in Annotations, in place of any with
// the same keys.
func (w *Writer) Annotate(ctx context.Context, run block.Run) error {
	next := w.snapshot.state
	if err := w.insert(ctx, Annotations, sequence{run: run}, &next); err != nil {
		return err
	}
	if err := next.write(ctx, w.conn); err != nil {
		return err
	}
	return w.conn.Commit(ctx)
}
