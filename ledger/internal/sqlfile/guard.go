package sqlfile

import (
	"os"
	"slices"
	"sync"

	"macrame/internal/fault"
)

// guard is the process's own hold on a file, shared by all its handles.
//
// SQLite relies on POSIX locks, and a process loses those as soon as any of its
// code closes any descriptor of the file. Another process then takes itself for
// the last user and deletes the write-ahead log, with every later commit. So
// the guard repeats SQLite's "in use" locks as open-file-description locks,
// which only it can drop, and keeps its descriptors open until the last handle
// has gone.
type guard struct {
	file *os.File
	info os.FileInfo

	users     int // under guards.Mutex
	announced announcement

	mu    sync.Mutex // held while a handle opens or closes
	index *os.File   // the log's index, once both files are locked
}

var guards struct {
	sync.Mutex
	all []*guard
}

// enter returns the guard of the file at path, which the caller must leave.
func enter(path string, create bool) (*guard, error) {
	guards.Lock()
	defer guards.Unlock()
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return nil, fault.New(fault.File, "%s is not a regular file", path).With("path", path)
		}
		for _, g := range guards.all {
			if os.SameFile(g.info, info) {
				g.users++
				return g, nil
			}
		}
	}
	flags := os.O_RDONLY
	if create {
		flags = os.O_RDWR | os.O_CREATE
	}
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	g := &guard{file: file, info: info, users: 1}
	guards.all = append(guards.all, g)
	return g, nil
}

func (g *guard) alone(step func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return step()
}

// leave closes a handle's connections. For the last handle it unlocks first,
// so that SQLite can move the log into the file and delete it.
func (g *guard) leave(disconnect func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	guards.Lock()
	last := g.users == 1
	guards.Unlock()
	if last && g.index != nil {
		g.unlock()
	}
	disconnect()

	guards.Lock()
	defer guards.Unlock()
	if g.users--; g.users == 0 {
		guards.all = slices.DeleteFunc(guards.all, func(other *guard) bool { return other == g })
		g.file.Close()
	}
}
