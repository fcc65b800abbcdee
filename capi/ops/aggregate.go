package ops

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/link"
	"macrame/link/aggregate"
)

func init() {
	// (link, column of the children) → a value for each parent
	registerAggregate("aggregate.count", asArray(aggregate.Count))
	registerAggregate("aggregate.sum", aggregate.Sum)
	registerAggregate("aggregate.mean", aggregate.Mean)
	// (link, column of the children) → for each parent, the child with that value, as gather.take reads rows
	registerAggregate("aggregate.min", asArray(aggregate.MinRows))
	registerAggregate("aggregate.max", asArray(aggregate.MaxRows))
	registerAggregate("aggregate.first", asArray(aggregate.FirstRows))
	registerAggregate("aggregate.last", asArray(aggregate.LastRows))

	// (link) → how many children each parent has
	register("link.fan_out", func(c *Call) (any, error) {
		l := linkOf(c)
		counts, err := aggregate.Count(c.Context(l.Children()+l.Parents()), l, nil)
		return column.Of(counts), err
	})
	// (link) → [null keys or None, childless parents, least and greatest fan-out, bytes in memory]
	register("link.describe", func(c *Call) (any, error) {
		l := linkOf(c)
		fanOut, err := aggregate.MeasureFanOut(c.Context(l.Children()+l.Parents()), l)
		facts := []any{nil, fanOut.Childless, fanOut.Min, fanOut.Max, l.Footprint()}
		if nullKeys, known := l.NullKeys(); known {
			facts[0] = nullKeys
		}
		return facts, err
	})
}

type aggregation[T any] func(context.Context, *link.Link, *arrow.Chunked) (T, error)

func registerAggregate(name string, run aggregation[arrow.Array]) {
	register(name, func(c *Call) (any, error) {
		l, values := linkOf(c), c.Arg(1).Column()
		return run(c.Context(columnWork(values)+l.Parents()), l, values)
	})
}

func asArray[T int64 | uint32](run aggregation[[]T]) aggregation[arrow.Array] {
	return func(ctx context.Context, l *link.Link, values *arrow.Chunked) (arrow.Array, error) {
		results, err := run(ctx, l, values)
		return column.Of(results), err
	}
}
