// Package par runs loops on all cores.
//
// Blocks have fixed bounds whatever the thread count, so a result that is put
// together block by block is deterministic. A panic in any worker is raised
// again in the caller, after every worker has stopped.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"macrame/internal/fault"
)

// MaxThreads bounds SetThreads, since per-worker state grows with it.
const MaxThreads = 1024

var threads atomic.Int64

// SetThreads sets how many workers later calls use; 0 means all usable cores.
func SetThreads(n int) error {
	if n < 0 || n > MaxThreads {
		return fault.New(fault.InvalidValue, "the thread count must be between 1 and %d, not %d", MaxThreads, n)
	}
	threads.Store(int64(n))
	return nil
}

// ContextKey is the key under which a context holds its worker count.
type ContextKey struct{}

// WithWorkers returns a context whose loops use exactly n workers.
func WithWorkers(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, ContextKey{}, max(n, 1))
}

// Fix returns a context whose worker count SetThreads no longer changes, with
// that count. Whoever keeps state for each worker sizes it by this.
func Fix(ctx context.Context) (context.Context, int) {
	n := Workers(ctx)
	return WithWorkers(ctx, n), n
}

// Workers returns how many workers a loop under ctx would use now.
func Workers(ctx context.Context) int {
	if n, ok := ctx.Value(ContextKey{}).(int); ok {
		return n
	}
	if n := threads.Load(); n > 0 {
		return int(n)
	}
	return runtime.GOMAXPROCS(0)
}

// Blocks returns how many blocks For cuts n items into.
func Blocks(n, grain int) int { return (n + grain - 1) / grain }

// For calls body on each block [lo, hi) of [0, n), where lo is a multiple of
// grain, so lo/grain numbers the block. No two running calls share a worker
// number. Cancellation is noticed between blocks, which should therefore take
// well under 50 ms each. A single block runs on the caller's goroutine.
func For(ctx context.Context, n, grain int, body func(worker, lo, hi int)) error {
	blocks := Blocks(n, grain)
	if blocks <= 1 {
		if err := ctx.Err(); err != nil || n <= 0 {
			return err
		}
		body(0, 0, n)
		return nil
	}
	var next atomic.Int64
	Each(min(Workers(ctx), blocks), func(worker int) {
		// Leaving for any reason, a panic included, ends the others' work too.
		defer next.Store(int64(blocks))
		for ctx.Err() == nil {
			block := int(next.Add(1)) - 1
			if block >= blocks {
				return
			}
			body(worker, block*grain, min((block+1)*grain, n))
		}
	})
	return ctx.Err()
}

// Try is For with a body that can fail. It returns the error of the earliest
// failing block, and skips the blocks after a failure.
func Try(ctx context.Context, n, grain int, body func(worker, lo, hi int) error) error {
	var (
		mu       sync.Mutex
		first    error
		failedAt atomic.Int64
	)
	failedAt.Store(int64(n))
	cancelled := For(ctx, n, grain, func(worker, lo, hi int) {
		if int64(lo) > failedAt.Load() {
			return
		}
		if err := body(worker, lo, hi); err != nil {
			mu.Lock()
			defer mu.Unlock()
			if int64(lo) < failedAt.Load() {
				failedAt.Store(int64(lo))
				first = err
			}
		}
	})
	if cancelled != nil {
		return cancelled
	}
	return first
}

// Each runs body once for each of n workers, all at once, and waits for them.
// Worker 0 is the caller's goroutine.
func Each(n int, body func(worker int)) {
	var (
		running  sync.WaitGroup
		panicked atomic.Pointer[fault.Error]
	)
	run := func(worker int) {
		defer func() {
			if r := recover(); r != nil {
				panicked.CompareAndSwap(nil, fault.FromPanic(r))
			}
		}()
		body(worker)
	}
	for worker := 1; worker < n; worker++ {
		running.Go(func() { run(worker) })
	}
	if n > 0 {
		run(0)
	}
	running.Wait()
	if err := panicked.Load(); err != nil {
		panic(err)
	}
}
