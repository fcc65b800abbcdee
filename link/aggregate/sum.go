package aggregate

import (
	"context"
	"errors"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/link"
)

// Sum returns each parent's sum, which is 0 if it has no values.
//
// Floats sum to float64, signed integers and booleans to int64, unsigned ones to
// uint64, decimals to their greatest precision and durations to durations. All
// but floats are exact, and a sum that does not fit is a fault.Overflow.
func Sum(ctx context.Context, l *link.Link, values *arrow.Chunked) (arrow.Array, error) {
	if arrow.IsFloating(values.DataType().ID()) {
		out := mem.Raw[float64](mem.Of(ctx), l.Parents())
		return column.Of(out), sumAsFloats(ctx, l, values, out)
	}
	result, err := exactTypeOf(values.DataType())
	if err != nil {
		return nil, err
	}
	each := result.words
	out := mem.Raw[uint64](mem.Of(ctx), each*l.Parents())
	err = sumExactly(ctx, l, values, func(first int, sums []int64) {
		if each == 1 {
			copy(out[first:], mem.Cast[uint64](sums))
			return
		}
		for i, sum := range sums {
			words := out[each*(first+i):][:each]
			for w := range words {
				words[w], sum = uint64(sum), sum>>63
			}
		}
	}, func(parent int, sum wide) error {
		if sum.less(result.least) || result.greatest.less(sum) {
			return fault.New(fault.Overflow, "the sum for parent row %d does not fit %s; cast the column to a wider decimal or to float64", parent, result.dtype).
				With("row", parent)
		}
		copy(out[each*parent:], sum[:each])
		return nil
	})
	return column.New(result.dtype, l.Parents(), nil, mem.Bytes(out)), err
}

// Mean returns each parent's mean as a float64, which is null if it has no
// values. It takes what Sum takes; the mean of durations is in their unit.
func Mean(ctx context.Context, l *link.Link, values *arrow.Chunked) (arrow.Array, error) {
	means := mem.Raw[float64](mem.Of(ctx), l.Parents())
	if err := sumAsFloats(ctx, l, values, means); err != nil {
		return nil, err
	}
	unit := 1.0
	if decimal, ok := values.DataType().(arrow.DecimalType); ok {
		unit = math.Pow10(int(decimal.GetScale()))
	}
	validity := mem.Make[byte](mem.Of(ctx), (l.Parents()+7)/8)
	err := foldCounts(ctx, l, values, func(first int, counts []uint32) {
		for i, count := range counts {
			parent := uint(first + i)
			means[parent] /= float64(max(count, 1)) * unit
			validity[parent/8] |= byte(min(count, 1)) << (parent % 8)
		}
	})
	return column.WithNulls(means, validity), err
}

// sumAsFloats rounds an exact sum only once it is complete.
func sumAsFloats(ctx context.Context, l *link.Link, values *arrow.Chunked, out []float64) error {
	if arrow.IsFloating(values.DataType().ID()) {
		return fold(ctx, l, values, reducer[float64]{add: addFloats, skipsNaN: true, merge: addEach[float64], finish: func(first int, sums []float64) error {
			copy(out[first:], sums)
			return nil
		}})
	}
	if _, err := exactTypeOf(values.DataType()); err != nil {
		return err
	}
	return sumExactly(ctx, l, values, func(first int, sums []int64) {
		for i, sum := range sums {
			out[first+i] = float64(sum)
		}
	}, func(parent int, sum wide) error {
		out[parent] = sum.float()
		return nil
	})
}

func addFloats(sums []float64, b *batch) error {
	base, values := b.base, b.floats()[:len(b.parents)]
	for i, parent := range b.parents {
		if slot, value := int(parent-base), values[i]; slot < len(sums) && value == value {
			sums[slot] += value
		}
	}
	return nil
}

var errTooNarrow = errors.New("a value or a partial sum does not fit int64")

// sumExactly hands the sums to finishNarrow. If one leaves int64 on the way, it
// starts over with totals that cannot overflow and hands them all to finishWide.
func sumExactly(ctx context.Context, l *link.Link, values *arrow.Chunked,
	finishNarrow func(first int, sums []int64), finishWide func(parent int, sum wide) error,
) error {
	err := fold(ctx, l, values, reducer[int64]{add: addNarrow, merge: mergeNarrow, finish: func(first int, sums []int64) error {
		finishNarrow(first, sums)
		return nil
	}})
	if !errors.Is(err, errTooNarrow) {
		return err
	}
	return fold(ctx, l, values, reducer[wide]{add: addWide, merge: mergeWide, finish: func(first int, sums []wide) error {
		for i, sum := range sums {
			if err := finishWide(first+i, sum); err != nil {
				return err
			}
		}
		return nil
	}})
}

func addNarrow(sums []int64, b *batch) error {
	values, exact := b.narrow()
	values = values[:len(b.parents)]
	base, overflowed := b.base, int64(0)
	for i, parent := range b.parents {
		if slot := int(parent - base); slot < len(sums) {
			sum := sums[slot] + values[i]
			overflowed |= (sum ^ sums[slot]) & (sum ^ values[i])
			sums[slot] = sum
		}
	}
	if overflowed < 0 || !exact {
		return errTooNarrow
	}
	return nil
}

func mergeNarrow(into, from []int64) error {
	for i, value := range from {
		sum := into[i] + value
		if (sum^into[i])&(sum^value) < 0 {
			return errTooNarrow
		}
		into[i] = sum
	}
	return nil
}
