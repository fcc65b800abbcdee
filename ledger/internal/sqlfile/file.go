// Package sqlfile opens one SQLite file safely: it refuses other programs'
// files untouched, lends connections, queues writers, and keeps the file locked
// whatever else the process does to it.
package sqlfile

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"macrame/internal/fault"
)

// idleConnections is how many connections wait for the next transaction.
const idleConnections = 8

// Options say how a file is opened.
type Options struct {
	ReadOnly bool
	// Timeout is how long a transaction waits for another.
	Timeout time.Duration
	// RollbackJournal does without the write-ahead log, so that readers and the
	// writer wait for each other. It is implied where the log cannot be guarded.
	RollbackJournal bool
}

// File is an open database, safe for concurrent use.
type File struct {
	Options
	path  string // absolute, without symbolic links
	guard *guard
	turn  chan struct{} // held by this handle's writer

	// settling is held to settle the file, and shared by those who would rather
	// wait for that than find the file busy.
	settling sync.RWMutex
	// unguarded is set while a reader's file has no log, which a writer may give it.
	unguarded atomic.Bool

	mu      sync.Mutex
	idle    []*Conn
	lent    int
	closed  bool
	settler *time.Timer
}

// Path returns the file's absolute path.
func (f *File) Path() string { return f.path }

// Read begins a transaction that sees one state of the file.
func (f *File) Read(ctx context.Context) (*Conn, error) {
	c, err := f.begin(ctx, "BEGIN", f.Timeout)
	if err != nil || !f.unguarded.Load() {
		return c, err
	}
	if err := f.guard.alone(func() error { return c.guardLog(ctx) }); err != nil {
		c.End()
		return nil, err
	}
	return c, nil
}

// Write begins the file's only writing transaction. It waits for at most
// patience, and then fails with fault.Busy.
func (f *File) Write(ctx context.Context, patience time.Duration) (*Conn, error) {
	if f.ReadOnly {
		return nil, fault.New(fault.ReadOnly, "%s was opened read-only; open it without read_only to write", f.path)
	}
	f.settling.RLock()
	defer f.settling.RUnlock()
	asked := time.Now()
	if err := f.awaitTurn(ctx, patience); err != nil {
		return nil, err
	}
	lock, err := f.lockWriter(ctx, patience-time.Since(asked))
	if err != nil {
		<-f.turn
		return nil, err
	}
	c, err := f.begin(ctx, "BEGIN IMMEDIATE", patience-time.Since(asked))
	if err != nil {
		lock.close()
		<-f.turn
		return nil, err
	}
	c.lock, c.patience = lock, patience
	return c, nil
}

func (f *File) awaitTurn(ctx context.Context, patience time.Duration) error {
	if err := f.EnsureOpen(); err != nil {
		return err
	}
	select {
	case f.turn <- struct{}{}:
		return nil
	default:
	}
	select {
	case f.turn <- struct{}{}:
		return nil
	case <-time.After(patience):
		return f.busy()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// lockWriter keeps other handles' writers out, and makes sure that what is
// written goes to the file that the path still names.
func (f *File) lockWriter(ctx context.Context, patience time.Duration) (writerLock, error) {
	if err := f.ensureInPlace(); err != nil {
		return nil, err
	}
	if f.RollbackJournal {
		return &journalLock{guard: f.guard}, nil
	}
	return f.lockLog(ctx, patience)
}

func (f *File) ensureInPlace() error {
	if info, err := os.Stat(f.path); err != nil || !os.SameFile(info, f.guard.info) {
		return fault.New(fault.File, "%s was deleted, moved or replaced while it was open; open it again", f.path).With("path", f.path)
	}
	return nil
}

// EnsureOpen fails with fault.Closed after Close.
func (f *File) EnsureOpen() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return f.wasClosed()
	}
	return nil
}

func (f *File) begin(ctx context.Context, statement string, patience time.Duration) (*Conn, error) {
	c, err := f.borrow()
	if err != nil {
		return nil, err
	}
	if c.patience = patience; c.sqlite == nil {
		err = c.connect(ctx)
	}
	if err == nil {
		err = c.Exec(ctx, statement)
	}
	if err != nil {
		c.End()
		return nil, err
	}
	return c, nil
}

// borrow returns the connection used last, whose cache is warm, or a blank one.
func (f *File) borrow() (*Conn, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, f.wasClosed()
	}
	f.lent++
	if len(f.idle) == 0 {
		return &Conn{file: f}, nil
	}
	c := f.idle[len(f.idle)-1]
	f.idle = f.idle[:len(f.idle)-1]
	return c, nil
}

func (f *File) giveBack(c *Conn) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lent--
	if len(f.idle) < idleConnections {
		f.idle = append(f.idle, c)
	} else {
		c.disconnect()
	}
	if f.closed && f.lent == 0 {
		f.shut()
	}
}

// Close refuses new transactions and commits. The file is let go once the
// running transactions have ended, which Close does not wait for.
func (f *File) Close() {
	f.settling.RLock()
	defer f.settling.RUnlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed && f.lent == 0 {
		f.shut()
	}
	f.closed = true
}

func (f *File) shut() {
	f.guard.leave(func() {
		for _, c := range f.idle {
			c.disconnect()
		}
	})
	f.idle = nil
}
