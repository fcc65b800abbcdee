package ops

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/internal/progress"
)

// Amounts of work for Call.Context, beside a plain count of rows or edges.
const (
	// Brief is a short wait, such as one commit: the GIL is released, but the
	// call stays on the caller's thread and cannot be cancelled.
	Brief = -1
	// Unbounded is work that may take any time.
	Unbounded = math.MaxInt

	// inlineWork is about a millisecond's worth, for which holding the GIL is
	// cheaper than handing over to another thread.
	inlineWork = 50_000
)

// place is where a call runs. It starts inline and moves on when it asks to.
type place int

const (
	inline  place = iota // inside macrame_call
	waiting              // inside macrame_wait, on the caller's thread
	job                  // on a goroutine that macrame_wait watches
)

// Call is one run of an operation.
type Call struct {
	Args []Value
	Reused
	state
}

// state is what each call starts with zeroed.
type state struct {
	operation int
	place     place
	result    any
	err       error

	ctx     context.Context
	arena   *mem.Arena
	keepers *atomic.Int64 // the call and its handles, which share the arena

	cancel context.CancelFunc
	ended  chan struct{}
	meter  *progress.Meter
}

var calls = sync.Pool{New: func() any { return new(Call) }}

// NewCall returns a call of the numbered operation, without arguments yet.
func NewCall(operation int) *Call {
	c := calls.Get().(*Call)
	c.operation = operation
	return c
}

// Arg returns argument i.
func (c *Call) Arg(i int) *Value {
	if i >= len(c.Args) {
		panic(fault.New(fault.InvalidType, "%s takes more than %d arguments", operations[c.operation].name, len(c.Args)))
	}
	return &c.Args[i]
}

// Context returns the context for a given amount of work, and so decides where
// the call runs. If that is more than the present place allows, Context does
// not return, and the operation starts over elsewhere. So ask before changing
// anything, or taking a lock without a deferred unlock.
func (c *Call) Context(work int) context.Context {
	if work == Brief && c.place < waiting {
		panic(waiting)
	}
	if work > inlineWork && c.place < job {
		panic(job)
	}
	if c.ctx == nil {
		c.arena = mem.NewArena()
		c.ctx, _ = par.Fix(mem.With(context.Background(), c.arena))
	}
	return c.ctx
}

// expect moves the call off its caller's thread if the work is large.
func (c *Call) expect(work int) {
	if work > inlineWork {
		c.Context(work)
	}
}

// Start runs the operation inline and reports whether that ended it.
func (c *Call) Start() (ended bool) {
	if c.operation < 0 || c.operation >= len(operations) {
		c.err = fault.New(fault.InvalidValue, "there is no operation number %d", c.operation)
		return true
	}
	return c.run()
}

func (c *Call) run() (ended bool) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case place:
			c.place = r
		default:
			c.err, ended = fault.FromPanic(r), true
		}
	}()
	c.result, c.err = operations[c.operation].run(c)
	return true
}

// Wait goes on with a call that Start did not end, and reports whether it has
// ended within the patience.
func (c *Call) Wait(patience time.Duration) (ended bool) {
	if c.place == waiting && c.run() {
		return true
	}
	if c.ended == nil {
		c.meter, c.ended = new(progress.Meter), make(chan struct{})
		c.ctx, c.cancel = context.WithCancel(progress.With(c.Context(0), c.meter))
		go func() {
			defer close(c.ended)
			c.run()
		}()
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-c.ended:
		return true
	case <-timer.C:
		return false
	}
}

// Progress returns how far a call that Wait left running has come.
func (c *Call) Progress() (done, total int64) { return c.meter.Read() }

// Cancel asks a call that Wait left running to stop.
func (c *Call) Cancel() {
	if c.cancel != nil {
		c.cancel()
	}
}

// Outcome returns the result of an ended call, valid until Close.
func (c *Call) Outcome() (any, *fault.Error) {
	if c.err != nil {
		return nil, AsFault(c.err)
	}
	return c.result, nil
}

// Keep extends the life of the call's arena until release is called.
func (c *Call) Keep() (release func()) {
	if c.keepers == nil {
		c.keepers = new(atomic.Int64)
		c.keepers.Store(1)
	}
	c.keepers.Add(1)
	arena, keepers := c.arena, c.keepers
	return func() {
		if keepers.Add(-1) == 0 {
			arena.Release()
		}
	}
}

// Close frees an ended call.
func (c *Call) Close() {
	c.Cancel()
	if c.arena != nil && (c.keepers == nil || c.keepers.Add(-1) == 0) {
		c.arena.Release()
	}
	clear(c.Args)
	c.Args = c.Args[:0]
	c.state = state{}
	c.empty()
	calls.Put(c)
}
