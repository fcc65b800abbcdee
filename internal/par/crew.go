package par

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"macrame/internal/fault"
)

const (
	// eagerSpins is a few microseconds of polling between looks at the clock.
	eagerSpins = 1 << 12
	// patience is how long a worker polls before it gives up its core.
	patience = 300 * time.Microsecond
)

// Crew runs many short loops in a row. Waking a thread for each would cost
// more than the loop, so its helpers poll for the next one, and leave when
// none comes. It needs no closing. One goroutine at a time may use a Crew.
type Crew struct {
	ctx     context.Context
	current atomic.Pointer[loop]
	present []atomic.Bool // by worker
}

// loop is one call of Crew.For.
type loop struct {
	n, grain, blocks int
	body             func(worker, lo, hi int)
	panicked         atomic.Pointer[fault.Error]
	next, done       atomic.Int64
}

// NewCrew returns a crew of as many workers as ctx asks for and can run at once.
func NewCrew(ctx context.Context) *Crew {
	return &Crew{ctx: ctx, present: make([]atomic.Bool, min(Workers(ctx), runtime.GOMAXPROCS(0)))}
}

// Workers returns the size of the crew.
func (c *Crew) Workers() int { return len(c.present) }

// For is the function For, run by the crew.
func (c *Crew) For(n, grain int, body func(worker, lo, hi int)) error {
	if n <= grain || c.Workers() == 1 {
		return Serial(c.ctx, n, grain, func(lo, hi int) { body(0, lo, hi) })
	}
	l := &loop{n: n, grain: grain, blocks: Blocks(n, grain), body: body}
	c.current.Store(l)
	for worker := 1; worker < min(c.Workers(), l.blocks); worker++ {
		if !c.present[worker].Load() {
			c.present[worker].Store(true)
			go c.help(worker)
		}
	}
	l.work(c.ctx, 0)
	for !poll(func() bool { return int(l.done.Load()) == l.blocks }) {
		time.Sleep(patience / 4)
	}
	if err := l.panicked.Load(); err != nil {
		panic(err)
	}
	return c.ctx.Err()
}

// help joins each loop that it sees. No loop depends on its coming.
func (c *Crew) help(worker int) {
	defer c.present[worker].Store(false)
	var last *loop
	for poll(func() bool { return c.current.Load() != last }) {
		last = c.current.Load()
		last.work(c.ctx, worker)
	}
}

// work runs blocks until none is left to claim.
func (l *loop) work(ctx context.Context, worker int) {
	claimed := int64(0)
	for block := int(l.next.Add(1)) - 1; block < l.blocks; block = int(l.next.Add(1)) - 1 {
		if ctx.Err() == nil && l.panicked.Load() == nil {
			l.run(worker, block)
		}
		claimed++
	}
	l.done.Add(claimed)
}

func (l *loop) run(worker, block int) {
	defer func() {
		if r := recover(); r != nil {
			l.panicked.CompareAndSwap(nil, fault.FromPanic(r))
		}
	}()
	l.body(worker, block*l.grain, min((block+1)*l.grain, l.n))
}

// poll reports whether ready became true within the patience.
func poll(ready func() bool) bool {
	var start time.Time
	for {
		for range eagerSpins {
			if ready() {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > patience {
			return false
		}
		if time.Since(start) > patience/8 {
			runtime.Gosched()
		}
	}
}
