package sqlfile

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// Backup copies one state of the file to path, which must not exist. The copy
// appears whole, after finish has been given its draft, or not at all. It has
// the original's permissions.
func (f *File) Backup(ctx context.Context, path string, finish func(draft string) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// A log left by an earlier file of that name would be replayed into the copy.
	for _, taken := range []string{path, path + "-wal", path + "-journal"} {
		if exists(taken) {
			return &os.PathError{Op: "back up to", Path: taken, Err: syscall.EEXIST}
		}
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	draft, err := os.OpenFile(filepath.Join(folder.Name(), ".macrame-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, f.guard.info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err = f.copyInto(ctx, draft.Name()); err == nil {
		err = finish(draft.Name())
	}
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return folder.Sync()
}

func (f *File) copyInto(ctx context.Context, path string) error {
	c, err := f.Read(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	if err := c.Exec(ctx, "ROLLBACK"); err != nil { // VACUUM begins its own transaction
		return err
	}
	_, err = c.QueryLong(ctx, "VACUUM INTO ?", driver.NamedValue{Ordinal: 1, Value: path})
	return err
}
