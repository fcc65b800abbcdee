package ledger

import (
	"context"
	"math"
	"slices"
	"sync"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/ledger/internal/store"
)

// provisional is where the stamps of a transaction's writes start. They order
// its records after all others until the commit gives them their real one.
const provisional = math.MaxInt64 / 2

// Tx gathers writes, on any branches of one file, into one commit that records
// their net change. It keeps other writers out until it ends.
type Tx struct {
	store *store.Store
	arena mem.Arena
	now   int64 // what Now means, for all its writes

	mu     sync.Mutex
	writer *store.Writer // nil once it has ended
	writes []*writing
	view   *store.View // with the first few writes
	shown  int         // how many
}

// Begin starts a transaction, which the caller must commit or close.
func (db *Database) Begin(ctx context.Context) (*Tx, error) {
	if err := db.refuseWithin("beginning another"); err != nil {
		return nil, err
	}
	writer, err := db.store.Write(ctx, db.store.Timeout)
	if err != nil {
		return nil, err
	}
	return &Tx{store: db.store, now: writer.EarliestStamp(), writer: writer, view: writer.View}, nil
}

// Within returns db as a transaction sees it: its writes join the transaction,
// and its reads see them.
func (db *Database) Within(tx *Tx) *Database {
	return &Database{store: db.store, branch: db.branch, tx: tx}
}

func (tx *Tx) read(ctx context.Context, from *store.Store, body func(*store.View) error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.writer == nil {
		return errEnded()
	}
	if from != tx.store {
		return fault.New(fault.InvalidValue, "the transaction belongs to another database")
	}
	if err := tx.store.EnsureOpen(); err != nil {
		return err
	}
	view, err := tx.current(ctx)
	if err != nil {
		return err
	}
	return body(view)
}

// current returns the view with all writes so far.
func (tx *Tx) current(ctx context.Context) (*store.View, error) {
	for _, w := range tx.writes[tx.shown:] {
		view, err := tx.view.With(ctx, &tx.arena, w.head, &w.changes)
		if err != nil {
			return nil, err
		}
		tx.view = view
		tx.shown++
	}
	return tx.view, nil
}

func (tx *Tx) apply(ctx context.Context, db *Database, write Write) (receipt Receipt, err error) {
	err = tx.read(ctx, db.store, func(view *store.View) error {
		w := &writing{view: view, head: view.Head, branch: db.branch, now: tx.now, stamp: provisional + int64(len(tx.writes)), arena: mem.NewArena()}
		defer w.arena.Release()
		if err := w.run(ctx, write); err != nil {
			return err
		}
		w.head.Stamp = max(w.head.Stamp, tx.now)
		w.head.Edges += uint64(w.changes[store.BySource].Len())
		w.view, receipt = nil, w.receipt
		tx.arena.Adopt(w.arena)
		tx.writes = append(tx.writes, w)
		return nil
	})
	return receipt, err
}

// Savepoint returns a mark for RollbackTo.
func (tx *Tx) Savepoint() int {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	return len(tx.writes)
}

// RollbackTo forgets the writes made since a savepoint.
func (tx *Tx) RollbackTo(savepoint int) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if savepoint < 0 || savepoint >= len(tx.writes) {
		return
	}
	if tx.writes = slices.Delete(tx.writes, savepoint, len(tx.writes)); tx.shown > savepoint {
		tx.view, tx.shown = tx.writer.View, 0
	}
}

// Commit makes the net change durable and ends the transaction, also if it fails.
func (tx *Tx) Commit(ctx context.Context) (Receipt, error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.writer == nil {
		return Receipt{}, errEnded()
	}
	defer tx.end()
	net, err := tx.netChange(ctx)
	if err != nil {
		return Receipt{}, err
	}
	return net.commit(ctx, tx.writer)
}

// Close rolls the transaction back, unless it has ended.
func (tx *Tx) Close() error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.writer != nil {
		tx.end()
	}
	return nil
}

func (tx *Tx) end() {
	tx.writer.End()
	tx.writer, tx.writes, tx.view = nil, nil, nil
	tx.arena.Release()
}

func errEnded() error { return fault.New(fault.Closed, "the transaction has ended") }
