// Package ledger keeps concepts and typed, weighted edges in one file, on two
// clocks: valid time, when a fact held in the world, and recorded time, when
// the file learned it. Nothing recorded is ever changed, so any pair of
// instants can be read, as a [subgraph.Graph].
//
// Times are microseconds since 1970 and intervals are [from, to). Ids are all
// strings or all 64-bit integers. Properties are MessagePack maps, as in
// package document.
package ledger

import (
	"context"
	"time"

	"macrame/internal/fault"
	"macrame/ledger/internal/sqlfile"
	"macrame/ledger/internal/store"
)

// Options say how a database is opened.
type Options struct {
	ReadOnly bool
	// Timeout is how long a writer waits for others before it fails with fault.Busy.
	Timeout time.Duration
}

// Database is one branch of an open file. It is safe for concurrent use, and
// any number of processes may have the file open.
type Database struct {
	store  *store.Store
	branch *branch
	owner  bool // Open returned it
	tx     *Tx  // set by Within
}

// Open returns the trunk of the file at path, which it creates if need be. A
// file that is not a ledger, is damaged or is of a newer format is refused
// with fault.Format and left as it was.
func Open(ctx context.Context, path string, options Options) (*Database, error) {
	return open(ctx, path, sqlfile.Options{ReadOnly: options.ReadOnly, Timeout: options.Timeout})
}

func open(ctx context.Context, path string, options sqlfile.Options) (*Database, error) {
	s, err := store.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	return &Database{store: s, branch: trunk, owner: true}, nil
}

// Close closes the file, for its branches too, if db is what Open returned.
// A transaction that is still open can no longer commit.
func (db *Database) Close() error {
	if db.owner {
		db.store.Close()
	}
	return nil
}

// Path returns the file's absolute path.
func (db *Database) Path() string { return db.store.Path() }

// read calls body with one consistent state. It may call it twice.
func (db *Database) read(ctx context.Context, body func(*store.View) error) error {
	if db.tx != nil {
		return db.tx.read(ctx, db.store, body)
	}
	return db.store.Read(ctx, body)
}

// refuseWithin is for work that needs the write lock to itself.
func (db *Database) refuseWithin(work string) error {
	if db.tx != nil {
		return fault.New(fault.InvalidValue, "%s cannot be part of a transaction; do it before or after", work)
	}
	return nil
}

// Summary describes a file, all branches together.
type Summary struct {
	RecordedAt  int64 // of the latest commit, or the file's creation
	IDs         int
	EdgeRecords int // versions and their retractions
	Branches    int // beside the trunk
}

// Summarize describes the file as of its latest commit, in constant time.
func (db *Database) Summarize(ctx context.Context) (s Summary, err error) {
	err = db.store.Read(ctx, func(view *store.View) error {
		s = Summary{view.Head.Stamp, int(view.Head.Nodes), int(view.Head.Edges), int(view.Head.Branches)}
		return nil
	})
	return s, err
}

// Check reads the whole file, compares what is derived with the log, and
// describes each problem. A sound file has none.
func (db *Database) Check(ctx context.Context) (problems []string, err error) {
	err = db.store.Read(ctx, func(view *store.View) error {
		problems, err = view.Check(ctx)
		return err
	})
	return problems, err
}

// Rebuild remakes all that is derived from the log, atomically.
func (db *Database) Rebuild(ctx context.Context) error {
	if err := db.refuseWithin("rebuilding"); err != nil {
		return err
	}
	w, err := db.store.Write(ctx, db.store.Timeout)
	if err != nil {
		return err
	}
	defer w.End()
	return w.Rebuild(ctx)
}

// Backup copies the latest commit, with all history, to a new file at path.
// Others may go on writing meanwhile.
func (db *Database) Backup(ctx context.Context, path string) error { return db.store.Backup(ctx, path) }
