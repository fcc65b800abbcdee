// Package turns runs jobs on all cores when one step of each must happen in
// order, such as inserting what the job has encoded.
package turns

import (
	"context"
	"sync"

	"macrame/internal/par"
)

// Turn runs a step once all earlier jobs have run theirs. A job calls it once,
// unless it fails first.
type Turn func(step func() error) error

// For runs each of n jobs, and returns the error of the earliest that fails.
// Later ones then skip their step.
func For(ctx context.Context, n int, body func(worker, job int, inTurn Turn) error) error {
	var mu sync.Mutex
	changed := sync.NewCond(&mu)
	next, failedAt := 0, n
	update := func(change func()) {
		mu.Lock()
		defer mu.Unlock()
		change()
		changed.Broadcast()
	}
	await := func(job int) bool {
		mu.Lock()
		defer mu.Unlock()
		for next != job && job < failedAt {
			changed.Wait()
		}
		return job < failedAt
	}
	return par.Try(ctx, n, 1, func(worker, job, _ int) error {
		succeeded := false
		defer func() { // also on a panic, which would leave the others waiting
			if !succeeded {
				update(func() { failedAt = min(failedAt, job) })
			}
		}()
		err := body(worker, job, func(step func() error) error {
			if !await(job) {
				return context.Canceled // never reported: an earlier job has failed
			}
			err := step()
			if err == nil {
				update(func() { next++ })
			}
			return err
		})
		succeeded = err == nil
		return err
	})
}
