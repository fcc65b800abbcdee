package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/subgraph/algo"
)

func init() {
	register("values.top", func(c *Call) (any, error) {
		values, first, end, k := c.Arg(0).Column(), c.Arg(1).Int(), c.Arg(2).Int(), c.Arg(3).Int()
		if first < 0 || first > end || end > values.Len() {
			return nil, fault.New(fault.OutOfRange, "[%d, %d) is not a range of %d values", first, end, values.Len())
		}
		ctx := c.Context(values.Len() + 16*min(k, values.Len()))
		switch values.DataType().ID() {
		case arrow.FLOAT64:
			return topOf[float64](ctx, values, first, end, k)
		case arrow.INT64:
			return topOf[int64](ctx, values, first, end, k)
		case arrow.UINT32:
			return topOf[uint32](ctx, values, first, end, k)
		default:
			return nil, fault.New(fault.InvalidType, "cannot rank values of type %s", values.DataType())
		}
	})
	register("values.group_count", func(c *Call) (any, error) {
		_, p := partitionArg(c)
		return p.Count, nil
	})
	register("values.group_sizes", func(c *Call) (any, error) {
		ctx, p := partitionArg(c)
		sizes, err := p.Sizes(ctx)
		return column.Of(sizes), err
	})
	register("values.groups", func(c *Call) (any, error) {
		ctx, p := partitionArg(c)
		offsets, nodes, err := p.Groups(ctx)
		return []any{column.Of(offsets), column.Of(nodes)}, err
	})
	register("values.largest_group", func(c *Call) (any, error) {
		ctx, p := partitionArg(c)
		nodes, err := p.Largest(ctx)
		return column.Of(nodes), err
	})
}

// topOf ranks the values in [first, end) and returns their positions among all.
func topOf[T cmp.Ordered](ctx context.Context, values *arrow.Chunked, first, end, k int) (any, error) {
	positions, err := algo.Top(ctx, column.Flatten[T](mem.Of(ctx), values)[first:end], k)
	for i := range positions {
		positions[i] += uint32(first)
	}
	return column.Of(positions), err
}

// partitionArg reads the labels of a partition from the first argument.
func partitionArg(c *Call) (context.Context, algo.Partition) {
	labels := c.Arg(0).Column()
	if labels.DataType().ID() != arrow.UINT32 {
		panic(fault.New(fault.InvalidType, "labels must be uint32, not %s", labels.DataType()))
	}
	ctx := c.Context(labels.Len())
	p := algo.Partition{Labels: column.Flatten[uint32](mem.Of(ctx), labels)}
	if len(p.Labels) > 0 {
		p.Count = int(slices.Max(p.Labels)) + 1
	}
	return ctx, p
}
