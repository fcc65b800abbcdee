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

// checkHeader looks before SQLite does, which would recover and checkpoint
// anyone's database.
func (f *File) checkHeader(format Format) error {
	header := make([]byte, headerSize)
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
		request = "journal_mode"
	} else if f.RollbackJournal {
		request = "journal_mode=DELETE"
	}
	mode, err := c.pragma(ctx, request)
	if err != nil || mode.Text(0) != "wal" {
		f.RollbackJournal = true
		return err
	}
	// Reading makes SQLite open the log's index, which is locked next.
	if _, err := c.pragma(ctx, "user_version"); err != nil {
		return err
	}
	return f.retry(ctx, f.Timeout, func() error { return f.guard.lock(f.path + "-shm") })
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
