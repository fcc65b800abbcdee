package algo

import (
	"cmp"
	"context"

	"macrame/internal/mem"
	"macrame/internal/par"
)

// Top returns the positions of the k largest values, largest first and equal
// ones by position. It takes O(n log k) time at worst, and one comparison a
// value when k is small and the values are in no particular order.
func Top[T cmp.Ordered](ctx context.Context, values []T, k int) ([]uint32, error) {
	k = min(max(k, 0), len(values))
	if k == 0 {
		return nil, nil
	}
	best := topHeap[T]{values, mem.Raw[uint32](mem.Of(ctx), k)}
	for i := range best.positions {
		best.positions[i] = uint32(i)
	}
	err := par.Serial(ctx, k/2, topGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			best.sink(k/2-1-i, k)
		}
	})
	if err != nil {
		return nil, err
	}
	err = par.Serial(ctx, len(values)-k, topGrain, func(lo, hi int) {
		bar := values[best.positions[0]]
		for i, value := range values[k+lo : k+hi] {
			if value > bar {
				best.positions[0] = uint32(k + lo + i)
				best.sink(0, k)
				bar = values[best.positions[0]]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return best.positions, par.Serial(ctx, k, topGrain, func(lo, hi int) {
		for last := k - 1 - lo; last >= k-hi; last-- {
			best.positions[0], best.positions[last] = best.positions[last], best.positions[0]
			best.sink(0, last)
		}
	})
}

const topGrain = 1 << 13

// topHeap keeps the position that ranks last at its root.
type topHeap[T cmp.Ordered] struct {
	values    []T
	positions []uint32
}

func (h *topHeap[T]) ranksAfter(a, b uint32) bool {
	return h.values[a] < h.values[b] || h.values[a] == h.values[b] && a > b
}

// sink restores the order of the first n entries below the one at i.
func (h *topHeap[T]) sink(i, n int) {
	heap := h.positions[:n]
	for child := 2*i + 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && h.ranksAfter(heap[child+1], heap[child]) {
			child++
		}
		if !h.ranksAfter(heap[child], heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
