package group

import (
	"context"
	"errors"

	"macrame/internal/mem"
	"macrame/internal/par"
)

var errOutOfOrder = errors.New("the pairs are not sorted")

// sampled is how many pairs must ascend before the rest is worth a look.
const sampled = 64

// alreadySorted returns the runs of pairs that ascend and are in range, which
// takes one pass. For any others it returns errOutOfOrder, mostly at once.
func alreadySorted(ctx context.Context, keys, values []uint32, groups int) (Runs, error) {
	n := len(keys)
	pair := func(i int) uint64 { return uint64(keys[i])<<32 | uint64(values[i]) }
	if n < sampled || int(keys[n-1]) >= groups {
		return Runs{}, errOutOfOrder
	}
	for i := 1; i < sampled; i++ {
		if pair(i) < pair(i-1) || pair(i*(n/sampled)) < pair((i-1)*(n/sampled)) {
			return Runs{}, errOutOfOrder
		}
	}
	// Blocks own the offsets of the keys that begin in them, so those must not overlap.
	for lo := minGrain; lo < n; lo += minGrain {
		if keys[lo-1] > keys[min(lo+minGrain, n)-1] {
			return Runs{}, errOutOfOrder
		}
	}
	arena := mem.Of(ctx)
	runs := Runs{mem.Raw[uint32](arena, groups+1), mem.Raw[uint32](arena, n), mem.Raw[uint32](arena, n)}
	err := par.Try(ctx, n, minGrain, func(_, lo, hi int) error {
		previous, next, last := pair(max(lo-1, 0)), uint32(0), keys[hi-1]
		if lo > 0 {
			next = keys[lo-1] + 1
		}
		keys, values, rows := keys[lo:hi], values[lo:hi], runs.Rows[lo:hi]
		copy(runs.Values[lo:], values)
		for i, key := range keys {
			current := uint64(key)<<32 | uint64(values[i])
			if current < previous || key > last || int(values[i]) >= groups {
				return errOutOfOrder
			}
			for previous, rows[i] = current, uint32(lo+i); next <= key; next++ {
				runs.Offsets[next] = uint32(lo + i)
			}
		}
		return nil
	})
	if err != nil {
		mem.Free(arena, runs.Offsets)
		mem.Free(arena, runs.Values)
		mem.Free(arena, runs.Rows)
		return Runs{}, err
	}
	for key := int(keys[n-1]) + 1; key <= groups; key++ {
		runs.Offsets[key] = uint32(n)
	}
	return runs, nil
}
