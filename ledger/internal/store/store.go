// Package store keeps sorted records in one file, durably.
//
// A commit appends its records to the log, which is never changed. Readers find
// records in blocks, which are derived from the log and tile the keys of each
// space. Small commits are not put into blocks at once: they wait in the log's
// tail, which every handle keeps in memory, until there are enough to fold in.
// So a single write costs one row, and opening a file reads no block.
//
// docs/ledger-format.md has the layout.
package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"macrame/internal/fault"
	"macrame/ledger/internal/block"
	"macrame/ledger/internal/sqlfile"
)

// Space is one sorted collection of records. The numbers are stored.
type Space uint8

// The spaces.
const (
	BySource Space = iota
	Nodes
	Names
	Labels
	Texts
	ByTarget    // BySource with A and B exchanged; not in the log
	Annotations // overwritten in place; not in the log
	spaces

	loggedSpaces = ByTarget
)

func (s Space) String() string {
	return [...]string{"edges by source", "concepts", "names", "labels", "contents", "edges by target", "annotations"}[s]
}

// Changes are the records of one commit, sorted within each space.
type Changes [loggedSpaces]block.Run

// Head is what a file's latest commit leaves behind.
type Head struct {
	Stamp                  int64
	Edges                  uint64 // records in BySource
	Nodes, Types, Branches uint32 // numbers given out
	IDKind                 uint32
}

const (
	application = 0x4d43524d // "MCRM"
	version     = 1
)

// Store is an open file, safe for concurrent use.
type Store struct {
	*sqlfile.File
	latest atomic.Pointer[snapshot]
	wrote  atomic.Bool
}

// Open opens or creates the file at path.
func Open(ctx context.Context, path string, options sqlfile.Options) (*Store, error) {
	s := new(Store)
	s.latest.Store(new(snapshot))
	file, err := sqlfile.Open(ctx, path, options, sqlfile.Format{
		Name: "macrame database", Application: application, Version: version,
		Create: create,
		Verify: func(ctx context.Context, conn *sqlfile.Conn) error {
			_, err := s.view(ctx, conn, s.latest.Load())
			return err
		},
	})
	s.File = file
	return s, err
}

func create(ctx context.Context, conn *sqlfile.Conn) error {
	for _, table := range []string{
		"state(id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
		"log(number INTEGER PRIMARY KEY, data BLOB NOT NULL)",
		"blocks(low BLOB PRIMARY KEY, data BLOB NOT NULL)",
		"annotations(low BLOB PRIMARY KEY, data BLOB NOT NULL)",
	} {
		if err := conn.Exec(ctx, "CREATE TABLE "+table); err != nil {
			return err
		}
	}
	if err := writeEmptyBlocks(ctx, conn, spaces); err != nil {
		return err
	}
	return (&state{head: Head{Stamp: time.Now().UnixMicro()}}).write(ctx, conn)
}

// Read calls read with a view of the latest commit.
func (s *Store) Read(ctx context.Context, read func(*View) error) error {
	err := s.readOnce(ctx, read)
	if errors.Is(err, fault.Format) {
		// If other code in this process closes the log's index, a running read
		// loses its lock and pages may move under it. Real damage shows again.
		return s.readOnce(ctx, read)
	}
	return err
}

func (s *Store) readOnce(ctx context.Context, read func(*View) error) error {
	known := s.latest.Load() // first, so that it is not newer than what conn sees
	conn, err := s.File.Read(ctx)
	if err != nil {
		return err
	}
	defer conn.End()
	view, err := s.view(ctx, conn, known)
	if err != nil {
		return err
	}
	return read(view)
}

// AwaitFinal returns once every commit up to a past instant can be read. It
// waits only if one that has its stamp is not durable yet.
func (s *Store) AwaitFinal(ctx context.Context, instant int64) error {
	if instant <= s.latest.Load().head.Stamp {
		return nil
	}
	return s.AwaitCommit(ctx, instant)
}

// Write returns the only writer, waiting for at most patience. The caller ends it.
func (s *Store) Write(ctx context.Context, patience time.Duration) (*Writer, error) {
	conn, err := s.File.Write(ctx, patience)
	if err != nil {
		return nil, err
	}
	view, err := s.view(ctx, conn, s.latest.Load())
	if err != nil {
		conn.End()
		return nil, err
	}
	return &Writer{View: view, store: s}, nil
}

func (s *Store) view(ctx context.Context, conn *sqlfile.Conn, known *snapshot) (*View, error) {
	current, err := known.advance(ctx, conn)
	if err != nil {
		return nil, err
	}
	s.latest.CompareAndSwap(known, current)
	return &View{Head: current.head, source: &source{conn: conn, snapshot: current}, overlay: current.tail}, nil
}

// Close folds what this handle left in the tail, so that a file at rest has
// none. If that cannot be done at once, the tail stays, which loses nothing.
func (s *Store) Close() {
	defer s.File.Close()
	if s.wrote.Swap(false) {
		_ = s.foldTail(context.Background())
	}
}

func (s *Store) foldTail(ctx context.Context) error {
	w, err := s.Write(ctx, 0)
	if err != nil {
		return err
	}
	defer w.End()
	if w.snapshot.tailSize == 0 {
		return nil
	}
	if err := w.fold(ctx, w.snapshot.last, w.Head, new(Changes)); err != nil {
		return err
	}
	return w.conn.Commit(ctx)
}

// Backup copies the latest commit to a new file, as a file at rest.
func (s *Store) Backup(ctx context.Context, path string) error {
	return s.File.Backup(ctx, path, func(draft string) error {
		copied, err := Open(ctx, draft, sqlfile.Options{RollbackJournal: true})
		if err != nil {
			return err
		}
		defer copied.Close()
		return copied.foldTail(ctx)
	})
}
