// Package aggregate reduces a column of a link's children to one value for each
// parent.
//
// Orphans, nulls and NaN are skipped. Results are the same, bit for bit, for
// any number of workers and any chunking of the column.
package aggregate

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link"
)

const (
	maxStripes     = 256
	minStripeParts = 64
	// finishGrain is a multiple of 8, so that blocks share no byte of a bitmap.
	finishGrain = 8192
)

// reducer is one aggregation, over totals of a type whose zero value stands for
// no children.
type reducer[T any] struct {
	// add takes a batch into the totals of the parents from b.base on.
	add func(totals []T, b *batch) error
	// skipsNaN says that add sees to NaN, which spares it a pass of its own.
	skipsNaN bool
	// merge takes the totals of later children into those of earlier ones.
	merge func(into, from []T) error
	// finish gets the final totals of the parents from first on.
	finish func(first int, totals []T) error
}

// stripe is consecutive children that one worker reduces, in order, into totals
// of its own for the parents [base, base+span).
type stripe struct {
	first, end int
	base, span int
	offset     int // of its totals among those of all stripes
}

// planStripes cuts the children as finely as it can while the stripes' totals
// stay about as few as the parents. Clustered children make many stripes, since
// each spans few parents. Only the link decides, which fixes the order of sums.
func planStripes(l *link.Link) (stripes []stripe, totals int) {
	parts, count := l.PartCount(), maxStripes
	for count > 1 && parts/count < minStripeParts {
		count /= 2
	}
	for ; ; count /= 2 {
		stripes, totals = stripes[:0], 0
		for i := range count {
			lo, hi := i*parts/count, (i+1)*parts/count
			if bounds := l.BoundsOfParts(lo, hi); !bounds.Empty() {
				span := int(bounds.Max-bounds.Min) + 1
				stripes = append(stripes, stripe{lo * link.PartRows, min(hi*link.PartRows, l.Children()), int(bounds.Min), span, totals})
				totals += span
			}
		}
		if totals <= l.Parents()+l.Children()/8 || count == 2 && totals <= l.Children() {
			return stripes, totals
		}
	}
}

// fold runs a reducer over values, or over all children if values is nil.
func fold[T any](ctx context.Context, l *link.Link, values *arrow.Chunked, r reducer[T]) error {
	source, err := newSource(l, values)
	if err != nil {
		return err
	}
	ctx, workers := par.Fix(ctx)
	scratch := mem.NewArena()
	defer scratch.Release()
	stripes, size := planStripes(l)
	totals := mem.Make[T](scratch, size)
	err = par.Try(ctx, len(stripes), 1, func(_, i, _ int) error {
		s := stripes[i]
		return source.batches(ctx, s, func(b *batch) error {
			if b.chunk != nil && !r.skipsNaN {
				b.skipNaN()
			}
			return r.add(totals[s.offset:s.offset+s.span], b)
		})
	})
	if err != nil {
		return err
	}
	buffers := make([][]T, workers)
	return par.Try(ctx, l.Parents(), finishGrain, func(worker, lo, hi int) error {
		merged := append(buffers[worker][:0], make([]T, hi-lo)...)
		buffers[worker] = merged
		reached := lo
		for _, s := range stripes {
			from, to := max(lo, s.base), min(hi, s.base+s.span)
			if from >= to {
				continue
			}
			// Past what earlier stripes reached there is nothing to merge with.
			own, shared := totals[s.offset+from-s.base:][:to-from], min(max(reached, from), to)-from
			if err := r.merge(merged[from-lo:][:shared], own[:shared]); err != nil {
				return err
			}
			copy(merged[from-lo+shared:], own[shared:])
			reached = max(reached, to)
		}
		return r.finish(lo, merged)
	})
}

func addEach[T uint32 | float64](into, from []T) error {
	for i, total := range from {
		into[i] += total
	}
	return nil
}
