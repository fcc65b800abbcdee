package sqlfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// writerLock is what a writer holds for one transaction, beside SQLite's locks.
type writerLock interface {
	announce(earliest int64) error
	close()
}

// span is a range of bytes to lock.
type span struct{ start, length int64 }

// toTheEnd is the length of a span that has no end.
const toTheEnd = 0

func (s span) set(descriptor uintptr, command int, kind int16) error {
	err := unix.FcntlFlock(descriptor, command, &unix.Flock_t{Type: kind, Start: s.start, Len: s.length})
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return errLocked
	}
	return os.NewSyscallError("lock", err)
}
