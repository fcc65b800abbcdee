package sqlfile

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/mattn/go-sqlite3"

	"macrame/internal/fault"
)

// The pauses between attempts at a lock.
const (
	shortestPause = 50 * time.Microsecond
	longestPause  = 5 * time.Millisecond
)

// errLocked is what an attempt returns when it should be made again.
var errLocked = sqlite3.Error{Code: sqlite3.ErrBusy}

// retry makes an attempt until it finds the file unlocked or patience is spent.
func (f *File) retry(ctx context.Context, patience time.Duration, attempt func() error) error {
	var began time.Time
	for {
		err := attempt()
		failure, ok := errors.AsType[sqlite3.Error](err)
		switch {
		case !ok:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case failure.Code != sqlite3.ErrBusy:
			return f.explain(failure)
		case began.IsZero():
			began = time.Now()
		}
		waited := time.Since(began)
		if waited >= patience {
			return f.busy()
		}
		time.Sleep(min(shortestPause+waited/8, longestPause))
	}
}

func (f *File) explain(failure sqlite3.Error) error {
	switch failure.Code {
	case sqlite3.ErrCorrupt, sqlite3.ErrNotADB, sqlite3.ErrError, sqlite3.ErrConstraint:
		return f.damaged(failure.Error())
	case sqlite3.ErrNomem:
		return fault.New(fault.OutOfMemory, "out of memory while using %s", f.path)
	case sqlite3.ErrReadonly:
		return fault.New(fault.ReadOnly, "%s or its folder cannot be written: %v", f.path, failure)
	case sqlite3.ErrFull:
		failure.SystemErrno = syscall.ENOSPC
	}
	return fault.New(fault.File, "cannot use %s: %v", f.path, failure).With("path", f.path).With("errno", int(failure.SystemErrno))
}

// Damaged returns the error for a file that contradicts itself.
func (c *Conn) Damaged(how string) error { return c.file.damaged(how) }

func (f *File) damaged(how string) error {
	return fault.New(fault.Format, "%s is damaged: %s", f.path, how).With("path", f.path)
}

func (f *File) busy() error {
	return fault.New(fault.Busy, "another writer has held %s for more than %v; end its transaction, or open the file with a longer timeout", f.path, f.Timeout).
		With("path", f.path).With("timeout", f.Timeout.Seconds())
}

func (f *File) wasClosed() error {
	return fault.New(fault.Closed, "the database %s is closed", f.path)
}
