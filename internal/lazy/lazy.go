// Package lazy builds the parts of an immutable object that not every user needs.
package lazy

import (
	"context"
	"sync"
	"sync/atomic"

	"macrame/internal/mem"
)

// Value is built on first use. Unlike with sync.Once, a build that fails or is
// cancelled leaves no trace and is tried again. The zero value is unbuilt.
type Value[T any] struct {
	built atomic.Pointer[T]
	once  sync.Once
	turn  chan struct{} // a mutex whose waiters can be cancelled
}

// Get returns the value, building it if need be. What build allocates in
// mem.Of(ctx) then belongs to owner, the arena of the enclosing object.
func (v *Value[T]) Get(ctx context.Context, owner *mem.Arena, build func(context.Context) (T, error)) (value T, err error) {
	if value, ok := v.Peek(); ok {
		return value, nil
	}
	v.once.Do(func() { v.turn = make(chan struct{}, 1) })
	select {
	case v.turn <- struct{}{}:
		defer func() { <-v.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if value, ok := v.Peek(); ok {
		return value, nil
	}
	var draft *mem.Arena
	if owner != nil {
		draft = mem.NewArena()
		defer draft.Release()
	}
	built, err := build(mem.With(ctx, draft))
	if err != nil {
		return value, err
	}
	owner.Adopt(draft)
	v.Set(built)
	return built, nil
}

// Peek returns the value if it has been built.
func (v *Value[T]) Peek() (value T, ok bool) {
	if built := v.built.Load(); built != nil {
		return *built, true
	}
	return value, false
}

// Set supplies a value that is already at hand.
func (v *Value[T]) Set(value T) { v.built.Store(&value) }
