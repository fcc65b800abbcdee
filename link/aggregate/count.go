package aggregate

import (
	"context"
	"math"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
	"macrame/link"
)

// Count returns how many values each parent has; if values is nil, how many children.
func Count(ctx context.Context, l *link.Link, values *arrow.Chunked) ([]int64, error) {
	out := mem.Raw[int64](mem.Of(ctx), l.Parents())
	return out, foldCounts(ctx, l, values, func(first int, counts []uint32) {
		for i, count := range counts {
			out[first+i] = int64(count)
		}
	})
}

// FanOut sums up how many children the parents have. Without parents it is zero.
type FanOut struct{ Min, Max, Childless int }

// MeasureFanOut returns the FanOut of a link.
func MeasureFanOut(ctx context.Context, l *link.Link) (FanOut, error) {
	var mu sync.Mutex
	all := FanOut{Min: math.MaxInt}
	err := foldCounts(ctx, l, nil, func(_ int, counts []uint32) {
		least, most, childless := counts[0], counts[0], 0
		for _, count := range counts {
			least, most, childless = min(least, count), max(most, count), childless+int((uint64(count)-1)>>63)
		}
		mu.Lock()
		defer mu.Unlock()
		all = FanOut{min(all.Min, int(least)), max(all.Max, int(most)), all.Childless + childless}
	})
	all.Min = min(all.Min, all.Max)
	return all, err
}

func foldCounts(ctx context.Context, l *link.Link, values *arrow.Chunked, finish func(first int, counts []uint32)) error {
	return fold(ctx, l, values, reducer[uint32]{
		add:   addCounts,
		merge: addEach[uint32],
		finish: func(first int, counts []uint32) error {
			finish(first, counts)
			return nil
		},
	})
}

func addCounts(counts []uint32, b *batch) error {
	base := b.base
	for _, parent := range b.parents {
		if slot := int(parent - base); slot < len(counts) {
			counts[slot]++
		}
	}
	return nil
}
