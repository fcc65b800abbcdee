package subgraph

import (
	"context"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"macrame/internal/column"
	"macrame/internal/fault"
	"macrame/internal/mem"
	"macrame/internal/par"
	"macrame/link/keymap"
)

var timestampType = &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}

// TimeColumn returns microseconds as a timestamp array in UTC that is null at
// Always and Forever. It shares their memory.
func TimeColumn(ctx context.Context, micros []int64) arrow.Array {
	validity := mem.Make[byte](mem.Of(ctx), (len(micros)+7)/8)
	for i, t := range micros {
		if t != Always && t != Forever {
			bitutil.SetBit(validity, i)
		}
	}
	return column.New(timestampType, len(micros), validity, mem.Bytes(micros))
}

// copyEdges returns every column of the edges but their ends.
func (c Columns) copyEdges(ctx context.Context) (edges Edges, err error) {
	edges.Undirected = c.Undirected
	n := c.Sources.Len()
	if c.Weights != nil {
		// A null weight is then refused as NaN is.
		if edges.Weights, err = copyColumn(ctx, c.Weights, arrow.PrimitiveTypes.Float64, n, math.NaN()); err != nil {
			return edges, err
		}
	}
	if c.Rows != nil {
		if edges.Rows, err = copyColumn[uint32](ctx, c.Rows, arrow.PrimitiveTypes.Uint32, n, keymap.NoRow); err != nil {
			return edges, err
		}
	}
	if c.ValidFrom != nil || c.ValidTo != nil {
		if edges.ValidFrom, err = copyColumn(ctx, c.ValidFrom, timestampType, n, Always); err != nil {
			return edges, err
		}
		if edges.ValidTo, err = copyColumn(ctx, c.ValidTo, timestampType, n, Forever); err != nil {
			return edges, err
		}
	}
	if c.Types != nil {
		var codes [][]uint32
		if edges.Types, codes, err = keymap.Intern(ctx, c.Types); err != nil {
			return edges, err
		}
		edges.TypeCodes = codes[0]
	}
	return edges, nil
}

// copyColumn returns n values of the given type, with null in place of each
// null. A nil column is all null.
func copyColumn[T any](ctx context.Context, from *arrow.Chunked, dtype arrow.DataType, n int, null T) ([]T, error) {
	if from == nil {
		return filled(ctx, n, null)
	}
	if !arrow.TypeEqual(from.DataType(), dtype) || from.Len() != n {
		return nil, fault.New(fault.InvalidType, "expected %d values of %s, got %d of %s", n, dtype, from.Len(), from.DataType())
	}
	values := mem.Raw[T](mem.Of(ctx), n)
	rest := values
	for _, chunk := range from.Chunks() {
		in, out, nulls := column.Values[T](chunk), rest, chunk.NullN() > 0
		rest = rest[len(in):]
		err := par.For(ctx, len(in), edgeGrain, func(_, lo, hi int) {
			copy(out[lo:hi], in[lo:hi])
			for i := lo; nulls && i < hi; i++ {
				if chunk.IsNull(i) {
					out[i] = null
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func filled[T any](ctx context.Context, n int, value T) ([]T, error) {
	values := mem.Raw[T](mem.Of(ctx), n)
	return values, par.For(ctx, n, edgeGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			values[i] = value
		}
	})
}
