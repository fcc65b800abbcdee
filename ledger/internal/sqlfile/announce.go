package sqlfile

import (
	"context"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A commit gets its instant some time before readers see it. Meanwhile its
// writer locks the file from byte instantsAt + that instant on, so a reader in
// any process can ask the system whether a commit up to an instant is under way.
const instantsAt = 0x40000202

// Announce says, until the transaction ends, that its commit will have no
// instant before earliest. The caller picks the instant afterwards, and calls
// Announce at most once.
func (c *Conn) Announce(earliest int64) error { return c.lock.announce(earliest) }

// AwaitCommit waits for a commit that may get an instant up to last, which must
// be in the past. Any that is announced later gets a later one.
func (f *File) AwaitCommit(ctx context.Context, last int64) error {
	c, err := f.borrow() // which keeps the guard's descriptor open
	if err != nil {
		return err
	}
	defer c.End()
	return f.retry(ctx, f.Timeout, func() error {
		if own := f.guard.announced.earliest.Load(); own != 0 && own <= last {
			return errLocked
		}
		probe := unix.Flock_t{Type: unix.F_WRLCK, Start: instantsAt, Len: last + 1}
		if err := unix.FcntlFlock(f.guard.file.Fd(), unix.F_GETLK, &probe); err != nil || probe.Type == unix.F_UNLCK {
			return os.NewSyscallError("lock", err)
		}
		return errLocked
	})
}

// announcement is what a process knows of its own journalLock, since the system
// shows a POSIX lock only to others.
type announcement struct {
	sync.Mutex
	earliest atomic.Int64 // 0 for none
}

// journalLock is the writerLock under a rollback journal, where SQLite keeps the
// writers apart and a further descriptor would cost it its locks.
type journalLock struct {
	guard     *guard
	announced bool
}

func (l *journalLock) announce(earliest int64) error {
	l.guard.announced.Lock()
	l.announced = true
	l.guard.announced.earliest.Store(earliest)
	return span{instantsAt + earliest, toTheEnd}.set(l.guard.file.Fd(), unix.F_SETLK, unix.F_RDLCK)
}

func (l *journalLock) close() {
	if l.announced {
		_ = span{instantsAt, toTheEnd}.set(l.guard.file.Fd(), unix.F_SETLK, unix.F_UNLCK) // unlocking cannot fail
		l.guard.announced.earliest.Store(0)
		l.guard.announced.Unlock()
	}
}
