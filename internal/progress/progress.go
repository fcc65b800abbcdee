// Package progress lets a long call say how far it has come.
package progress

import (
	"context"
	"sync/atomic"
)

// Meter counts steps of work. A nil meter ignores them.
type Meter struct{ done, total atomic.Int64 }

type contextKey struct{}

// With returns a context whose callees report to meter.
func With(ctx context.Context, meter *Meter) context.Context {
	return context.WithValue(ctx, contextKey{}, meter)
}

// Start announces a stage of total steps, 0 if that is unknown, and returns
// the meter to advance. The meter is nil when nobody is watching.
func Start(ctx context.Context, total int) *Meter {
	meter, _ := ctx.Value(contextKey{}).(*Meter)
	if meter != nil {
		meter.done.Store(0)
		meter.total.Store(int64(total))
	}
	return meter
}

// Add records finished steps. Any goroutine may call it.
func (m *Meter) Add(steps int) {
	if m != nil {
		m.done.Add(int64(steps))
	}
}

// Read returns the steps finished and expected.
func (m *Meter) Read() (done, total int64) { return m.done.Load(), m.total.Load() }
