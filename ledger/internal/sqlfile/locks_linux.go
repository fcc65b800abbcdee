package sqlfile

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const canGuard = true

var (
	// What SQLite read-locks for as long as it uses a database and its log's index.
	databaseInUse = span{0x40000002, 510}
	indexInUse    = span{128, 1}

	// Two bytes of the database past SQLite's own.
	turnstile = span{0x40000200, 1}
	writing   = span{0x40000201, 1}
)

// release is explicit, since closing would leave the lock to a forked child.
func (s span) release(descriptor uintptr) { _ = s.set(descriptor, unix.F_OFD_SETLK, unix.F_UNLCK) }

func (g *guard) lock(indexPath string) error {
	if g.index == nil {
		index, err := os.Open(indexPath)
		if err != nil {
			return err
		}
		g.index = index
	}
	if err := databaseInUse.set(g.file.Fd(), unix.F_OFD_SETLK, unix.F_RDLCK); err != nil {
		return err
	}
	return indexInUse.set(g.index.Fd(), unix.F_OFD_SETLK, unix.F_RDLCK)
}

// unlock first gives SQLite back the POSIX lock that it believes it holds.
func (g *guard) unlock() {
	_ = databaseInUse.set(g.file.Fd(), unix.F_SETLK, unix.F_RDLCK) // nobody holds a write lock past ours
	databaseInUse.release(g.file.Fd())
	indexInUse.release(g.index.Fd())
	g.index.Close()
	g.index = nil
}

// logLock is the writerLock under a write-ahead log. It keeps writers apart even
// if SQLite's write lock is lost in the middle of a transaction. It has a
// descriptor of its own, so that a child forked earlier cannot keep a killed
// parent's lock alive.
type logLock uintptr

func (f *File) lockLog(ctx context.Context, patience time.Duration) (writerLock, error) {
	descriptor, err := unix.Open(f.path, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: f.path, Err: err}
	}
	lock := logLock(descriptor)
	if err := f.retry(ctx, patience, lock.try); err != nil {
		lock.close()
		return nil, err
	}
	return lock, nil
}

func (l logLock) take(s span) error { return s.set(uintptr(l), unix.F_OFD_SETLK, unix.F_WRLCK) }

// try holds the turnstile until it has the lock, so that a writer who has just
// finished cannot pass one who waits.
func (l logLock) try() error {
	if err := l.take(span{turnstile.start, turnstile.length + writing.length}); err != nil {
		_ = l.take(turnstile) // or someone else is next in line
		return err
	}
	turnstile.release(uintptr(l))
	return nil
}

func (l logLock) announce(earliest int64) error { return l.take(span{instantsAt + earliest, toTheEnd}) }

func (l logLock) close() {
	span{turnstile.start, toTheEnd}.release(uintptr(l))
	unix.Close(int(l))
}
