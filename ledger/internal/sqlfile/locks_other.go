//go:build !linux

package sqlfile

import (
	"context"
	"errors"
	"time"
)

// Without open-file-description locks, files use a rollback journal, which
// holds no lock between transactions and needs none of the following.
const canGuard = false

func (*guard) lock(string) error { return nil }
func (*guard) unlock()           {}

func (*File) lockLog(context.Context, time.Duration) (writerLock, error) {
	return nil, errors.ErrUnsupported
}
