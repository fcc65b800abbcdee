package envelope

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"macrame/internal/fault"
	"macrame/internal/mem"
)

// Save writes the envelope to path. The file is replaced by a rename, so it is
// never half written and whoever has the old one mapped keeps reading that.
func (p Parts) Save(ctx context.Context, path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return notAFile(path)
	}
	draft := filepath.Join(filepath.Dir(path), ".macrame-"+rand.Text())
	err = p.writeDraft(ctx, draft, old)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error is the one to report
		if failed, ok := errors.AsType[*os.PathError](err); ok {
			failed.Path = path
		}
	}
	return err
}

// writeDraft gives the new file the permissions of the one it replaces, if any.
func (p Parts) writeDraft(ctx context.Context, draft string, old os.FileInfo) (err error) {
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if old != nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriter(file)
	if err := p.Write(ctx, buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return syncOrCancel(ctx, file)
}

// syncOrCancel waits for the disk only until ctx ends. The file may then be
// closed, which takes effect once the sync returns.
func syncOrCancel(ctx context.Context, file *os.File) error {
	synced := make(chan error, 1)
	go func() { synced <- file.Sync() }()
	select {
	case err := <-synced:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Load maps the file at path into the context's arena and decodes it.
func Load(ctx context.Context, path string) (Parts, error) {
	// Opening a pipe would block, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Parts{}, notAFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return Parts{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Parts{}, err
	}
	data, err := mem.MapFile(mem.Of(ctx), file, int(info.Size()))
	if err != nil {
		return Parts{}, err
	}
	return Decode(ctx, data)
}

func notAFile(path string) error {
	return fault.New(fault.File, "%s is not a regular file", path)
}
