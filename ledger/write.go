package ledger

import (
	"context"
	"math"
	"time"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/store"
	"macrame/subgraph"
)

// Times with a meaning of their own.
const (
	// Always is the start of what has no beginning.
	Always = subgraph.Always
	// Forever, as an end, also replaces every later version. So does any time
	// from the last microsecond of the year 9999 on.
	Forever = subgraph.Forever
	// UntilNextChange, as an end, is the next later start or end of a version
	// that is believed, so that a backfill erases nothing newer.
	UntilNextChange int64 = math.MinInt64
	// Now, as a start, is the time of the write.
	Now int64 = math.MaxInt64

	endOfTime = 253_402_300_799_999_999
)

// Conflict says what a write does where something is believed already.
type Conflict int

// The choices.
const (
	Replace Conflict = iota
	Keep             // fill the gaps only
)

// Write is a change: an Edge, Edges, Concepts, RetireEdge, RetireConcept,
// RestoreConcept or EndConcept.
type Write interface {
	apply(ctx context.Context, w *writing) error
}

// Apply makes a write, which is atomic and durable when Apply returns. Within a
// transaction it becomes part of that, or on an error leaves it as it was.
func (db *Database) Apply(ctx context.Context, write Write) (Receipt, error) {
	return db.apply(ctx, write, false)
}

// TryApply is Apply, but fails with fault.Busy at once if it would have to wait
// for another writer, or for the file's blocks to be brought up to date.
func (db *Database) TryApply(ctx context.Context, write Write) (Receipt, error) {
	return db.apply(ctx, write, true)
}

func (db *Database) apply(ctx context.Context, write Write, hasty bool) (Receipt, error) {
	if db.tx != nil {
		return db.tx.apply(ctx, db, write)
	}
	patience := db.store.Timeout
	if hasty {
		patience = 0
	}
	writer, err := db.store.Write(ctx, patience)
	if err != nil {
		return Receipt{}, err
	}
	defer writer.End()
	stamp, err := writer.Stamp()
	if err != nil {
		return Receipt{}, err
	}
	w := &writing{view: writer.View, head: writer.Head, branch: db.branch, now: stamp, stamp: stamp, arena: mem.NewArena()}
	defer w.arena.Release()
	if err := w.run(ctx, write); err != nil {
		return Receipt{}, err
	}
	if hasty && writer.Folds(&w.changes) {
		return Receipt{}, fault.New(fault.Busy, "this write would take long")
	}
	return w.commit(ctx, writer)
}

// writing works out the records of one write, and changes nothing else.
type writing struct {
	view       *store.View
	branch     *branch
	now, stamp int64
	arena      *mem.Arena // holds changes

	head    store.Head
	changes store.Changes
	receipt Receipt
}

func (w *writing) run(ctx context.Context, write Write) error {
	scratch := mem.NewArena()
	defer scratch.Release()
	return write.apply(mem.With(ctx, scratch), w)
}

func (w *writing) commit(ctx context.Context, writer *store.Writer) (Receipt, error) {
	if w.changes.IsEmpty() {
		w.receipt.RecordedAt = writer.Head.Stamp
		return w.receipt, nil
	}
	w.receipt.RecordedAt, w.head.Stamp = w.stamp, w.stamp
	w.head.Edges = writer.Head.Edges + uint64(w.changes[store.BySource].Len())
	if err := writer.Commit(ctx, w.head, &w.changes); err != nil {
		return Receipt{}, err
	}
	return w.receipt, nil
}

func (w *writing) cursor(space store.Space) *cursor {
	return newCursor(w.view, space, w.branch.asOf(latest))
}

func (w *writing) recorder(space store.Space) *recorder {
	return &recorder{space: space, branch: w.branch.number, stamp: w.stamp}
}

// add takes a sorted run that lives in w.arena or on the heap.
func (w *writing) add(space store.Space, run block.Run) {
	w.changes[space] = block.Merged(w.arena, w.changes[space], run)
}

func (w *writing) take(r *recorder) {
	w.add(r.space, r.run)
	w.receipt.add(r.Receipt)
}

// isNew reports whether a node got its number in this write.
func (w *writing) isNew(node uint32) bool { return node >= w.view.Head.Nodes }

// endOrForever reads the end of time as no end.
func endOrForever(to int64) int64 {
	if to >= endOfTime {
		return Forever
	}
	return to
}

// checkInterval refuses an empty interval. A row of -1 stands for no table.
func checkInterval(from, to int64, row int) error {
	if from < endOfTime && (from < to || to == UntilNextChange) {
		return nil
	}
	return emptyInterval(from, to, row)
}

func emptyInterval(from, to int64, row int) error {
	if to == UntilNextChange {
		to = endOfTime
	}
	if row < 0 {
		return fault.New(fault.InvalidValue, "valid_from, %s, must be before valid_to, %s", timeText(from), timeText(to))
	}
	return fault.New(fault.InvalidValue, "in row %d valid_from, %s, must be before valid_to, %s", row, timeText(from), timeText(to)).With("row", row)
}

func timeText(micros int64) string {
	if micros == Always {
		return "the open start"
	}
	return time.UnixMicro(micros).UTC().Format(time.RFC3339Nano)
}

func contradiction(subject string, from int64, first, second uint32) error {
	return fault.New(fault.InvalidValue, "rows %d and %d both start %s at %s, but differ; keep one of them", first, second, subject, timeText(from)).
		With("rows", []int{int(first), int(second)})
}
