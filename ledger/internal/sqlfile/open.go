package sqlfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"macrame/internal/fault"
)

// Offsets in SQLite's file header.
const (
	magic         = "SQLite format 3\x00"
	journalAt     = 18 // 1 for a rollback journal, 2 for a write-ahead log
	versionAt     = 60
	applicationAt = 68
	headerSize    = 100

	pageSize = 4096
)

// creationTime is more than it takes to fill a new file.
const creationTime = 2 * time.Second

// Format describes what a file holds.
type Format struct {
	Name                 string // for messages
	Application, Version uint32
	// Create fills an empty file and Verify reads what opening depends on.
	Create, Verify func(context.Context, *Conn) error
}

// Open opens the file at path, and creates it if it is missing or empty and
// may be written. A file that it refuses is left as it was.
func Open(ctx context.Context, path string, options Options, format Format) (*File, error) {
	options.RollbackJournal = options.RollbackJournal || !canGuard
	g, err := enter(path, !options.ReadOnly)
	if err != nil {
		return nil, err
	}
	f := &File{Options: options, guard: g, turn: make(chan struct{}, 1)}
	if f.path, err = filepath.Abs(path); err == nil {
		f.path, err = filepath.EvalSymlinks(f.path)
	}
	if err == nil {
		f.awaitCreation(ctx)
		err = g.alone(func() error { return f.open(ctx, format) })
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) open(ctx context.Context, format Format) error {
	if err := f.checkHeader(format); err != nil {
		return err
	}
	c, err := f.Read(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	if err := c.createIfEmpty(ctx, format); err != nil {
		return err
	}
	// A newer release may have changed the version in the log only.
	version, err := c.pragma(ctx, "user_version")
	if err == nil {
		err = f.checkVersion(format, uint32(version.Int(0)))
	}
	if err == nil {
		err = format.Verify(ctx, c)
	}
	if err == nil {
		err = c.Commit(ctx)
	}
	if err != nil {
		return err
	}
	return c.chooseJournal(ctx)
}

// awaitCreation lets a writer fill the empty file that it has just made, which
// a reader cannot do itself.
func (f *File) awaitCreation(ctx context.Context) {
	for f.ReadOnly && ctx.Err() == nil {
		info, err := f.guard.file.Stat()
		if err != nil || info.Size() > 0 || time.Since(info.ModTime()).Abs() > min(f.Timeout, creationTime) {
			return
		}
		time.Sleep(longestPause)
	}
}

// checkHeader looks before SQLite does, which would recover and checkpoint
// anyone's database.
func (f *File) checkHeader(format Format) error {
	// The log first: a file's header names a log before the log holds anything.
	log, err := os.Stat(f.path + "-wal")
	hasLog, header := err == nil && log.Size() > 0, make([]byte, headerSize)
	n, err := f.guard.file.ReadAt(header, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0 && !f.ReadOnly:
		return nil
	case n < headerSize || string(header[:len(magic)]) != magic || binary.BigEndian.Uint32(header[applicationAt:]) != format.Application:
		return fault.New(fault.Format, "%s is not a %s", f.path, format.Name).With("path", f.path)
	case header[journalAt] > 2: // which SQLite would take for a file that may only be read
		return f.damaged("its header names an unknown journal")
	case header[journalAt] == 1 && hasLog: // which SQLite would replay over a restored backup
		return fault.New(fault.File, "%[1]s-wal belongs to an earlier file of that name; close whatever has it open, and delete it and %[1]s-shm", f.path).With("path", f.path+"-wal")
	}
	if info, err := f.guard.file.Stat(); err == nil && info.Size()%pageSize != 0 && !exists(f.path+"-wal") && !exists(f.path+"-journal") {
		return f.damaged("it ends in the middle of a page")
	}
	return f.checkVersion(format, binary.BigEndian.Uint32(header[versionAt:]))
}

func (f *File) checkVersion(format Format, version uint32) error {
	if version == format.Version {
		return nil
	}
	return fault.New(fault.Format, "%s has format version %d and this release reads version %d; upgrade macrame", f.path, version, format.Version).
		With("path", f.path).With("version", version)
}

// createIfEmpty takes the write lock only for a file that has no tables yet.
// It leaves c inside a transaction.
func (c *Conn) createIfEmpty(ctx context.Context, format Format) error {
	if empty, err := c.isEmpty(ctx); !empty {
		return err
	}
	if err := c.execAll(ctx, "ROLLBACK", "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	if empty, err := c.isEmpty(ctx); !empty {
		return err
	}
	// A deleted file of this name may still be open, and its index is not ours.
	if err := os.Remove(c.file.path + "-shm"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := c.execAll(ctx, fmt.Sprint("PRAGMA application_id=", format.Application), fmt.Sprint("PRAGMA user_version=", format.Version))
	if err != nil {
		return err
	}
	return format.Create(ctx, c)
}

func (c *Conn) isEmpty(ctx context.Context) (bool, error) {
	application, err := c.pragma(ctx, "application_id")
	return err == nil && application.Int(0) == 0, err
}

func (c *Conn) execAll(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if err := c.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// chooseJournal runs outside any transaction.
func (c *Conn) chooseJournal(ctx context.Context) error {
	f, request := c.file, "journal_mode=WAL"
	if f.ReadOnly {
		f.unguarded.Store(canGuard)
		return c.guardLog(ctx)
	}
	if f.RollbackJournal {
		request = "journal_mode=DELETE"
	}
	mode, err := c.pragma(ctx, request)
	if f.RollbackJournal = err != nil || mode.Text(0) != "wal"; f.RollbackJournal {
		return err
	}
	return c.guardLog(ctx)
}

// guardLog locks the write-ahead log, if the file has one. The caller has the guard alone.
func (c *Conn) guardLog(ctx context.Context) error {
	// Reading makes SQLite open the log's index, which is locked next.
	if _, err := c.pragma(ctx, "user_version"); err != nil {
		return err
	}
	mode, err := c.pragma(ctx, "journal_mode")
	if err != nil || mode.Text(0) != "wal" {
		return err
	}
	f := c.file
	if err := f.retry(ctx, f.Timeout, func() error { return f.guard.lock(f.path + "-shm") }); err != nil {
		return err
	}
	f.unguarded.Store(false)
	return nil
}

func (c *Conn) pragma(ctx context.Context, request string) (Row, error) {
	rows, err := c.Query(ctx, "PRAGMA "+request)
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
