package sqlfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const canGuard = true

// span is a range of bytes to lock.
type span struct{ start, length int64 }

var (
	// What SQLite read-locks for as long as it uses a database and its log's index.
	databaseInUse = span{0x40000002, 510}
	indexInUse    = span{128, 1}

	// Two bytes of the database past SQLite's own.
	turnstile = span{0x40000200, 1}
	writing   = span{0x40000201, 1}
)

func (s span) set(descriptor uintptr, command int, kind int16) error {
	err := unix.FcntlFlock(descriptor, command, &unix.Flock_t{Type: kind, Start: s.start, Len: s.length})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return errLocked
	}
	return os.NewSyscallError("lock", err)
}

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

// writerLock keeps writers apart even if SQLite's write lock is lost in the
// middle of a transaction. It has a descriptor of its own for one transaction,
// so that a child forked earlier cannot keep a killed parent's lock alive.
type writerLock struct{ descriptor uintptr }

func openWriterLock(path string) (writerLock, error) {
	descriptor, err := unix.Open(path, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return writerLock{}, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return writerLock{uintptr(descriptor)}, nil
}

// try holds the turnstile until it has the lock, so that a writer who has just
// finished cannot pass one who waits.
func (l writerLock) try() error {
	for _, s := range []span{turnstile, writing} {
		if err := s.set(l.descriptor, unix.F_OFD_SETLK, unix.F_WRLCK); err != nil {
			return err
		}
	}
	turnstile.release(l.descriptor)
	return nil
}

func (l writerLock) close() {
	span{turnstile.start, 2}.release(l.descriptor)
	unix.Close(int(l.descriptor))
}
