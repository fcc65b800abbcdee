package par

import "context"

// Serial is For on the caller's goroutine alone, with the blocks in order. It
// makes a long sequential loop cancellable.
func Serial(ctx context.Context, n, grain int, body func(lo, hi int)) error {
	for lo := 0; lo < n && ctx.Err() == nil; lo += grain {
		body(lo, min(lo+grain, n))
	}
	return ctx.Err()
}
