package par

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
)

func TestForVisitsEachItemOnce(t *testing.T) {
	for _, workers := range []int{1, 2, 7} {
		for _, n := range []int{0, 1, 10, 11, 1000} {
			visits := make([]int, n)
			require.NoError(t, For(WithWorkers(t.Context(), workers), n, 10, func(_, lo, hi int) {
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			}))
			require.Equal(t, slices.Repeat([]int{1}, n), visits)
		}
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(WithWorkers(t.Context(), 3))
	var blocks atomic.Int64
	err := For(ctx, 1000, 1, func(_, _, _ int) {
		cancel()
		blocks.Add(1)
	})
	require.ErrorIs(t, err, context.Canceled)
	require.LessOrEqual(t, blocks.Load(), int64(3))
}

func TestTryReportsTheEarliestFailure(t *testing.T) {
	err := Try(WithWorkers(t.Context(), 4), 1000, 1, func(_, lo, _ int) error {
		if lo >= 500 {
			return fmt.Errorf("block %d", lo)
		}
		return nil
	})
	require.EqualError(t, err, "block 500")
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		err := fault.FromPanic(recover())
		require.ErrorIs(t, err, fault.Internal)
		require.ErrorContains(t, err, "boom")
	}()
	Each(3, func(worker int) {
		if worker == 2 {
			panic("boom")
		}
	})
}
