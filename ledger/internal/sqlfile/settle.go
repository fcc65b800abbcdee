package sqlfile

import (
	"context"
	"errors"
	"time"

	"macrame/internal/fault"
)

// settleDelay is how long writes must pause before the file is settled.
const settleDelay = 200 * time.Millisecond

// settleSoon puts off settling until writes pause.
//
// Commits wait in the write-ahead log, and a notebook keeps its file open for
// days. Settling copies them into the file itself, so that whoever copies or
// renames it alone does not get an earlier state.
func (f *File) settleSoon() {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.closed || f.RollbackJournal:
	case f.settler == nil:
		f.settler = time.AfterFunc(settleDelay, f.settleOrWait)
	default:
		f.settler.Reset(settleDelay)
	}
}

// settleOrWait reports no failure, since the commits are durable either way.
func (f *File) settleOrWait() {
	defer func() { _ = recover() }()
	if errors.Is(f.settle(context.Background()), fault.Busy) {
		f.settleSoon()
	}
}

// settle fails with fault.Busy if a writer or a reader is in its way.
func (f *File) settle(ctx context.Context) error {
	if !f.settling.TryLock() {
		return f.busy()
	}
	defer f.settling.Unlock()
	c, err := f.borrow()
	if err != nil {
		return err
	}
	defer c.End()
	lock, err := f.lockWriter(ctx, 0)
	if err != nil {
		return err
	}
	defer lock.close()
	if c.patience = 0; c.sqlite == nil {
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	frames, err := c.pragma(ctx, "wal_checkpoint(PASSIVE)") // blocked, logged, copied
	if err == nil && (frames.Int(0) != 0 || frames.Int(2) < frames.Int(1)) {
		return f.busy()
	}
	return err
}
