//go:build !linux

package sqlfile

import "errors"

// Without open-file-description locks, files use a rollback journal, which
// holds no lock between transactions and needs none of the following.
const canGuard = false

func (*guard) lock(string) error { return nil }
func (*guard) unlock()           {}

type writerLock struct{}

func openWriterLock(string) (writerLock, error) { return writerLock{}, errors.ErrUnsupported }
func (writerLock) try() error                   { return errors.ErrUnsupported }
func (writerLock) close()                       {}
