package group

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
)

// skewed returns numbers below groups, half of them crowded at the low end.
func skewed(random *rand.Rand, n, groups int) []uint32 {
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = uint32(random.IntN(groups) >> (random.IntN(2) * random.IntN(20)))
	}
	return keys
}

func byComparison(keys, values []uint32, groups int) Runs {
	want := Runs{Offsets: make([]uint32, groups+1)}
	for row, key := range keys {
		if key != noKey {
			want.Rows = append(want.Rows, uint32(row))
			want.Offsets[key+1]++
		}
	}
	for key := range groups {
		want.Offsets[key+1] += want.Offsets[key]
	}
	slices.SortFunc(want.Rows, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(values[a], values[b]), cmp.Compare(a, b))
	})
	for _, row := range want.Rows {
		want.Values = append(want.Values, values[row])
	}
	return want
}

func requireRuns(t *testing.T, want, got Runs) {
	t.Helper()
	require.True(t, slices.Equal(want.Offsets, got.Offsets), "offsets")
	require.True(t, slices.Equal(want.Values, got.Values), "values")
	require.True(t, slices.Equal(want.Rows, got.Rows), "rows")
}

func TestAgreesWithAComparisonSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, size := range [][2]int{{0, 0}, {0, 5}, {1, 1}, {9, 1}, {50, 7}, {2048, 2048}, {3000, 2049}, {40, 300_000}, {500, 1 << 22}, {34_000, 3}, {70_000, 50_001}} {
		n, groups := size[0], size[1]
		arena := mem.NewArena()
		ctx := par.WithWorkers(mem.With(t.Context(), arena), 1+i%3)
		keys, values := skewed(random, n, groups), skewed(random, n, groups)

		runs, err := Pairs(ctx, keys, values, groups)
		require.NoError(t, err)
		requireRuns(t, byComparison(keys, values, groups), runs)

		transposed, err := runs.Transpose(ctx)
		require.NoError(t, err)
		requireRuns(t, byComparison(values, keys, groups), transposed)

		// Sorted input, and then with one pair out of place.
		sortedKeys, sortedValues := slices.Sorted(slices.Values(keys)), slices.Clone(runs.Values)
		for swaps := range min(n, 2) {
			sortedKeys[n-1-swaps*n/3], sortedKeys[n-1] = sortedKeys[n-1], sortedKeys[n-1-swaps*n/3]
			again, err := Pairs(ctx, sortedKeys, sortedValues, groups)
			require.NoError(t, err)
			requireRuns(t, byComparison(sortedKeys, sortedValues, groups), again)
		}

		for row := 2; row < n; row += 5 {
			keys[row] = noKey
		}
		want := byComparison(keys, make([]uint32, n), groups)
		offsets, rows, err := ByKey(ctx, keys, groups)
		require.NoError(t, err)
		requireRuns(t, want, Runs{offsets, want.Values, rows})
		arena.Release()
	}
}

func TestTransposingNearValues(t *testing.T) {
	const n, groups = 70_000, 20_000
	random := rand.New(rand.NewPCG(3, 4))
	keys, values := skewed(random, n, groups), skewed(random, n, groups)
	for row, key := range keys {
		if row%50 > 0 {
			values[row] = min(key+random.Uint32N(9), groups-1)
		}
	}
	runs, want := byComparison(keys, values, groups), byComparison(values, keys, groups)
	require.True(t, runs.valuesAreNear())
	for _, workers := range []int{1, 2, 5} {
		transposed, err := runs.Transpose(par.WithWorkers(t.Context(), workers))
		require.NoError(t, err)
		requireRuns(t, want, transposed)
	}
}

func TestRecordsFitAtAnySize(t *testing.T) {
	for _, size := range []int{1 << 20, 1 << 27, 1 << 30, 1<<31 - 1} {
		s := newSorter(size, size, size)
		require.LessOrEqual(t, s.keyAt+s.shift, uint(64))
	}
}

func TestRefusals(t *testing.T) {
	_, _, err := ByKey(t.Context(), []uint32{0, 3}, 3)
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = Pairs(t.Context(), []uint32{0, noKey}, []uint32{0, 0}, 3)
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = Pairs(t.Context(), []uint32{0}, []uint32{3}, 3)
	require.ErrorIs(t, err, fault.OutOfRange)
	_, err = Pairs(t.Context(), []uint32{0}, nil, 3)
	require.ErrorIs(t, err, fault.InvalidValue)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err = ByKey(ctx, []uint32{0}, 1)
	require.ErrorIs(t, err, context.Canceled)
}

func ExampleByKey() {
	offsets, rows, _ := ByKey(context.Background(), []uint32{2, 0, 2, 0}, 3)
	fmt.Println(offsets, rows)
	// Output: [0 2 2 4] [1 3 0 2]
}

func BenchmarkSorts(b *testing.B) {
	const n, groups = 4 << 20, 1 << 19
	random := rand.New(rand.NewPCG(1, 2))
	keys, values := skewed(random, n, groups), skewed(random, n, groups)
	runs, err := Pairs(b.Context(), keys, values, groups)
	require.NoError(b, err)
	timed := func(name string, run func(context.Context) error) {
		b.Run(name, func(b *testing.B) {
			arena := mem.NewArena()
			for b.Loop() {
				require.NoError(b, run(mem.With(b.Context(), arena)))
				arena.Release()
			}
		})
	}
	timed("ByKey", func(ctx context.Context) error { _, _, err := ByKey(ctx, keys, groups); return err })
	timed("Pairs", func(ctx context.Context) error { _, err := Pairs(ctx, keys, values, groups); return err })
	timed("Transpose", func(ctx context.Context) error { _, err := runs.Transpose(ctx); return err })
}
