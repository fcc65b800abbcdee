package mem

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"macrame/internal/fault"
)

// block is one mapping, counted by the arenas that hold it.
type block struct {
	data   []byte
	refs   atomic.Int64
	isFile bool
}

// live lists the blocks in use by address, so that any slice finds its block.
var live struct {
	sync.RWMutex
	blocks []*block
	bytes  int
}

// InUse returns the bytes of all blocks that some arena holds.
func InUse() int {
	live.RLock()
	defer live.RUnlock()
	return live.bytes
}

// MapFile returns the first size bytes of file, read-only. Without an arena
// nothing could unmap them, so they are read onto the Go heap.
func MapFile(arena *Arena, file *os.File, size int) ([]byte, error) {
	if arena == nil || size < heapLimit {
		data := make([]byte, size)
		_, err := file.ReadAt(data, 0)
		return data, err
	}
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, &os.PathError{Op: "map", Path: file.Name(), Err: err}
	}
	b := newBlock(data)
	b.isFile = true
	arena.add(b)
	return data, nil
}

// acquire returns a block of at least size bytes, and whether it is all zero.
func acquire(size int) (b *block, fresh bool) {
	size = sizeClass(size)
	if data := idle.take(size); data != nil {
		return newBlock(data), false
	}
	data, err := mapAnonymous(size)
	if err != nil {
		idle.surrender()
		data, err = mapAnonymous(size)
	}
	if err != nil {
		panic(fault.New(fault.OutOfMemory, "out of memory: cannot allocate %d bytes", size).With("bytes", size))
	}
	return newBlock(data), true
}

func mapAnonymous(size int) ([]byte, error) {
	data, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil && size >= hugePage {
		preferHugePages(data)
	}
	return data, err
}

// unmap cannot fail on a whole mapping.
func unmap(data []byte) { _ = unix.Munmap(data) }

func newBlock(data []byte) *block {
	b := &block{data: data}
	b.refs.Store(1)
	live.Lock()
	defer live.Unlock()
	at, _ := search(address(data))
	live.blocks = slices.Insert(live.blocks, at, b)
	live.bytes += len(data)
	return b
}

func (b *block) release() {
	if b.refs.Add(-1) > 0 {
		return
	}
	live.Lock()
	at, _ := search(address(b.data))
	live.blocks = slices.Delete(live.blocks, at, at+1)
	live.bytes -= len(b.data)
	live.Unlock()
	if b.isFile {
		unmap(b.data)
	} else {
		idle.put(b.data)
	}
}

// blockOf returns the block that values point into, or nil.
func blockOf[T any](values []T) *block {
	if cap(values) == 0 {
		return nil
	}
	start := address(values)
	live.RLock()
	defer live.RUnlock()
	at, exact := search(start)
	if exact {
		return live.blocks[at]
	}
	if at > 0 {
		if b := live.blocks[at-1]; start < address(b.data)+uintptr(len(b.data)) {
			return b
		}
	}
	return nil
}

func search(start uintptr) (at int, exact bool) {
	return slices.BinarySearchFunc(live.blocks, start, func(b *block, start uintptr) int {
		return cmp.Compare(address(b.data), start)
	})
}

func address[T any](values []T) uintptr {
	return uintptr(unsafe.Pointer(unsafe.SliceData(values)))
}
