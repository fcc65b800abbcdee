// Package mem keeps large arrays off the Go heap.
//
// An Arena owns references to blocks of mapped memory, and a block returns to
// a small decaying pool when its last arena lets go. Two habits cover nearly
// every use:
//
//	out := mem.Make[float64](mem.Of(ctx), n) // what a function returns or an object keeps
//
//	scratch := mem.NewArena() // what it needs only while it runs
//	defer scratch.Release()
//
// A nil arena, which is what a plain context gives, allocates on the Go heap.
// So a Go program never frees anything, while the C ABI gives each call an
// arena and hands it to the call's result.
//
// Element types must hold no Go pointers, and a slice must not be touched once
// every arena that held it has been released.
package mem

import (
	"context"
	"math"
	"sync"
	"unsafe"

	"macrame/internal/fault"
)

// heapLimit is the size below which the Go allocator beats a mapping.
const heapLimit = 64 << 10

// Arena is a set of blocks released together. It is safe for concurrent use,
// and its zero value is empty.
type Arena struct {
	mu     sync.Mutex
	blocks map[*block]struct{}
}

// NewArena returns an empty arena.
func NewArena() *Arena { return &Arena{} }

// ContextKey is the key under which a context holds its arena.
type ContextKey struct{}

// With returns a context whose callees put their results in arena.
func With(ctx context.Context, arena *Arena) context.Context {
	return context.WithValue(ctx, ContextKey{}, arena)
}

// Of returns the arena for results made under ctx, or nil for the Go heap.
func Of(ctx context.Context) *Arena {
	arena, _ := ctx.Value(ContextKey{}).(*Arena)
	return arena
}

// Make returns n zeroed elements. When memory runs out it panics with a
// fault.OutOfMemory error, which the C ABI reports as such.
func Make[T any](arena *Arena, n int) []T { return allocate[T](arena, n, true) }

// Raw is Make for a caller that writes every element before reading it.
func Raw[T any](arena *Arena, n int) []T { return allocate[T](arena, n, false) }

// Clone returns a copy of values that lives in arena.
func Clone[T any](arena *Arena, values []T) []T {
	out := Raw[T](arena, len(values))
	copy(out, values)
	return out
}

// Grow returns values with room for extra more elements. If they have to move,
// arena lets go of their old place, so nothing else may point there.
func Grow[T any](arena *Arena, values []T, extra int) []T {
	if cap(values)-len(values) >= extra {
		return values
	}
	grown := Raw[T](arena, max(len(values)+extra, 2*cap(values), 8))[:len(values)]
	copy(grown, values)
	Free(arena, values)
	return grown
}

// Append is the built-in append, growing as Grow does.
func Append[T any](arena *Arena, values []T, more ...T) []T {
	return append(Grow(arena, values, len(more)), more...)
}

func allocate[T any](arena *Arena, n int, zeroed bool) []T {
	var element T
	width := max(int(unsafe.Sizeof(element)), 1)
	if n < 0 || n > math.MaxInt/2/width {
		panic(fault.New(fault.OutOfMemory, "cannot allocate %d values of %d bytes", n, width))
	}
	if arena == nil || n*width < heapLimit {
		return make([]T, n)
	}
	b, fresh := acquire(n * width)
	arena.add(b)
	if zeroed && !fresh {
		clear(b.data[:n*width])
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b.data[0])), n)
}

// Hold makes arena a further owner of the block behind values, for an object
// that shares a buffer with another. Slices on the Go heap need no holding and
// are ignored.
func Hold[T any](arena *Arena, values []T) {
	if arena == nil {
		return
	}
	if b := blockOf(values); b != nil {
		b.refs.Add(1)
		arena.add(b)
	}
}

// Free lets go of the block behind values ahead of the arena's release.
func Free[T any](arena *Arena, values []T) {
	b := blockOf(values)
	if arena == nil || b == nil {
		return
	}
	arena.mu.Lock()
	_, held := arena.blocks[b]
	delete(arena.blocks, b)
	arena.mu.Unlock()
	if held {
		b.release()
	}
}

// Adopt moves every block of other into a.
func (a *Arena) Adopt(other *Arena) {
	for b := range other.take() {
		a.add(b)
	}
}

// Release lets go of every block. The arena can be used again.
func (a *Arena) Release() {
	for b := range a.take() {
		b.release()
	}
}

// add takes over one reference to b. An arena keeps at most one a block.
func (a *Arena) add(b *block) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, held := a.blocks[b]; held {
		b.refs.Add(-1)
		return
	}
	if a.blocks == nil {
		a.blocks = map[*block]struct{}{}
	}
	a.blocks[b] = struct{}{}
}

func (a *Arena) take() map[*block]struct{} {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	blocks := a.blocks
	a.blocks = nil
	return blocks
}
