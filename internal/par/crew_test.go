package par

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCrewRunsEachLoopToItsEnd(t *testing.T) {
	crew := NewCrew(WithWorkers(t.Context(), 4))
	visits := make([]int, 100)
	for round := 1; round <= 500; round++ {
		if round%100 == 0 {
			time.Sleep(2 * time.Millisecond) // the helpers leave, and must come back
		}
		require.NoError(t, crew.For(len(visits), 7, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		}))
		for i, count := range visits {
			if count != round {
				t.Fatalf("item %d was visited %d times in %d rounds", i, count, round)
			}
		}
	}
}

func TestCrewPassesOnPanicsAndCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(WithWorkers(t.Context(), 2))
	defer cancel()
	crew := NewCrew(ctx)
	require.Panics(t, func() { _ = crew.For(10, 1, func(_, _, _ int) { panic("boom") }) })
	require.ErrorIs(t, crew.For(10, 1, func(_, _, _ int) { cancel() }), context.Canceled)
}

func TestSerialGoesInOrderUntilCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var starts []int
	err := Serial(ctx, 100, 10, func(lo, _ int) {
		if starts = append(starts, lo); lo == 20 {
			cancel()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, []int{0, 10, 20}, starts)
}
